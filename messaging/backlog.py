"""What a device missed: recalls, and a backlog too long to send whole.

A long backlog is cut to the newest messages of each chat, at a cost that follows the number of
chats and not of messages. Clients fill the gaps from history.
"""

import asyncio
from itertools import chain, zip_longest
from typing import Any

from sqlalchemy import Row, func, literal, select, union_all, update

from messaging.archive import (
    MAX_HISTORY_COUNT,
    MAX_PULL_ENTRIES,
    Archive,
    history_of,
    newest_of,
    within_budget,
)
from messaging.records import conversation_of
from protocol.model import MAX_INT64, Gap, Message
from protocol.replies import Recalled
from storage.database import Database
from storage.lookups import Lookup
from storage.restores import RESTORED
from storage.tables import group_members, inbox_entries, inboxes, messages, private_chats, recalls

# The old clients ignore gaps and keep a hole, so a device that has a cursor gets far more.
_MAX_WHOLE_BACKLOG = 10_000
_MIN_PER_CHAT = 20
_FULL_CHATS = MAX_PULL_ENTRIES // _MIN_PER_CHAT
_MAX_REPLAYED_RECALLS = 1000
_READERS_AT_ONCE = 4
_ENTRY = inbox_entries.c


class Backlog:
    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive
        self.turn = asyncio.Semaphore(_READERS_AT_ONCE)
        """For a device that has just come, so that thousands leave most of the pool to chat."""
        self._last_recall_of = Lookup(self._read_last_recalls)

    async def recalls_since(self, user_id: str, since: int) -> list[Recalled]:
        if (await self._last_recall_of(user_id) or -1) < since:
            return []
        async with self.turn:
            return await self._read_recalls(user_id, since)

    async def _read_last_recalls(self, user_ids: list[str]) -> dict[str, int]:
        user_id = recalls.c.user_id
        query = select(user_id, func.max(recalls.c.recalled_at)).where(user_id.in_(user_ids))
        return {row[0]: row[1] for row in await self._database.rows(query.group_by(user_id))}

    async def _read_recalls(self, user_id: str, since: int) -> list[Recalled]:
        rows = await self._database.rows(
            select(recalls.c.message_id, recalls.c.operator)
            .where(recalls.c.user_id == user_id, recalls.c.recalled_at >= since)
            .order_by(recalls.c.recalled_at.desc())
            .limit(_MAX_REPLAYED_RECALLS)
        )
        return [Recalled(*row) for row in reversed(rows)]

    async def raise_head(self, user_id: str, head: int) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                update(inboxes)
                .where(inboxes.c.user_id == user_id, inboxes.c.head < head)
                .values(head=head)
            )

    async def has_entry(self, user_id: str, sequence: int) -> bool:
        """False too for one from after a restore, whose sequence another message may have had."""
        entry = select(_ENTRY.message_id).filter_by(user_id=user_id, sequence=sequence)
        async with self.turn:
            if (message_id := await self._database.value(entry)) is None:
                return False
            restored = await RESTORED.read(self._database)
        return not restored.id or message_id <= restored.last_message_id

    async def is_long(self, user_id: str, after: int, through: int) -> bool:
        # Clients count whatever follows their first reply as unread, so a new one gets one page.
        limit = _MAX_WHOLE_BACKLOG if after else MAX_PULL_ENTRIES
        waiting = select(_ENTRY.sequence).where(_ENTRY.user_id == user_id, _ENTRY.sequence > after)
        # Counted too, since a raised head leaves sequences unused.
        return through - after > limit and bool(
            await self._database.value(waiting.order_by(_ENTRY.sequence).offset(limit).limit(1))
        )

    async def cut(self, user_id: str, after: int, through: int) -> tuple[list[Message], list[Gap]]:
        """The messages are oldest first."""
        in_inbox = select(_ENTRY.message_id).where(_ENTRY.user_id == user_id)
        held = in_inbox.where(_ENTRY.sequence <= after).order_by(_ENTRY.sequence.desc()).limit(1)
        floor = (await self._database.value(held) or 0) + 1
        chats = await self._chats(user_id, floor)
        share = min(max(MAX_PULL_ENTRIES // max(len(chats), 1), _MIN_PER_CHAT), MAX_HISTORY_COUNT)
        # One more than its share, which tells whether the chat was cut.
        pages = [
            await self._database.rows(
                newest_of(chat.key, max(chat.first_id, floor), chat.last_id).limit(share + 1)
            )
            for chat in chats[:_FULL_CHATS]
        ]
        pages += [[chat] for chat in chats[_FULL_CHATS:]]
        later = {
            row[0] for row in await self._database.rows(in_inbox.where(_ENTRY.sequence > through))
        }
        # Every chat's newest message, then every chat's second, for as long as they fit.
        in_turn = chain.from_iterable(zip_longest(*(page[:share] for page in pages)))
        kept = {row.id for row in within_budget([row for row in in_turn if row])} - later
        gaps = []
        for rank, (chat, page) in enumerate(zip(chats, pages, strict=True)):
            sent = [row.id for row in page if row.id in kept]
            if (
                rank >= _FULL_CHATS
                or len(page) > share
                or len(sent) < sum(row.id not in later for row in page)
            ):
                gaps.append(Gap(conversation_of(user_id, chat.key), min(sent, default=MAX_INT64)))
        found = await self._archive.by_id(kept)
        return [found[message_id] for message_id in sorted(found)], gaps

    async def _chats(self, user_id: str, floor: int) -> list[Row[*tuple[Any, ...]]]:
        """Each chat with a message from `floor` up, with its newest one, most recent first."""
        seat = group_members.c
        seats = select(seat.group_id, seat.first_id, seat.last_id).where(seat.user_id == user_id)
        mine = union_all(
            select(
                private_chats.c.conversation.label("key"),
                literal(0).label("first_id"),
                literal(MAX_INT64).label("last_id"),
            ).where(private_chats.c.user_id == user_id),
            seats.where(seat.last_id == MAX_INT64),
        ).subquery()
        # With no bounds: MySQL seeks only to a constant id, and scans the chat for any other.
        newest = history_of(mine.c.key).limit(1)
        chats = [
            *await self._database.rows(
                select(
                    mine,
                    newest.with_only_columns(messages.c.id).scalar_subquery().label("id"),
                    newest.with_only_columns(messages.c.size).scalar_subquery().label("size"),
                )
            )
        ]
        # So each group that the user has left takes a query of its own.
        left = seats.where(seat.last_id.between(floor, MAX_INT64 - 1))
        for key, first_id, last_id in await self._database.rows(left):
            chats += await self._database.rows(
                newest_of(key, first_id, last_id)
                .add_columns(
                    messages.c.conversation.label("key"),
                    literal(first_id).label("first_id"),
                    literal(last_id).label("last_id"),
                )
                .limit(1)
            )
        return sorted(
            (chat for chat in chats if (chat.id or 0) >= max(floor, chat.first_id)),
            key=lambda chat: -chat.id,
        )
