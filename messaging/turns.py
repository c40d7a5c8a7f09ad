"""Turns as stored: a question to a bot, and its one outcome."""

from collections.abc import Collection, Container
from enum import StrEnum
from typing import NamedTuple, Protocol

from msgspec import Struct
from sqlalchemy import bindparam, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.archive import Archive
from messaging.records import conversation_key
from protocol.model import GROUP, Message
from storage.database import Database
from storage.tables import turns


class TurnState(StrEnum):
    PENDING = "pending"
    ANSWERED = "answered"
    STOPPED = "stopped"
    FAILED = "failed"
    MERGED = "merged"
    """A fragment, which shares the answer of a later message."""
    DROPPED = "dropped"
    """Its bot left the group first, so there is no answer."""


class Turn(Struct, eq=False):
    question: Message
    bot_id: str
    lease: int = 1
    is_abandoned: bool = False
    """Its lease belongs to a run that is gone, and must be taken over first."""
    address: str = ""
    """Where it was asked from. Not stored."""
    input_tokens: int = 0
    output_tokens: int = 0
    trace: str | None = None

    @property
    def group(self) -> str:
        chat = self.question.conversation
        return chat.target if chat.type == GROUP else ""

    @property
    def conversation(self) -> str:
        """Whose queue and memory it is in. Each bot in a group has its own."""
        if self.group:
            return f"{self.group} {self.bot_id}"
        return conversation_key(self.question.sender, self.question.conversation)


class Round(NamedTuple):
    question: str
    answer: str


class TurnTaker(Protocol):
    """Whatever answers questions. No method may wait."""

    def has_room_for(self, turn: Turn) -> bool: ...

    def take(self, turn: Turn) -> None: ...

    def stop(self, turn_id: int, asker: str) -> None:
        """Harmless if the turn is over. Raises Refused if someone else asked it."""

    def note_departure(self, group_id: str, user_ids: Collection[str]) -> None: ...


_UPDATE_IF_HELD = update(turns).where(
    turns.c.id == bindparam("turn"),
    turns.c.lease == bindparam("held"),
    turns.c.state == TurnState.PENDING.value,
)


async def _update_if_held(connection: AsyncConnection, turn: Turn, **values: object) -> bool:
    held = {"turn": turn.question.id, "held": turn.lease}
    return (await connection.execute(_UPDATE_IF_HELD, held | values)).rowcount == 1


async def record_outcome(
    connection: AsyncConnection, turn: Turn, state: TurnState, answer_id: int | None
) -> bool:
    """False unless the turn is still pending under this lease."""
    return await _update_if_held(
        connection,
        turn,
        state=state.value,
        answer_id=answer_id,
        input_tokens=turn.input_tokens,
        output_tokens=turn.output_tokens,
        trace=turn.trace,
    )


class Turns:
    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive

    async def pending(self, limit: int, skip: Container[int]) -> list[Turn]:
        """Oldest first."""
        rows = await self._database.rows(
            select(turns.c.id, turns.c.lease, turns.c.conversation)
            .where(turns.c.state == TurnState.PENDING.value)
            .order_by(turns.c.id)
            .limit(limit)
        )
        rows = [row for row in rows if row.id not in skip]
        questions = await self._archive.by_id(row.id for row in rows)
        found = []
        for row in rows:
            chat = questions[row.id].conversation
            bot_id = row.conversation.split(" ")[1] if chat.type == GROUP else chat.target
            found.append(Turn(questions[row.id], bot_id, row.lease, is_abandoned=True))
        return found

    async def take_over(self, turn: Turn) -> bool:
        """Void the old lease and give `turn` a new one, unless it has moved on."""
        async with self._database.transaction() as connection:
            if not await _update_if_held(connection, turn, lease=turn.lease + 1):
                return False
        turn.lease += 1
        return True

    async def drop(self, turn: Turn) -> None:
        async with self._database.transaction() as connection:
            await record_outcome(connection, turn, TurnState.DROPPED, None)
