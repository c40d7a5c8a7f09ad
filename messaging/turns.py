"""Turns as stored: a question to a bot, and its one outcome."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol, TypeAlias

from msgspec import Struct
from sqlalchemy import ColumnElement, select, update

from messaging.archive import Archive
from messaging.records import conversation_key
from protocol.errors import Refused, Status
from protocol.hand_off import Language
from protocol.model import GROUP, Message
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import messages, turns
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


_IS_PENDING = turns.c.state == TurnState.PENDING.value
PENDING = select(turns.c.id).where(_IS_PENDING)


class Turn(Struct, eq=False):
    question: Message
    bot_id: str
    lease: int = 1
    run: int = 0
    """That of the node it is leased to."""
    is_interrupted: bool = False
    """A stream may have begun under this lease, so another try needs a new one."""
    failures: int = 0
    is_stopped: bool = False
    is_handed_off: bool = False
    """To the team, or to another node."""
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
        own = (self.question.id, self.conversation, state.value, self.lease, answer_id)
        return (*own, *spent, self.run, self.is_stopped)


class Pending(NamedTuple):
    """The row of a turn that has no outcome yet."""

    id: int
    conversation: str
    lease: int
    run: int
    is_stopped: bool


class Round(NamedTuple):
    question: str
    answer: str


Purport: TypeAlias = Literal["chatter", "question", "statement"]
"""Chatter is small talk, a yes or a pick from choices."""


class TurnTaker(Protocol):
    """Whatever answers questions. Call it on one node, and it tells the one that has the turn."""

    def has_room_for(self, turn: Turn) -> bool: ...

    def take(self, turn: Turn) -> None: ...

    def stop(self, turn_id: int, asker: str) -> None:
        """Harmless if the turn is over."""

    async def request_stop(self, turn_id: int, user_id: str) -> None:
        """Like `stop`, but raises Refused if someone else asked the question."""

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


def check_asker(asker: str, user_id: str) -> None:
    if user_id != asker:
        raise Refused(Status.NO_PERMISSION, "only the asker stops an answer")


async def lock_leases(bulk: Bulk, turn_ids: list[int]) -> dict[int, int]:
    """The lease of each turn, or 0 if it has its outcome."""
    lease = f"CASE state WHEN '{TurnState.PENDING}' THEN lease ELSE 0 END"
    return {int(key): n for key, n in (await bulk.lock_numbers(turns, lease, turn_ids)).items()}


class Turns:
    def __init__(self, database: Database, archive: Archive) -> None:
        self._database = database
        self._archive = archive
        self.doubt_watchers = database.doubt_watchers
        """Called when a commit, and so a turn, may have gone unreported."""

    async def pending_in(self, conversations: Collection[str]) -> list[Pending]:
        return await self._pending(turns.c.conversation.in_(conversations))

    async def pending_outside(self, runs: Collection[int]) -> list[Pending]:
        return await self._pending(turns.c.run.not_in(runs))

    async def load(self, rows: Collection[Pending]) -> list[Turn]:
        """But for those whose question has been erased."""
        questions = await self._archive.by_id(row.id for row in rows)
        found = []
        for row in rows:
            if question := questions.get(row.id):
                chat = question.conversation
                bot_id = row.conversation.split(" ")[1] if chat.type == GROUP else chat.target
                found.append(Turn(question, bot_id, row.lease, row.run))
        return found

    async def move(self, turn_ids: Collection[int], old: int, new: int, *, renew: bool) -> None:
        """Those still pending under the `old` run. `renew` voids their lease."""
        async with self._database.transaction() as connection:
            await connection.execute(
                update(turns)
                .where(turns.c.id.in_(turn_ids), turns.c.run == old, _IS_PENDING)
                .values(run=new, lease=turns.c.lease + int(renew))
            )

    async def record_stop(self, turn_id: int, user_id: str) -> int | None:
        """The run that must hear of it, if the turn is pending. Raises Refused."""
        is_open = (turns.c.id == turn_id) & _IS_PENDING
        asked = select(turns.c.run, messages.c.author).join(messages, messages.c.id == turns.c.id)
        for run, asker in await self._database.rows(asked.where(is_open)):
            check_asker(asker, user_id)
            async with self._database.transaction() as connection:
                await connection.execute(update(turns).where(is_open).values(is_stopped=True))
            return int(run)
        return None

    async def runs_of(self, turn_ids: Collection[int]) -> set[int]:
        found = await self._database.rows(select(turns.c.run).where(turns.c.id.in_(turn_ids)))
        return {row.run for row in found}

    async def runs_in_group(self, group_id: str) -> set[int]:
        # A space follows the group's id in the key, and "!" follows the space in ASCII.
        of_group = turns.c.conversation.between(f"{group_id} ", f"{group_id}!")
        return {row.run for row in await self._pending(of_group)}

    async def endings(self, turn_ids: Collection[int]) -> dict[int, bool]:
        """For those that are no longer pending, whether an answer was stored."""
        query = select(turns.c.id, turns.c.state, turns.c.answer_id).where(turns.c.id.in_(turn_ids))
        endings = dict.fromkeys(turn_ids, False)
        for turn_id, state, answer_id in await self._database.rows(query):
            if state == TurnState.PENDING:
                del endings[turn_id]
            else:
                endings[turn_id] = answer_id is not None
        return endings

    async def drop(self, turn: Turn) -> None:
        row = dict(zip(turns.columns.keys(), turn.row(TurnState.DROPPED), strict=True))
        async with self._database.transaction() as connection:
            held = update(turns).filter_by(id=turn.question.id, lease=turn.lease).where(_IS_PENDING)
            changed = await connection.execute(held.values(row))
        if changed.rowcount:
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

    async def _pending(self, among: ColumnElement[bool]) -> list[Pending]:
        """Oldest first. Sorted here, or the database might walk the whole table in order of id."""
        query = select(*(turns.c[name] for name in Pending._fields)).where(_IS_PENDING, among)
        return sorted(Pending(*row) for row in await self._database.rows(query))
