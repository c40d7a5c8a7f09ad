"""Ranks chunks for a question, and says how likely the first is to answer it."""

import math
from functools import cache, cached_property

from agent.knowledge.chunks import Chunk
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.query import Query, Subjects
from agent.knowledge.terms import terms, wording

ENOUGH_COVERAGE = 0.55
"""A chunk that holds more than half of what a question names is more likely right than not."""

_COVERAGE_SLOPE = 8
_CONTEXT_BOOST = 0.5
_EXACT_BOOST = 3
_MIN_CANDIDATES = 10
_MAX_CANDIDATES = 2000


class Hit:
    def __init__(self, score: float, chunk: Chunk, query: Query, subjects: Subjects) -> None:
        self.chunk = chunk
        self.subjects = subjects
        self.is_exact = bool(chunk.phrasings) and any(
            wording(phrasing) == query.wording for phrasing in chunk.phrasings.split("\n")
        )
        """The question is one of this FAQ entry's own phrasings."""
        self.score = score * _EXACT_BOOST if self.is_exact else score

    @cached_property
    def coverage(self) -> float:
        return (
            1.0 if self.is_exact else self.subjects.coverage(set(terms(self.chunk.searched_text)))
        )


def search(
    index: Snapshot, question: str, previous_question: str, limit: int, *, per_document: bool
) -> list[Hit]:
    """Blocks. With `per_document`, only the best chunk of each document is kept."""
    query = Query(question)
    if not query.boosts:
        return []
    subjects = query.weigh(cache(index.rarity))

    def ranked(boosts: dict[str, float], count: int) -> list[Hit]:
        candidates = max(count, _MIN_CANDIDATES)
        while True:
            hits = [Hit(*found, query, subjects) for found in index.best(boosts, candidates)]
            kept = _best_of_each(hits, per_document)
            if len(kept) >= count or len(hits) < candidates or candidates >= _MAX_CANDIDATES:
                return kept[:count]
            candidates *= 4

    hits = ranked(query.boosts, limit)
    if hits and previous_question and query.may_follow_up:
        earlier = {t: by * _CONTEXT_BOOST for t, by in Query(previous_question).boosts.items()}
        # The earlier question only chooses among chunks that fit this one as well as the best
        # does, so it cannot hold back a change of topic.
        fitting = [
            hit
            for hit in ranked(earlier | query.boosts, _MIN_CANDIDATES)
            if hit.coverage >= hits[0].coverage
        ]
        hits = _best_of_each(fitting + hits, per_document)[:limit]
    if hits:
        _ = hits[0].coverage  # Worked out here, off the event loop.
    return hits


def confidence(hits: list[Hit]) -> float:
    """An estimate of the chance that the first hit answers the question."""
    if not hits:
        return 0.0
    first = hits[0]
    is_about_it = 1 / (1 + math.exp(_COVERAGE_SLOPE * (ENOUGH_COVERAGE - first.coverage)))
    rivals = (hit.score for hit in hits if hit.chunk.document_id != first.chunk.document_id)
    lead = 1 - next(rivals, 0.0) / first.score
    # A tie with another document is a coin toss, and a lead of a third settles it.
    return is_about_it * min(0.5 + 1.5 * lead, 1.0)


def _best_of_each(hits: list[Hit], per_document: bool) -> list[Hit]:
    firsts: dict[object, Hit] = {}
    for hit in sorted(hits, key=lambda hit: -hit.score):
        firsts.setdefault(hit.chunk.document_id if per_document else hit.chunk, hit)
    return list(firsts.values())
