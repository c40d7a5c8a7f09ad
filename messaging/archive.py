"""Reads stored messages: a stretch of an inbox, or a page of a conversation."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, TypeAlias

from sqlalchemy import Row, Select, bindparam, case, select

from messaging.clock import first_id_at
from messaging.records import EVERYONE, VISIBLE_MESSAGES, conversation_key, from_row
from protocol.model import MAX_INT64, Message, recall_notice
from protocol.replies import Recalled
from protocol.requests import LoadHistory
from storage.database import Database
from storage.lookups import Lookup
from storage.paging import rows_among
from storage.tables import inbox_entries, inboxes, messages

Entry: TypeAlias = tuple[int, Message]
"""An inbox sequence and its message."""

MAX_PULL_ENTRIES = 1000
MAX_HISTORY_COUNT = 200
_MAX_PAGE_BYTES = 3 * 2**20
_MAX_NOTED_RECALLS = 1000
# Times in milliseconds lie below this, and message ids far above.
CLOCK_ID_LIMIT = 2**43
_CLOCK_ID_LOOKBACK = 1000
_MAX_LISTED_BYTES = 2048
# Short bodies come with the listing, so that most pages take one query.
_STRETCH = (
    select(
        inbox_entries.c.sequence,
        *(column for column in messages.c if column.name != "body"),
        case((messages.c.size <= _MAX_LISTED_BYTES, messages.c.body)).label("body"),
    )
    .join(messages, messages.c.id == inbox_entries.c.message_id)
    .where(inbox_entries.c.user_id == bindparam("user"), messages.c.audience == EVERYONE)
    .where(inbox_entries.c.sequence.between(bindparam("first"), bindparam("last")))
    .order_by(inbox_entries.c.sequence)
    .limit(MAX_PULL_ENTRIES)
)


class Archive:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.head_of = Lookup(self.heads)
        self._just_recalled: dict[int, str] = {}

    def note_recall(self, recall: Recalled) -> None:
        """A read that began before the recall must not hand out the old text after its RMN."""
        self._just_recalled[recall.message_id] = recall.operator
        if len(self._just_recalled) > _MAX_NOTED_RECALLS:
            del self._just_recalled[next(iter(self._just_recalled))]

    def just_recalled_by(self, message_id: int) -> str:
        return self._just_recalled.get(message_id, "")

    def as_recalled(self, message: Message) -> Message:
        """Changes it, if it has just been recalled."""
        if operator := self._just_recalled.get(message.id):
            message.content = recall_notice(message.id, operator)
        return message

    async def heads(self, user_ids: Sequence[str]) -> dict[str, int]:
        query = select(inboxes).where(inboxes.c.user_id.in_(user_ids))
        return {row.user_id: row.head for row in await self._database.rows(query)}

    async def entries(self, user_id: str, after: int, through: int) -> tuple[list[Entry], int]:
        """The oldest page of that stretch, and the last sequence which the page covers."""
        async with self._database.engine.connect() as connection:
            bounds = {"user": user_id, "first": after + 1, "last": through}
            listed = (await connection.execute(_STRETCH, bounds)).all()
        page = within_budget(listed)
        found = await self.by_id(row.id for row in page if row.body is None)
        found |= {row.id: self.as_recalled(from_row(row)) for row in page if row.body}
        is_cut = len(page) < len(listed) or len(page) == MAX_PULL_ENTRIES
        entries = [(row.sequence, found[row.id]) for row in page if row.id in found]
        return entries, page[-1].sequence if is_cut else through

    async def history(self, user_id: str, request: LoadHistory, first_id: int) -> list[Message]:
        """Newest first, and none below `first_id`."""
        key = conversation_key(user_id, request.conversation)
        before = request.before if request.before > 0 else MAX_INT64
        if before < CLOCK_ID_LIMIT:
            before = await self._resolve_clock_id(user_id, key, before)
        count = min(max(request.count, 0), MAX_HISTORY_COUNT)
        listed = await self._database.rows(newest_of(key, first_id, before - 1).limit(count))
        found = await self.by_id(row.id for row in within_budget(listed))
        return [found[message_id] for message_id in sorted(found, reverse=True)]

    async def by_id(self, message_ids: Iterable[int]) -> dict[int, Message]:
        rows = await rows_among(self._database, VISIBLE_MESSAGES, messages.c.id, list(message_ids))
        return {row.id: self.as_recalled(from_row(row)) for row in rows}

    async def _resolve_clock_id(self, user_id: str, key: str, clock_id: int) -> int:
        recent = (
            select(messages.c.id, messages.c.author, messages.c.clock_id)
            .where(messages.c.conversation == key)
            .order_by(messages.c.id.desc())
            .limit(_CLOCK_ID_LOOKBACK)
            .subquery()
        )
        query = select(recent.c.id).where(recent.c.author == user_id, recent.c.clock_id == clock_id)
        message_id: int | None = await self._database.value(query)
        return message_id or first_id_at(clock_id)


def newest_of(key: str, first_id: int, last_id: int) -> Select[int, int]:
    return history_of(key).where(messages.c.id.between(first_id, last_id))


def history_of(key: object) -> Select[int, int]:
    """The ids and sizes in a chat's history, newest first."""
    return (
        select(messages.c.id, messages.c.size)
        .where(messages.c.conversation == key)
        .where(messages.c.in_history, messages.c.audience == EVERYONE)
        .order_by(messages.c.id.desc())
    )


def within_budget(rows: Sequence[Row[*tuple[Any, ...]]]) -> Sequence[Row[*tuple[Any, ...]]]:
    fitting = sum(total <= _MAX_PAGE_BYTES for total in accumulate(row.size for row in rows))
    return rows[: max(fitting, 1)]
