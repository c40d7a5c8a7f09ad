"""One question against one version of the index: its candidates, and the chance of each."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent.knowledge.chunks import Chunk
from agent.knowledge.entries import Entry, hashes
from agent.knowledge.graph.steps import Step
from agent.knowledge.judgement import Judgement
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.meaning.vectors import Meanings
from agent.knowledge.query import Context, Query
from agent.knowledge.ranking.evidence import gather
from agent.knowledge.ranking.pool import Floats
from agent.knowledge.ranking.scorer import Method, Verdict, judge, weights_for

_CANDIDATES = 10
_CONTEXT_CANDIDATES = 6
_CONTEXT_BOOST = 0.5
_MAX_MISSPELT = 3
_MIN_MISSPELT_LENGTH = 5
_MAX_FURTHER = 400


class Hit(NamedTuple):
    chunk: Chunk
    score: float
    """The chance that this chunk, or another under its heading, answers the question."""
    share: float
    """Its claim to be the best of the candidates, whether or not any answers. They add up to 1."""
    is_exact: bool
    """The question is one that this chunk is known to answer, word for word."""
    via: tuple[Step, ...] = ()
    """The path to one that the walk brought in. Its score is then the path's, and no chance."""


class Found(NamedTuple):
    hits: list[Hit]
    method: Method
    weights: dict[str, float]
    """The question's meaningful terms, by their rarity."""
    related: tuple[Hit, ...] = ()
    """What the walk adds to the hits, most useful first."""
    sequel: Hit | None = None
    """A hit or related passage that the first hit itself sends this question on to."""
    is_partial: bool = False
    """The encoder was wanted, and was busy or behind, so the next search may do better."""
    is_retried: bool = False
    """It is what this turn found the first time, which may be out of date."""

    @property
    def confidence(self) -> float:
        return self.hits[0].score if self.hits else 0.0


class Search:
    """Making one and every method block, so callers use a thread."""

    def __init__(self, index: Snapshot, question: str, earlier: Sequence[str]) -> None:
        self._index = index
        self.query, self.context = Query(question), Context(earlier)
        self.candidates: list[Entry] = []
        self._copies: list[Entry] = []
        if not self.query.boosts:
            return
        misspelt = [
            word
            for word in self.query.terms.stems
            if len(word) >= _MIN_MISSPELT_LENGTH and word.isalpha() and index.rarity(word) == 1
        ]
        self._consider(index.best(self.query.boosts, _CANDIDATES, misspelt[:_MAX_MISSPELT]))
        if self.context.boosts:
            boosts = {term: by * _CONTEXT_BOOST for term, by in self.context.boosts.items()}
            self._consider(index.best(boosts | self.query.boosts, _CONTEXT_CANDIDATES))

    def weigh(self, meanings: Meanings | None = None) -> Floats | None:
        """The evidence for each candidate, if there is one. `meanings` brings more of them."""
        if meanings is not None:
            known = {entry.id for entry in self.candidates + self._copies}
            self._consider(self._index.entries([v for v in meanings.lines if v not in known]))
        if not self.candidates:
            return None
        return gather(self._index, self.candidates, self.query, self.context, meanings)

    def judge(self, meanings: Meanings | None = None) -> Judgement:
        evidence = self.weigh(meanings)
        (wording,) = hashes([self.query.wording])
        exact = {entry.id for entry in self.candidates if wording in entry.wordings}
        entries = [*self.candidates], [*self._copies]
        judged = Judgement(self.query, self.context, meanings, *entries, Verdict([], 0, 1), exact)
        if evidence is None:
            return judged
        return judged._replace(verdict=judge(evidence, weights_for(judged.method)))

    def pick(self, judged: Judgement, limit: int, per_document: bool) -> Found:
        """With `per_document`, only the best chunk of each document is kept."""
        ranked = judged.ranked()
        kept: dict[int | str, tuple[Entry, float, float]] = {}
        for entry, score, share in ranked:
            key = entry.document_id if per_document else abs(entry.id)
            kept.setdefault(key, (entry, score, share))
        if len(kept) < limit and len(ranked) >= _CANDIDATES:
            # The rest are listed by keywords alone, so that asking for more changes no chance.
            for entry in self._index.best(self.query.boosts, min(4 * limit, _MAX_FURTHER)):
                kept.setdefault(entry.document_id if per_document else abs(entry.id), (entry, 0, 0))
        hits = [
            Hit(entry.chunk(), score, share, entry.id in judged.exact)
            for entry, score, share in list(kept.values())[:limit]
        ]
        weights = {t: self._index.rarity(t) for t, by in self.query.boosts.items() if by == 1}
        return Found(hits, judged.method, weights)

    def _consider(self, entries: Iterable[Entry]) -> None:
        """A copy of a candidate is no rival to it."""
        seen = {entry.id for entry in self.candidates + self._copies}
        contents = {entry.content for entry in self.candidates}
        for entry in entries:
            if entry.id not in seen:
                (self._copies if entry.content in contents else self.candidates).append(entry)
                contents.add(entry.content)
