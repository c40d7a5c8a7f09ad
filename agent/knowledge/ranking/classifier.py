"""A small classifier over FAQ phrasings, trained afresh for each question on its candidates.

Kernel ridge regression learns what sets overlapping entries apart. Trained on the nearest
phrasings alone it takes a millisecond, follows every edit at once, and costs the same for 100,000
entries as for 100.
"""

from itertools import chain

import numpy as np

from agent.knowledge.entries import grams
from agent.knowledge.query import Query
from agent.knowledge.ranking.kernel import blend, gram_weights, word_cosines
from agent.knowledge.ranking.pool import Floats, Pool

COLUMNS = 9
_MAX_PHRASINGS = 160
_NEIGHBOURS = 10
_RIDGE = 0.5


def classify(
    pool: Pool, query: Query, vectors: Floats | None = None, unrelated: float = 0
) -> Floats:
    """A row for each candidate. `vectors` has the question's first, then one for each pool row."""
    evidence = np.zeros((len(pool.entries), COLUMNS), np.float32)
    asked = [entry for entry in pool.entries if entry.id < 0]
    if not asked:
        return evidence
    is_phrasing = pool.is_asked[pool.owners]
    is_phrasing[pool.titles] = False
    (rows,) = is_phrasing.nonzero()
    own = grams(query.terms)
    counts = np.array([len(own), *chain.from_iterable(entry.gram_counts for entry in asked)])
    features = np.frombuffer(b"".join([own, *(entry.grams for entry in asked)]), np.uint16)
    texts = np.repeat(np.arange(len(counts)), counts)
    spread = np.bincount(features)[features]
    weights = gram_weights(len(counts), spread)
    weights /= np.sqrt(np.bincount(texts, weights**2))[texts]

    kept = np.arange(len(counts))
    if vectors is not None:
        vectors = vectors[np.concatenate([[0], rows + 1])]
    if len(rows) > _MAX_PHRASINGS:
        in_question = np.zeros(0x10000, np.float32)
        in_question[features[: len(own)]] = weights[: len(own)]
        nearness = np.bincount(texts, weights * in_question[features], len(counts))
        if vectors is not None:
            nearness = nearness + vectors @ vectors[0]
        nearness[0] = np.inf
        kept = np.sort(np.argpartition(-nearness, _MAX_PHRASINGS)[: _MAX_PHRASINGS + 1])
    place = np.full(len(counts), -1)
    place[kept] = np.arange(len(kept))
    used = (place[texts] >= 0) & (spread > 1)
    by_words = word_cosines(len(kept), place[texts[used]], features[used], weights[used])

    kernel = by_words
    if vectors is not None:
        vectors = vectors[kept]
        kernel = blend(by_words, vectors @ vectors.T, unrelated, query.chinese_share)
    between, near = kernel[1:, 1:], kernel[0, 1:]
    votes = np.linalg.solve(between + _RIDGE * np.eye(len(near), dtype=np.float32), near)
    member = (
        np.arange(len(pool.entries))[:, None] == pool.owners[rows[kept[1:] - 1]]
    ) * np.float32(1)
    sizes = member.sum(axis=1)
    evidence[:, 0] = member @ votes
    evidence[:, 1] = member @ (votes * near)
    evidence[:, 2] = (member * near).max(axis=1)
    evidence[:, 3] = member @ near / sizes.clip(1)
    evidence[:, 4] = (member * by_words[0, 1:]).max(axis=1)
    evidence[:, 5] = member @ by_words[0, 1:] / sizes.clip(1)
    # How alike an entry's own phrasings are, which says how near a true match should come.
    evidence[:, 6] = ((member @ between * member).sum(axis=1) - sizes) / (sizes**2 - sizes).clip(1)
    # How much of the question all these phrasings explain together, and how crowded it is here.
    evidence[:, 7] = votes @ near * (sizes > 0)
    evidence[:, 8] = np.sort(near)[-_NEIGHBOURS:].mean() * (sizes > 0)
    return evidence
