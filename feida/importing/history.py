"""Messages. They wait in a scratch database, which sorts them and keeps memory flat."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from feida.importing.contents import check_content, read_content
from feida.importing.groups import Groups
from feida.importing.people import People
from feida.importing.report import BadLine, Place, Progress, Report
from feida.importing.shapes import MessageLine
from feida.importing.source import Source
from messaging import records
from messaging.archive import CLOCK_ID_LIMIT
from messaging.clock import first_id_at, now_ms
from messaging.sending import MAX_STORED_BYTES
from protocol.model import (
    CALL_STARTED,
    EPOCH_MS,
    GROUP,
    MAX_INT64,
    PRIVATE,
    RECALLED,
    Conversation,
    Message,
)
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import messages, private_chats

_IDS_A_MS = first_id_at(EPOCH_MS + 1)
_BATCH_ROWS = 1000
_BATCH_BYTES = 2**20
_COLUMNS = ",".join(messages.columns.keys())
_SCHEMA = f"""
    PRAGMA journal_mode = OFF;
    CREATE TABLE staged ({_COLUMNS.replace("id", "id INTEGER PRIMARY KEY", 1)}, type, file, line);
    CREATE TABLE chats (user_id, conversation, PRIMARY KEY (user_id, conversation)) WITHOUT ROWID;
"""
_NEWEST_FIRST = (
    "SELECT id FROM staged WHERE conversation = ? AND id BETWEEN ? AND ? ORDER BY 1 DESC"
)
_VALUES = f"INTO staged VALUES ({','.join('?' * (len(messages.columns) + 3))})"


class History:
    def __init__(
        self, report: Report, people: People, groups: Groups, scratch: sqlite3.Connection
    ) -> None:
        self._report = report
        self._people = people
        self._groups = groups
        self._scratch = scratch
        self._now = now_ms()
        scratch.executescript(_SCHEMA)

    async def check(self, source: Source, database: Database) -> None:
        await source.read("messages", MessageLine, self._take)
        if await database.value(select(messages.c.id).limit(1)):
            await self._drop_stored(database)

    async def write(self, connection: AsyncConnection) -> None:
        bulk, done = Bulk(connection), 0
        progress = Progress("Writing messages", self._report.messages.new)
        for batch in _batches(self._scratch.execute(f"SELECT {_COLUMNS} FROM staged ORDER BY id")):
            await bulk.insert(messages, batch)
            progress.reach(done := done + len(batch))
        self._scratch.execute("CREATE INDEX by_chat ON staged (conversation, id)")
        for (key,) in self._scratch.execute("SELECT DISTINCT conversation FROM staged"):
            if " " in key:
                rows = [(user_id, key) for user_id in set(key.split())]
                self._scratch.executemany("INSERT INTO chats VALUES (?, ?)", rows)
        chats = self._scratch.execute("SELECT * FROM chats")
        while rows := chats.fetchmany(_BATCH_ROWS):
            await bulk.merge(private_chats, rows)

    def chats_of(
        self, user_id: str, seats: Iterable[tuple[str, int, int]]
    ) -> dict[str, Iterator[int]]:
        """After `write`: each chat's new ids, newest first. A seat is a group and a range."""
        private = self._scratch.execute(
            "SELECT conversation, 0, ? FROM chats WHERE user_id = ?", (MAX_INT64, user_id)
        )
        return {
            chat[0]: chain.from_iterable(self._scratch.execute(_NEWEST_FIRST, tuple(chat)))
            for chat in (*private, *seats)
        }

    def _take(self, line: MessageLine, place: Place) -> None:
        content = read_content(line)
        # The server refuses group calls too: they break the old web client.
        is_group_call = (line.conversation_type, content.type) == (GROUP, CALL_STARTED)
        if (
            line.conversation_type not in (PRIVATE, GROUP)
            or content.is_transparent
            or is_group_call
        ):
            self._report.messages.left_out += 1
            return
        # An id from the future would come after those that the server is about to issue.
        if not CLOCK_ID_LIMIT <= line.id < first_id_at(self._now):
            raise BadLine(
                f"the id {line.id} stands for no time between 2018 and now;"
                f" an id is (milliseconds - {EPOCH_MS}) * {_IDS_A_MS} + a counter"
            )
        if (line.sent_at or 0) > self._now:
            raise BadLine("`sentAt` is in the future")
        sender = self._people.named(line.sender)
        parties = self._groups if line.conversation_type == GROUP else self._people
        chat = Conversation(parties.named(line.target), line.conversation_type, line.line)
        sent_at = line.sent_at or EPOCH_MS + line.id // _IDS_A_MS
        message = Message(sender, chat, content, id=line.id, sent_at=sent_at)
        message.content = check_content(message)
        if len(body := records.encode_body(message)) > MAX_STORED_BYTES:
            raise BadLine("the message is too large")
        row = (*records.to_row(message, body), content.type, *place)
        if self._scratch.execute(f"INSERT OR IGNORE {_VALUES}", row).rowcount:
            self._report.messages.new += 1
        else:
            self._settle_repeat(message, body, row)

    def _settle_repeat(self, message: Message, body: bytes, row: tuple[Any, ...]) -> None:
        """Two lines may share an id if they are equal, or if one is the other's recall."""
        key, sender, first_body, first_type, *place = self._scratch.execute(
            "SELECT conversation, sender, body, type, file, line FROM staged WHERE id = ?",
            (message.id,),
        ).fetchone()
        is_same = first_body == body.decode() or RECALLED in (first_type, message.content.type)
        if not is_same or (key, sender) != row[1:3]:
            raise BadLine(f"another message has the id {message.id}, at {Place(*place)}")
        if message.content.type == RECALLED:
            self._scratch.execute(f"REPLACE {_VALUES}", row)
        self._report.messages.left_out += 1

    async def _drop_stored(self, database: Database) -> None:
        tally, after, done = self._report.messages, 0, 0
        progress = Progress("Comparing with Feida's messages", tally.new)
        while batch := self._scratch.execute(
            "SELECT id, conversation, sender, file, line FROM staged WHERE id > ?"
            " ORDER BY id LIMIT ?",
            (after, _BATCH_ROWS),
        ).fetchall():
            staged, after = {row[0]: row[1:] for row in batch}, batch[-1][0]
            stored = await database.rows(
                select(*messages.c["id", "conversation", "sender"]).where(messages.c.id.in_(staged))
            )
            for message_id, *origin in stored:
                key, sender, *place = staged[message_id]
                if origin == [key, sender]:
                    tally.present += 1
                else:
                    cause = f"another message has the id {message_id} in Feida"
                    self._report.add_problem(Place(*place), cause)
            tally.new -= len(stored)
            self._scratch.executemany("DELETE FROM staged WHERE id = ?", [r[:1] for r in stored])
            progress.reach(done := done + len(batch))


def _batches(rows: Iterable[tuple[Any, ...]]) -> Iterator[list[tuple[Any, ...]]]:
    """Each is small enough for one MySQL packet."""
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += row[-2]
        if len(batch) == _BATCH_ROWS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch
