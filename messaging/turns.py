"""Turns as stored: a question to a bot, and its one outcome."""

from collections.abc import Container
from enum import StrEnum
from typing import NamedTuple, Protocol

from msgspec import Struct
from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.archive import Archive
from messaging.records import conversation_key
from protocol.model import RECALLED, Message
from storage.database import Database
from storage.tables import turns


class TurnState(StrEnum):
    PENDING = "pending"
    ANSWERED = "answered"
    FAILED = "failed"


class Turn(Struct):
    question: Message
    lease: int = 1
    is_abandoned: bool = False
    """Its lease belongs to a run that is gone, and must be taken over first."""

    @property
    def bot_id(self) -> str:
        return self.question.conversation.target

    @property
    def conversation(self) -> str:
        return conversation_key(self.question.sender, self.question.conversation)


class Round(NamedTuple):
    question: str
    answer: str


class TurnTaker(Protocol):
    """Whatever answers questions. Neither method may wait."""

    def has_room_for(self, turn: Turn) -> bool: ...

    def take(self, turn: Turn) -> None: ...


async def update_if_held(connection: AsyncConnection, turn: Turn, **values: object) -> bool:
    """Change a turn only if it is still pending under this lease."""
    changed = await connection.execute(
        update(turns)
        .where(turns.c.id == turn.question.id, turns.c.lease == turn.lease)
        .where(turns.c.state == TurnState.PENDING.value)
        .values(values)
    )
    return changed.rowcount == 1


class Turns:
    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive

    async def pending(self, limit: int, skip: Container[int]) -> list[Turn]:
        """Oldest first."""
        rows = await self._database.rows(
            select(turns.c.id, turns.c.lease)
            .where(turns.c.state == TurnState.PENDING.value)
            .order_by(turns.c.id)
            .limit(limit)
        )
        rows = [row for row in rows if row.id not in skip]
        questions = await self._archive.by_id(row.id for row in rows)
        return [Turn(questions[row.id], row.lease, is_abandoned=True) for row in rows]

    async def take_over(self, turn: Turn) -> bool:
        """Void the old lease and give `turn` a new one, unless it has moved on."""
        async with self._database.transaction() as connection:
            if not await update_if_held(connection, turn, lease=turn.lease + 1):
                return False
        turn.lease += 1
        return True

    async def rounds_before(self, turn: Turn, count: int) -> list[Round]:
        """The chat's last answered questions, oldest first."""
        rows = await self._database.rows(
            select(turns.c.id, turns.c.answer_id)
            .where(turns.c.state == TurnState.ANSWERED.value)
            .where(turns.c.conversation == turn.conversation, turns.c.id < turn.question.id)
            .order_by(turns.c.id.desc())
            .limit(count)
        )
        found = await self._archive.by_id(message_id for row in rows for message_id in row)
        return [
            Round(found[row.id].content.text, found[row.answer_id].content.text)
            for row in reversed(rows)
            if found[row.id].content.type != RECALLED
        ]
