"""Takes customers and their words out of the reports. The totals name nobody, and stay."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from sqlalchemy import ColumnElement, delete, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.insights.follower import void_batches
from agent.knowledge.edits import ADDED_ENTRIES, change_item
from agent.knowledge.examples import forget_match, line_digest
from agent.knowledge.items import Item, Target, find_item
from agent.knowledge.store import KnowledgeStore
from protocol.errors import Refused, Status
from protocol.model import Message
from storage.paging import pages
from storage.report_tables import (
    miss_lessons,
    misses,
    report_conversations,
    report_thumbs,
    report_turns,
)
from storage.tables import messages, turns


class LearnedWording(Struct):
    """A customer's question that became a question of an FAQ entry."""

    bot: str
    entry: str
    text: str


async def forget_turns(connection: AsyncConnection, turn_ids: Sequence[int]) -> None:
    """In the transaction that deletes them. What an admin took into an entry stays there."""
    await void_batches(connection)
    chat = report_turns.c["customer", "bot_id", "started_at"]
    own = report_conversations.c
    for page in pages(turn_ids):
        rows = await connection.execute(select(*chat).where(report_turns.c.id.in_(page)).distinct())
        if keys := [tuple(row) for row in rows]:
            await connection.execute(
                delete(report_conversations)
                .where(own.started_at.in_({start for *_, start in keys}))
                .where(tuple_(own.customer, own.bot_id, own.started_at).in_(keys))
                .where(own.last_question <= max(turn_ids))
            )
        for table in (report_turns, misses):
            await connection.execute(delete(table).where(table.c.id.in_(page)))


class ReportEraser:
    def __init__(self, store: KnowledgeStore) -> None:
        self._store = store
        self._database = store.database

    async def forget_customer(self, customer: str) -> None:
        """Call once their turns and hand-offs are gone. Cut short, it can be run again."""
        async with self._database.transaction() as connection:
            await void_batches(connection)
            for table in (misses, report_turns, report_conversations):
                await connection.execute(delete(table).filter_by(customer=customer))
            await connection.execute(delete(report_thumbs).filter_by(voter=customer))
        await self._unlearn(miss_lessons.c.customer == customer)

    async def learned_from(self, customer: str) -> list[LearnedWording]:
        """Learned matches are not among them: those are in the examples, under their teacher."""
        found = []
        lessons = select(miss_lessons).filter_by(customer=customer, is_similar=True)
        for row in await self._database.rows(lessons):
            if entry := await self._entry(row.bot_id, row.document_id):
                own = (line for line in entry.questions if line_digest(line) == row.wording)
                found += [LearnedWording(row.bot_id, entry.id, line) for line in own]
        return found

    async def erase_recalled(self, connection: AsyncConnection, message: Message) -> None:
        """An entry cannot change in this transaction, so `finish_recalls` does that."""
        # A fragment is part of the question that its answer names.
        turn_id = await connection.scalar(
            select(messages.c.turn_id)
            .join_from(turns, messages, messages.c.id == turns.c.answer_id)
            .where(turns.c.id == message.id)
        )
        if turn_id:
            await void_batches(connection)
            await connection.execute(delete(misses).filter_by(id=turn_id))
            taught = update(miss_lessons).filter_by(turn_id=turn_id)
            await connection.execute(taught.values(is_recalled=True))

    async def finish_recalls(self) -> None:
        await self._unlearn(miss_lessons.c.is_recalled == True)  # noqa: E712

    async def _unlearn(self, among: ColumnElement[bool]) -> None:
        for row in await self._database.rows(select(miss_lessons).where(among)):
            if not row.is_similar:
                await forget_match(
                    self._store, row.bot_id, row.customer, row.document_id, row.wording
                )
            elif entry := await self._entry(row.bot_id, row.document_id):
                kept = [line for line in entry.questions if line_digest(line) != row.wording]
                # An entry needs a question, so its only one stays.
                if kept and kept != entry.questions:
                    target = Target(entry.id, 0, ADDED_ENTRIES, entry.revision)
                    await change_item(self._store, row.bot_id, target, kept[0], None, kept[1:])
            async with self._database.transaction() as connection:
                await connection.execute(delete(miss_lessons).filter_by(id=row.id))

    async def _entry(self, bot_id: str, entry_id: str) -> Item | None:
        """None if it, or its bot, is gone."""
        target = Target(entry_id, source=ADDED_ENTRIES)
        try:
            found = await self._store.amend(bot_id, partial(find_item, self._store, target=target))
        except Refused as refusal:
            if refusal.status is Status.NOT_FOUND:
                return None
            raise
        return Item.of(found.chunk, 1, ADDED_ENTRIES, edited=False)
