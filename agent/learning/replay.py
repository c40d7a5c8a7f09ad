"""Plays labelled questions as live traffic, with a thumb on each answer, for `feida eval`."""

import asyncio
import random
from collections.abc import AsyncIterator, Sequence

from agent.knowledge.entries import Entry
from agent.knowledge.evaluation.labelled import Labelled
from agent.knowledge.evaluation.metrics import DEPTH, Outcome
from agent.knowledge.judgement import Judgement
from agent.knowledge.keys import node_key
from agent.knowledge.learned.sets import Summary
from agent.knowledge.library import Library
from agent.knowledge.search import Found, Hit
from agent.learning.exploring import explore
from agent.learning.online import Round
from agent.learning.voters import read_ballots
from agent.learning.votes import Kind, Lesson, Shown, Vote, VoteLog, Voter
from messaging.clock import now_ms
from storage.paging import pages

WRONG_THUMBS = 0.1
_VOTES_A_USER = 5
_ROUNDS, _MIN_ROUND = 20, 64
_AT_ONCE = 16


class Replay:
    """The knowledge must not change meanwhile, since each question is searched only once."""

    def __init__(self, log: VoteLog, bot_id: str, library: Library, seed: int) -> None:
        self._log = log
        self._bot_id = bot_id
        self._library = library
        self._random = random.Random(seed)
        self._judged: dict[tuple[str, ...], Judgement] = {}
        self._entries: dict[int, Entry] = {}

    async def play(self, lines: Sequence[Labelled]) -> AsyncIterator[tuple[int, Summary | None]]:
        """After each round, how many lines were played and the set that it made."""
        users, played = len(lines) // _VOTES_A_USER + 1, 0
        for some in pages(lines, max(-(-len(lines) // _ROUNDS), _MIN_ROUND)):
            answers = zip(some, await self._found(some), strict=True)
            votes = [self._vote(line, found, users) for line, found in answers if found.hits]
            await self._log.add(votes)
            ballots = await read_ballots(self._log, self._bot_id)
            made = await Round(self._library, ballots, self._judge).run(float("inf"))
            await self._library.weights.follow()
            played += len(some)
            yield played, made

    async def outcomes(self, questions: Sequence[Labelled]) -> list[Outcome]:
        """With the weights now live. Only candidates are listed, and nothing is timed."""
        return [Outcome.of(found, 0) for found in await self._found(questions)]

    def _vote(self, line: Labelled, found: Found, users: int) -> Vote:
        turn = f"{self._random.getrandbits(64):x}"
        hit = explore(found, turn).hits[0]
        chunk = hit.chunk
        is_up = (chunk.document_id in line.relevant) != (self._random.random() < WRONG_THUMBS)
        shown = Shown(chunk.document_id, chunk.title, node_key(chunk), hit.score)
        return Vote(
            self._bot_id,
            Voter(f"user-{self._random.randrange(users)}"),
            turn,
            Kind.UP if is_up else Kind.DOWN,
            Lesson(
                line.query, tuple(line.earlier), (shown,), "faq" if chunk.phrasings else "quoted"
            ),
            now_ms(),
        )

    async def _found(self, lines: Sequence[Labelled]) -> list[Found]:
        found = []
        for some in pages(lines, _AT_ONCE):
            for judged in await asyncio.gather(*(self._judge(q.query, q.earlier) for q in some)):
                best: dict[str, Hit] = {}
                for entry, score, share in judged.corrected(self._library.weights.voted).ranked():
                    hit = Hit(entry.chunk(), score, share, entry.id in judged.exact)
                    best.setdefault(entry.document_id, hit)
                found.append(Found(list(best.values())[:DEPTH], judged.method, {}))
        return found

    async def _judge(self, question: str, earlier: Sequence[str]) -> Judgement:
        if (key := (*earlier, question)) not in self._judged:
            judged = await self._library.judge(question, earlier)
            # Without copies of the entries or their vectors, one takes a few kilobytes.
            self._judged[key] = judged._replace(
                meanings=judged.meanings and judged.meanings._replace(lines={}),
                candidates=[self._entries.setdefault(e.id, e) for e in judged.candidates],
                copies=[self._entries.setdefault(e.id, e) for e in judged.copies],
            )
        return self._judged[key]
