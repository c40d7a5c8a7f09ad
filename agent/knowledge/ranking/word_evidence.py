"""How well each candidate's words match the question's, and the earlier questions'."""

import math
from itertools import chain, repeat

import numpy as np

from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.query import Context, Query
from agent.knowledge.ranking.pool import Floats, Pool
from agent.knowledge.terms import word_pairs

_K1, _B = 1.5, 0.75
_FITS_AS_WELL = 0.9
_MOSTLY_CHINESE = 0.4
_TINY = 1e-6
# The ways of weighing terms, as `_weighings` lists them.
_ALL, _SINGLES, _PHRASES, _EARLIER, _BOTH, _NUMBERS, _MEANT, _CODES = range(8)


def word_evidence(
    index: Snapshot, pool: Pool, query: Query, context: Context
) -> tuple[Floats, list[float]]:
    """A row for each candidate, and what is true of the question whatever the candidate.

    Matches are shares of the question's weight, so they mean the same at any size of knowledge.
    """
    weighings = _weighings(index, query, context)
    terms = list(weighings[_BOTH] | weighings[_PHRASES])
    cells = chain.from_iterable(map(each.get, terms, repeat(0.0)) for each in weighings)
    weights = np.fromiter(cells, np.float32).reshape(len(weighings), -1).T
    totals = weights.sum(axis=0)
    shares = weights / (totals + _TINY)

    counts = pool.count(terms)
    is_held = counts > 0
    in_title = is_held[pool.titles]
    frequency = pool.total(counts)
    of_view = (frequency > 0) @ shares
    of_line = pool.best((is_held | in_title[pool.owners]) @ shares)
    length = np.add.reduceat(pool.lengths, pool.titles)
    # Against candidates of its own kind, or every passage would look long beside an FAQ.
    kinds = pool.is_asked.astype(np.intp)
    usual = (np.bincount(kinds, length) / np.maximum(np.bincount(kinds), 1))[kinds]
    damping = _K1 * (1 - _B + _B * length / (usual + _TINY)) + _TINY
    precision = counts @ (weights[:, _ALL] + weights[:, _PHRASES] > 0) / (pool.lengths + 1)
    # Context may choose among the best fits, and so cannot hold back a change of topic.
    fit = of_view[:, _MEANT]
    in_context = of_view[:, _EARLIER] * (fit >= _FITS_AS_WELL * fit.max())
    # The less a question says by itself, the more its context counts.
    leaning = [1, query.refers_back, 1 / (1 + totals[_SINGLES])]
    is_other_model = [entry.names_a_model for entry in pool.entries] & (of_view[:, _CODES] == 0)
    by_candidate = np.column_stack(
        [
            frequency / (frequency + damping[:, None]) @ shares[:, :_NUMBERS],  # BM25
            of_view[:, _SINGLES:_BOTH],
            of_line[:, :_NUMBERS],
            in_title @ shares[:, [_ALL, _EARLIER]],
            np.outer(of_view[:, _EARLIER], leaning[1:]),
            np.outer(in_context / (in_context.max() + _TINY), leaning),
            bool(totals[_NUMBERS]) - of_view[:, _NUMBERS],
            is_other_model & bool(totals[_CODES]),
            np.sqrt(fit),
            precision[pool.titles],
            pool.best(precision),
            ((frequency == 0) * weights[:, _SINGLES]).max(axis=1),
            # Past a weight of 1, so much would hardly match by chance anywhere in this knowledge.
            np.log1p(of_line[:, _ALL] * totals[_ALL]),
            np.log1p(length) / 5,
            np.minimum(np.log(pool.sizes - 1), 3.5) / 3,
        ]
    )
    unknown = sum(by for term, by in weighings[_SINGLES].items() if index.rarity(term) == 1)
    of_question = [
        unknown / (totals[_SINGLES] + _TINY),
        math.log1p(totals[_SINGLES]),
        sum(query.boosts.values()) / len(query.boosts),
        query.chinese_share,
        min(math.log1p(index.size), 7) / 5,
        bool(context.boosts),
        bool(context.boosts) and query.refers_back,
    ]
    return by_candidate.astype(np.float32), of_question


def _weighings(index: Snapshot, query: Query, context: Context) -> list[dict[str, float]]:
    own, earlier = (
        {term: boost * index.rarity(term) for term, boost in each.boosts.items()}
        for each in (query, context)
    )
    words = query.terms.stems
    phrases = {pair: own[pair] for pair in query.terms.bigrams}
    for pair, first, second in zip(word_pairs(words), words, words[1:], strict=False):
        phrases[pair] = (own[first] + own[second]) / 2
    singles = {term: weight for term, weight in own.items() if term not in phrases}
    # In a Chinese sentence, a word in letters is a name, and counts as a number does.
    names = query.terms.stems if query.chinese_share > _MOSTLY_CHINESE else ()
    numbers = {term: 1.0 for term in singles if not term.isalpha() or term in names}
    meant = {term: weight for term, weight in singles.items() if query.boosts[term] == 1}
    codes = dict.fromkeys(query.terms.codes, 1.0)
    return [own, singles, phrases, earlier, earlier | own, numbers, meant, codes]
