"""One round of online learning: batches from the replay buffer, then the gate."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Sequence
from time import monotonic
from typing import TypeAlias

import numpy as np

from agent.knowledge.entries import Entry
from agent.knowledge.judgement import Judgement
from agent.knowledge.keys import node_key
from agent.knowledge.learned.node_rows import body_of
from agent.knowledge.learned.nodes import Case, Nodes, stacked
from agent.knowledge.learned.sets import Summary, Trial, newest
from agent.knowledge.learned.voted import VotedQuestions
from agent.knowledge.library import Library
from agent.learning import gate
from agent.learning.estimates import estimate, node_for
from agent.learning.voters import Ballot, Ballots
from messaging.clock import now_ms
from storage.paging import pages

BATCH = 128
_NEW_IN_BATCH = 64
_LEARNING_SECONDS = 12
"""No batch starts later, which leaves the gate time within half a minute."""

Judge: TypeAlias = Callable[[str, Sequence[str]], Awaitable[Judgement]]


class Round:
    """It keeps its process busy, so a server runs it in a child."""

    def __init__(self, library: Library, ballots: Ballots, judge: Judge | None = None) -> None:
        self._library = library
        self._ballots = ballots
        self._judge = judge or library.judge
        self._basis = library.basis
        self._by_vote = {ballot.vote: ballot for ballot in ballots.taught}
        self._random = random.Random(ballots.last_vote)
        self._at_stake: dict[int, Entry] = {}

    async def run(self, seconds: float = _LEARNING_SECONDS) -> Summary | None:
        """None if nothing has changed. Votes past the summary's last are left for the next."""
        try:
            return await self._run(seconds)
        finally:
            # It may have stored the words of a vote that was erased meanwhile.
            await self._library.weights.rows.prune()

    async def _run(self, seconds: float) -> Summary | None:
        weights, last_vote = self._library.weights, self._ballots.last_vote
        # A refused set is built on too, since more votes may put it right.
        draft = newest(await weights.sets.history(), "votes")
        seen = draft.last_vote if draft else 0
        is_stale = draft and draft.size and draft.basis != self._basis and draft.restores is None
        ballots = (*self._ballots.taught[-1:], *self._ballots.held_back[-1:])
        if not is_stale and all(ballot.vote <= seen for ballot in ballots):
            return None
        deadline = monotonic() + seconds
        nodes = await weights.rows.read(await weights.sets.body(draft))
        nodes = nodes[np.isin(nodes["edges"]["vote"], list(self._by_vote))]
        waiting = [ballot for ballot in self._ballots.taught if ballot.vote > seen]
        for new in list(pages(waiting, _NEW_IN_BATCH)) or [[]]:
            nodes = await self._learn(nodes, new)
            if new and new[-1] is not waiting[-1] and monotonic() > deadline:
                last_vote = new[-1].vote
                break
        await weights.follow()
        held_back, own = await self._try(VotedQuestions(nodes), weights.voted)
        summary = Summary(
            "votes",
            now_ms(),
            len(nodes),
            max(last_vote, seen),
            self._basis,
            held_back,
            own,
            gate.refusal(held_back, own),
        )
        return await weights.sets.add(summary, body_of(nodes), draft)

    async def _learn(self, nodes: Nodes, new: Sequence[Ballot]) -> Nodes:
        """One batch: the new votes, and old ones, first those searched before an edit."""
        is_current = (nodes["edges"]["basis"] == self._basis).tolist()
        order = self._random.sample(range(len(nodes)), len(nodes))
        old = np.array(sorted(order, key=is_current.__getitem__)[: BATCH - len(new)], np.intp)
        is_stale = nodes["edges"]["basis"][old] != self._basis
        again = [self._by_vote[vote] for vote in nodes["edges"]["vote"][old[is_stale]].tolist()]
        searched = await self._nodes_for([*again, *new])
        await self._library.weights.rows.write(searched)
        batch = np.concatenate([nodes[old[~is_stale]], searched])
        estimate(batch, VotedQuestions(nodes))
        return np.concatenate([np.delete(nodes, old), batch])

    async def _nodes_for(self, ballots: Sequence[Ballot]) -> Nodes:
        """One at a time: a customer's search waits for one at most, and none is kept whole."""
        made = []
        for ballot in ballots:
            judged = await self._judge(ballot.lesson.question, ballot.lesson.earlier)
            self._at_stake |= {entry.id: entry for entry, _, _ in judged.ranked()[:3]}
            made.append(node_for(ballot, judged.case(), self._basis))
        return stacked([node for node in made if node is not None])

    async def _try(self, new: VotedQuestions, live: VotedQuestions | None) -> tuple[Trial, Trial]:
        ballots = self._ballots.held_back
        cases: list[tuple[Case, bool]] = []
        for ballot in ballots:
            judged = await self._judge(ballot.lesson.question, ballot.lesson.earlier)
            cases.append((judged.case(), bool(judged.exact)))
        # The operator's questions are answered without votes, so these stand for ones near them.
        probes = gate.probes_among(entry.chunk() for entry in self._at_stake.values())
        own = [(await self._judge(probe.question, ())).case() for probe in probes]

        def chances(voted: VotedQuestions | None) -> list[float]:
            return [
                _chance(case if is_exact else _corrected(case, voted), ballot)
                for (case, is_exact), ballot in zip(cases, ballots, strict=True)
            ]

        def found_first(voted: VotedQuestions | None) -> int:
            return sum(
                int(case.keys[_corrected(case, voted).shares.argmax()]) == node_key(probe.chunk)
                for case, probe in zip(own, probes, strict=True)
                if len(case.keys)
            )

        return await asyncio.to_thread(
            lambda: (
                gate.held_back_trial(ballots, chances, new, live, None),
                gate.own_trial(len(probes), found_first, new, live, None),
            )
        )


def _corrected(case: Case, voted: VotedQuestions | None) -> Case:
    if voted is None or (corrected := voted.correct(case)) is None:
        return case
    return case._replace(shares=corrected.shares, answerable=corrected.answerable)


def _chance(case: Case, ballot: Ballot) -> float:
    is_shown = np.isin(case.keys, [shown.node for shown in ballot.lesson.shown])
    return min(case.answerable * float(case.shares[is_shown].sum()), 1)
