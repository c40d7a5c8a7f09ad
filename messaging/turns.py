"""Turns as stored: a question to a bot, and its one outcome."""

from collections.abc import Collection, Container, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol, TypeAlias

from msgspec import Struct
from sqlalchemy import select, update

from messaging.archive import Archive
from messaging.records import conversation_key
from protocol.hand_off import Language
from protocol.model import GROUP, Message
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import turns
from storage.telemetry import metrics


class TurnState(StrEnum):
    PENDING = "pending"
    ANSWERED = "answered"
    STOPPED = "stopped"
    FAILED = "failed"
    MERGED = "merged"
    """A fragment, which shares the answer of a later message."""
    DROPPED = "dropped"
    """Its bot left the group first, so there is no answer."""
    HANDED_OFF = "handed_off"
    """Its chat went to the queue or to a person first, so there is no answer."""


class Turn(Struct, eq=False):
    question: Message
    bot_id: str
    lease: int = 1
    is_abandoned: bool = False
    """Its lease belongs to a run that is gone, and must be taken over first."""
    is_handed_off: bool = False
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

    def row(self, state: TurnState, answer_id: int | None = None) -> tuple[object, ...]:
        spent = (self.input_tokens, self.output_tokens, self.trace)
        return (self.question.id, self.conversation, state.value, self.lease, answer_id, *spent)


class Round(NamedTuple):
    question: str
    answer: str


Purport: TypeAlias = Literal["chatter", "question", "statement"]
"""Chatter is small talk, a yes or a pick from choices."""


class TurnTaker(Protocol):
    """Whatever answers questions. No method may wait."""

    def has_room_for(self, turn: Turn) -> bool: ...

    def take(self, turn: Turn) -> None: ...

    def stop(self, turn_id: int, asker: str) -> None:
        """Harmless if the turn is over. Raises Refused if someone else asked it."""

    def note_departure(self, group_id: str, user_ids: Collection[str]) -> None: ...

    def hand_off(self, turn_ids: Collection[int]) -> None:
        """These have their outcome, and must show no more text."""

    def note_hand_off(self, bot_id: str, customer_id: str, address: str) -> None:
        """The bot was not enough for this customer."""

    def language_of(self, bot_id: str, text: str, default: Language) -> Language:
        """In which that bot would answer this text."""

    def purport_of(self, text: str) -> Purport: ...


class Outcome(NamedTuple):
    turn: Turn
    state: TurnState
    fragments: Sequence[Turn] = ()
    is_miss: bool | None = None
    """Whether the bot did not know. None if the answer shows neither."""

    def rows(self, answer_id: int) -> list[tuple[object, ...]]:
        merged = [each.row(TurnState.MERGED, answer_id) for each in self.fragments]
        return [*merged, self.turn.row(self.state, answer_id)]


async def lock_leases(bulk: Bulk, turn_ids: list[int]) -> dict[int, int]:
    """The lease of each turn, or 0 if it has its outcome."""
    lease = f"CASE state WHEN '{TurnState.PENDING}' THEN lease ELSE 0 END"
    return {int(key): n for key, n in (await bulk.lock_numbers(turns, lease, turn_ids)).items()}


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
        if not await self._update_if_held(turn, lease=turn.lease + 1):
            return False
        turn.lease += 1
        return True

    async def drop(self, turn: Turn) -> None:
        row = dict(zip(turns.columns.keys(), turn.row(TurnState.DROPPED), strict=True))
        if await self._update_if_held(turn, **row):
            metrics.turns.labels(TurnState.DROPPED).inc()

    async def record_spent(self, turn: Turn) -> None:
        """What a turn had cost when it was handed off."""
        async with self._database.transaction() as connection:
            await connection.execute(
                update(turns)
                .filter_by(id=turn.question.id, state=TurnState.HANDED_OFF.value)
                .values(
                    input_tokens=turn.input_tokens,
                    output_tokens=turn.output_tokens,
                    trace=turn.trace,
                )
            )

    async def _update_if_held(self, turn: Turn, **values: object) -> bool:
        """Change a turn only if it is still pending under this lease."""
        async with self._database.transaction() as connection:
            changed = await connection.execute(
                update(turns)
                .filter_by(id=turn.question.id, lease=turn.lease, state=TurnState.PENDING.value)
                .values(values)
            )
        return changed.rowcount == 1
