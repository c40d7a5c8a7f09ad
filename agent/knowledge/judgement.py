"""What flat search made of a question's candidates, before any are picked out."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np

from agent.knowledge.entries import Entry
from agent.knowledge.keys import node_key
from agent.knowledge.learned.nodes import Case, node_of
from agent.knowledge.learned.voted import VotedQuestions
from agent.knowledge.meaning.vectors import Meanings
from agent.knowledge.query import Context, Query
from agent.knowledge.ranking.scorer import Method, Verdict

_EXACT_CHANCE = 0.99
_LEAST_SHARE = 1e-9


class Judgement(NamedTuple):
    query: Query
    context: Context
    meanings: Meanings | None
    candidates: Sequence[Entry]
    copies: Sequence[Entry]
    verdict: Verdict
    exact: Collection[int]
    """The candidates that are known to answer the question, word for word."""

    @property
    def method(self) -> Method:
        return "keywords" if self.meanings is None else "hybrid"

    @property
    def confidence(self) -> float:
        return next((score for _, score, _ in self.ranked()), 0.0)

    def ranked(self) -> list[tuple[Entry, float, float]]:
        """Best first, each with its chance and its section's share."""
        verdict = self.verdict
        own = {e.id: s + _LEAST_SHARE for e, s in zip(self.candidates, verdict.shares, strict=True)}
        if self.exact:
            # Entries that share the phrasing keep their order, which the context decides.
            total = sum(own[view] for view in self.exact)
            own = {
                view: share / total if view in self.exact else share * 1e-6
                for view, share in own.items()
            }
            verdict = verdict._replace(answerable=_EXACT_CHANCE, odds=1)
        by_section: dict[int, float] = defaultdict(float)
        for entry in self.candidates:
            by_section[entry.section] += own[entry.id]
        shares = {e.content: (by_section[e.section], own[e.id]) for e in self.candidates}
        best = sorted(
            [*self.candidates, *self.copies], key=lambda e: shares[e.content], reverse=True
        )
        return [(e, verdict.chance(share := shares[e.content][0]), share) for e in best]

    def case(self) -> Case:
        return self._case()[0]

    def corrected(self, voted: VotedQuestions | None) -> Self:
        """No vote overrules what the operator wrote or confirmed."""
        if voted is None or self.exact or not self.candidates:
            return self
        case, places = self._case()
        if (corrected := voted.correct(case)) is None:
            return self
        # A chunk's two views keep their proportion.
        own = np.array(self.verdict.shares) + _LEAST_SHARE
        shares = (own * (corrected.shares / case.shares)[places]).tolist()
        verdict = self.verdict._replace(shares=shares, answerable=corrected.answerable)
        return self._replace(verdict=verdict)

    def _case(self) -> tuple[Case, list[int]]:
        """And each candidate's place in it."""
        numbers: dict[int, int] = {}
        places = [numbers.setdefault(node_key(e.chunk()), len(numbers)) for e in self.candidates]
        shares = np.zeros(len(numbers), np.float32)
        np.add.at(shares, places, np.array(self.verdict.shares) + _LEAST_SHARE)
        node = node_of(self.query, self.context, self.meanings)
        keys = np.array(list(numbers), np.int64)
        return Case(node, keys, shares, self.verdict.answerable), places
