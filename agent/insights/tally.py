"""What each turn, hand-off and thumb adds to the reports. These are the definitions, with no I/O.

Whatever can change keeps what it was last counted as, and a change adds the difference.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Final, Literal, NamedTuple, TypeAlias

from msgspec import Struct

from agent.answers import FROM_KNOWLEDGE
from agent.insights.exchanges import StoredTurn
from agent.insights.totals import Additions, rounded
from messaging.clock import time_of
from messaging.turns import TurnState

SILENCE_MS: Final = 30 * 60_000
LONGEST_MS: Final = 24 * 3_600_000
# After longer than this, a person is wanted for something other than the last answer.
_GAVE_UP_WITHIN_MS = 5 * 60_000
_BY_THE_CUSTOMER = ("button", "words")

Outcome: TypeAlias = Literal["resolved", "handed_off", "unresolved"]
MissReason: TypeAlias = Literal["fallback", "choices", "thumb", "hand_off"]
_MISSED: dict[str, MissReason] = {"fallback": "fallback", "choices": "choices"}


class Counted(Struct, gc=False):
    """A row of `report_turns`."""

    id: int
    bot_id: str
    customer: str
    started_at: int
    state: str
    path: str
    thumb: str
    question_id: int

    @property
    def is_answered(self) -> bool:
        return self.state == TurnState.ANSWERED and self.path in FROM_KNOWLEDGE


class Conversation(Struct, gc=False):
    """A row of `report_conversations`: a customer's messages to a bot, up to a long silence."""

    customer: str
    bot_id: str
    started_at: int
    last_at: int
    questions: int = 0
    last_question: int = 0
    is_answered: bool = False
    is_handed_off: bool = False

    @property
    def outcome(self) -> Outcome | None:
        """None while it is only small talk."""
        if self.is_handed_off:
            return "handed_off"
        if self.questions:
            return "resolved" if self.is_answered else "unresolved"
        return None


class HandOff(NamedTuple):
    id: int
    at: int
    """When it began, or for a rating when that was given."""
    bot_id: str
    customer: str
    reason: str
    rating: int | None


class Tally:
    def __init__(self, turns: Iterable[Counted], conversations: Iterable[Conversation]) -> None:
        """Both are what is stored of the turns and customers that will be named."""
        self.totals = Additions()
        self.turns: dict[int, Counted] = {}
        self.conversations: dict[tuple[str, str, int], Conversation] = {}
        self.misses: dict[int, MissReason | None] = {}
        """These three hold what changed. None takes a question off the list."""
        self._turns = {turn.id: turn for turn in turns}
        self._conversations = {(c.customer, c.bot_id, c.started_at): c for c in conversations}
        self._latest = {key[:2]: own for key, own in sorted(self._conversations.items())}

    def add_turn(self, stored: StoredTurn) -> None:
        """Called again once it has its outcome, and again if its trace comes after that."""
        at, trace = time_of(stored.id), stored.trace
        if (turn := self._turns.get(stored.id)) is None:
            start = self._join(stored, at).started_at if stored.customer else 0
            whose = (stored.id, stored.bot_id, stored.customer, start)
            turn = self._turns[stored.id] = Counted(*whose, TurnState.PENDING, "", "", stored.id)
        self.turns[turn.id] = turn
        if stored.state == TurnState.PENDING:
            return
        is_new, counts = turn.state == TurnState.PENDING, self.totals.to(turn.bot_id, at)
        turn.state, turn.path = stored.state, trace.path
        counts["input_tokens"] += stored.input_tokens
        counts["output_tokens"] += stored.output_tokens
        if turn.state == TurnState.MERGED:
            turn.path = ""  # It may keep that of a draft which nobody saw.
        elif is_new and turn.path != "small_talk":
            counts["questions"] += 1
            if trace.first_text_ms is not None and turn.state == TurnState.ANSWERED:
                counts[rounded(trace.first_text_ms)] += 1
            if turn.customer:
                turn.question_id = trace.asked[-1][-1] if trace.asked else turn.id
                self._add_question(turn)

    def add_hand_off(self, hand_off: HandOff) -> None:
        self.totals.to(hand_off.bot_id, hand_off.at)["hand_offs"] += 1
        with self._changing(self._join(hand_off, hand_off.at)) as conversation:
            conversation.is_handed_off = True
        last = self._turns.get(conversation.last_question)
        is_soon = hand_off.at - time_of(conversation.last_question) <= _GAVE_UP_WITHIN_MS
        gave_up = is_soon and hand_off.reason in _BY_THE_CUSTOMER
        if gave_up and last and last.is_answered and not last.thumb:
            self.misses[last.question_id] = "hand_off"

    def add_rating(self, rated: HandOff) -> None:
        self.totals.to(rated.bot_id, rated.at)[f"rated_{rated.rating}"] += 1

    def set_thumb(self, turn_id: int, thumb: str) -> None:
        if (turn := self._turns.get(turn_id)) is None or turn.thumb == thumb:
            return
        counts = self.totals.to(turn.bot_id, time_of(turn.id))
        counts.subtract(filter(None, [turn.thumb]))
        counts.update(filter(None, [thumb]))
        turn.thumb, self.turns[turn.id] = thumb, turn
        if turn.customer and (turn.is_answered or turn.path in ("general", "declined")):
            self.misses[turn.question_id] = "thumb" if thumb == "down" else None
        if (conversation := self._conversation_of(turn)) and conversation.last_question == turn.id:
            with self._changing(conversation):
                conversation.is_answered = turn.is_answered and thumb != "down"

    def _add_question(self, turn: Counted) -> None:
        if turn.question_id != turn.id:
            self.misses[turn.question_id] = None  # One of its choices was picked.
        elif turn.state == TurnState.ANSWERED and turn.path in _MISSED:
            self.misses[turn.id] = _MISSED[turn.path]
        if conversation := self._conversation_of(turn):
            with self._changing(conversation):
                conversation.questions += 1
                if turn.id > conversation.last_question:
                    conversation.last_question, conversation.is_answered = turn.id, turn.is_answered

    def _conversation_of(self, turn: Counted) -> Conversation | None:
        return self._conversations.get((turn.customer, turn.bot_id, turn.started_at))

    def _join(self, event: StoredTurn | HandOff, at: int) -> Conversation:
        chat = (event.customer, event.bot_id)
        found = self._latest.get(chat)
        if not found or at - found.last_at > SILENCE_MS or at - found.started_at > LONGEST_MS:
            found = self._latest[chat] = self._conversations[*chat, at] = Conversation(
                *chat, at, at
            )
        found.last_at = max(found.last_at, at)
        self.conversations[*chat, found.started_at] = found
        return found

    @contextmanager
    def _changing(self, conversation: Conversation) -> Iterator[Conversation]:
        chat, start = (conversation.customer, conversation.bot_id), conversation.started_at
        counts = self.totals.to(conversation.bot_id, start)
        counts.subtract(filter(None, [conversation.outcome]))
        yield conversation
        counts.update(filter(None, [conversation.outcome]))
        self.conversations[*chat, start] = conversation
