"""How well each candidate's words match the question's, and the earlier questions'."""

import math

import numpy as np

from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.query import Context, Query
from agent.knowledge.ranking.pool import Floats, Pool
from agent.knowledge.terms import word_pairs

_K1, _B = 1.5, 0.75
_FITS_AS_WELL = 0.9
_TINY = 1e-6


def word_evidence(
    index: Snapshot, pool: Pool, query: Query, context: Context
) -> tuple[Floats, list[float]]:
    """A row for each candidate, and what is true of the question whatever the candidate.

    Matches are shares of the question's weight, so they mean the same at any size of knowledge.
    """
    rarity = index.rarity
    own = {term: boost * rarity(term) for term, boost in query.boosts.items()}
    before = {term: by * rarity(term) for term, by in context.boosts.items()}
    words = query.terms.stems
    phrases = {
        pair: (own[first] + own[second]) / 2
        for pair, first, second in zip(word_pairs(words), words, words[1:], strict=False)
    }
    phrases |= {pair: own[pair] for pair in query.terms.bigrams}
    singles = {term: weight for term, weight in own.items() if term not in phrases}
    terms = list(own | phrases | before)
    numbers = {term: 1.0 for term in singles if not term.isalpha()}
    weights = np.array(
        [
            [kind.get(t, 0) for t in terms]
            for kind in (own, singles, phrases, before, before | own, numbers)
        ],
        np.float32,
    ).T
    totals = weights.sum(axis=0)
    shares = weights / (totals + _TINY)

    counts = pool.count(terms)
    in_title = counts[pool.titles] > 0
    in_line = (counts > 0) | in_title[pool.owners]
    frequency, length = pool.total(counts), np.add.reduceat(pool.lengths, pool.titles)
    in_view = frequency > 0
    # Against candidates of its own kind, or every passage would look long beside an FAQ.
    kinds = np.array([entry.id < 0 for entry in pool.entries], np.intp)
    usual = (np.bincount(kinds, length) / np.bincount(kinds).clip(1))[kinds]
    damping = _K1 * (1 - _B + _B * length / (usual + _TINY))
    line_shares = pool.best(in_line @ shares)
    precision = (counts @ (weights[:, :3].any(axis=1))) / (pool.lengths + 1)
    view_shares = in_view @ shares
    # The less a question says by itself, the more its context counts.
    leaning = [query.refers_back, 1 / (1 + totals[1])]
    by_candidate = np.column_stack(
        [
            frequency / (frequency + damping[:, None] + _TINY) @ shares[:, :5],
            view_shares[:, 1:4],
            line_shares[:, :5],
            view_shares[:, 3:4] * leaning,
            # Context may choose among the best fits, and so cannot hold back a change of topic.
            view_shares[:, 3] * (view_shares[:, 1] >= _FITS_AS_WELL * view_shares[:, 1].max()),
            # Another model's page is no answer, however much else matches.
            bool(numbers) - view_shares[:, 5],
            in_title @ shares[:, :4:3],
            precision[pool.titles],
            pool.best(precision),
            (~in_view * weights[:, 1]).max(axis=1, initial=0),
            # Above 1, so much would hardly match by chance anywhere in this knowledge.
            np.log1p(line_shares[:, 0] * totals[0]),
            np.log1p(length) / 5,
            np.log(pool.sizes - 1).clip(max=3.5) / 3,
        ]
    )
    of_question = [
        sum(weight for term, weight in singles.items() if rarity(term) == 1) / (totals[1] + _TINY),
        math.log1p(totals[1]),
        sum(query.boosts.values()) / (len(query.boosts) or 1),
        query.chinese_share,
        min(math.log1p(index.size), 7) / 5,
        bool(before),
        bool(before) and query.refers_back,
    ]
    return by_candidate.astype(np.float32), of_question
