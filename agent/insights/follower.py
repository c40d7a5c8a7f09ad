"""Keeps the reports' tables in step with turns, hand-offs and thumbs, off the message path.

A batch is worked out with no lock held, and commits only if the revision is still the one that it
began with. So any number of servers can follow at once, and each thing is counted once.
"""

import asyncio
from collections.abc import Sequence
from time import monotonic
from typing import Any

from msgspec.json import Decoder, encode
from msgspec.structs import astuple
from sqlalchemy import Delete, delete, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.insights.exchanges import StoredTurn, read_exchanges, read_turns
from agent.insights.news import Marks, News, read_news, time_of_event
from agent.insights.stragglers import Stragglers
from agent.insights.tally import LONGEST_MS, Conversation, Counted, HandOff, Tally
from agent.insights.wordings import miss_digest
from messaging.periodic import rest
from storage.bulk import Bulk
from storage.database import Database
from storage.paging import pages, rows_among
from storage.report_tables import (
    misses,
    report_conversations,
    report_hand_offs,
    report_marks,
    report_thumbs,
    report_totals,
    report_turns,
)

_WAIT_SECONDS = 1
_decode_marks = Decoder(Marks).decode


async def void_batches(connection: AsyncConnection) -> None:
    """Call before changing these tables, so that no batch under way can undo the change."""
    await connection.execute(update(report_marks).values(revision=report_marks.c.revision + 1))


class Follower:
    def __init__(self, database: Database) -> None:
        self.is_behind = False
        """There is more than a batch to count, as after an upgrade."""
        self._database = database
        self._stragglers = Stragglers(database)
        self._turn = asyncio.Lock()
        self._is_wanted = asyncio.Event()

    async def catch_up(self, seconds: float = float("inf")) -> None:
        """Counts what has happened until now. No batch is begun after `seconds`."""
        deadline = monotonic() + seconds
        while True:
            async with self._turn:
                started = monotonic()
                if not await self._count_batch():
                    return
            if (now := monotonic()) > deadline:
                self._is_wanted.set()
                return
            await asyncio.sleep((now - started) / 2)  # Chat comes first.

    async def catch_up_briefly(self) -> None:
        """For a reader, who is not kept waiting by a long backlog."""
        if not self.is_behind:
            await self.catch_up(_WAIT_SECONDS)

    async def look_back(self) -> None:
        """With several nodes, a row can be stored any distance behind the marks."""
        marks = _decode_marks(await self._database.value(select(report_marks.c.marks)))
        if (moved := await self._stragglers.before(marks)) != marks:
            # Whatever the revision is by now: it is always safe to begin further back.
            async with self._database.transaction() as connection:
                await connection.execute(
                    update(report_marks).values(
                        revision=report_marks.c.revision + 1, marks=encode(moved).decode()
                    )
                )

    async def rest(self, seconds: float) -> None:
        await rest(self._is_wanted, seconds)

    async def _count_batch(self) -> bool:
        """Whether there may be more."""
        database = self._database
        ((_, revision, marks),) = await database.rows(select(report_marks))
        news = await read_news(database, _decode_marks(marks))
        if not (news.events or news.ratings or news.thumbs):
            self.is_behind = False
            return False
        tally = await self._tally_for(news)
        await asyncio.to_thread(_count, tally, news)
        totals = await tally.totals.rows(database)
        missed = await self._missed(tally, news, revision + 1)
        async with database.transaction() as connection:
            moved = await connection.execute(
                update(report_marks)
                .filter_by(revision=revision)
                .values(revision=revision + 1, marks=encode(news.marks).decode())
            )
            if not moved.rowcount:
                return True
            await _write(connection, tally, totals, missed)
            counted = [(each.id, "hand_offs") for each in news.events if isinstance(each, HandOff)]
            counted += [(each.id, "ratings") for each in news.ratings]
            await Bulk(connection).insert(report_hand_offs, counted)
            if news.thumbs:
                await connection.execute(_without(news.thumbs))
        self.is_behind = news.has_more
        return news.has_more

    async def _tally_for(self, news: News) -> Tally:
        thumbed = [row.turn_id for row in news.thumbs if row.turn_id]
        turns = await self._counted(news.ended + thumbed)
        own, stored = report_conversations.c, select(report_conversations)
        rows: list[Sequence[Any]] = []
        for page in pages(turns):
            of_these = stored.where(own.started_at.in_({turn.started_at for turn in page}))
            rows += await self._database.rows(of_these)
        known = {turn.id for turn in turns}
        if new := [
            each for each in news.events if isinstance(each, HandOff) or each.id not in known
        ]:
            # Not by the index of starts, which would go through all of a day's conversations.
            recent = stored.where(own.started_at + LONGEST_MS >= time_of_event(new[0]))
            customers = list({each.customer for each in new})
            rows += await rows_among(self._database, recent, own.customer, customers)
        conversations = [Conversation(*row) for row in rows]
        leaving = {each.customer for each in new if isinstance(each, HandOff)}
        last = [each.last_question for each in conversations if each.customer in leaving]
        return Tally(turns + await self._counted(last), conversations)

    async def _counted(self, ids: Sequence[int]) -> list[Counted]:
        rows = await rows_among(self._database, select(report_turns), report_turns.c.id, ids)
        return [Counted(*row) for row in rows]

    async def _missed(self, tally: Tally, news: News, revision: int) -> list[tuple[Any, ...]]:
        ids = [key for key, reason in tally.misses.items() if reason]
        held = {each.id: each for each in news.events if isinstance(each, StoredTurn)}
        held |= await read_turns(self._database, [key for key in ids if key not in held])
        turns = [held[key] for key in ids if key in held]
        said = await read_exchanges(self._database, turns)
        digests = await asyncio.to_thread(lambda: [miss_digest(said[t.id].question) for t in turns])
        return [
            (turn.id, turn.bot_id, turn.customer, tally.misses[turn.id], digest, revision, "")
            for turn, digest in zip(turns, digests, strict=True)
            if digest
        ]


def _without(thumbs: Sequence[Sequence[Any]]) -> Delete:
    """One that has changed again since it was read stays."""
    counted = [tuple(row[:3]) for row in thumbs]
    by_index = report_thumbs.c.voter.in_({voter for voter, *_ in counted})
    return delete(report_thumbs).where(by_index, tuple_(*report_thumbs.c).in_(counted))


def _count(tally: Tally, news: News) -> None:
    for event in news.events:
        if isinstance(event, HandOff):
            tally.add_hand_off(event)
        else:
            tally.add_turn(event)
    for row in news.thumbs:
        tally.set_thumb(row.turn_id or 0, row.thumb)
    for rated in news.ratings:
        tally.add_rating(rated)


async def _write(
    connection: AsyncConnection,
    tally: Tally,
    totals: Sequence[tuple[Any, ...]],
    missed: Sequence[tuple[Any, ...]],
) -> None:
    for table, rows in (
        (report_turns, list(map(astuple, tally.turns.values()))),
        (report_conversations, list(map(astuple, tally.conversations.values()))),
        (report_totals, totals),
        (misses, missed),
    ):
        await Bulk(connection).insert(table, rows, replace=True)
    for page in pages([key for key, reason in tally.misses.items() if not reason]):
        await connection.execute(delete(misses).where(misses.c.id.in_(page)))
