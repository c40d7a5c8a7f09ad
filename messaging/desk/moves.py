"""The states of a support conversation, and every legal move between them.

    bot → queued → with_person → closed → bot

With nobody to take it, a request becomes an offer to leave a message, and a message that is left
waits as a follow-up. The bot goes on answering in both of those.

A move is made only by `Ledger.move`, on a row that the transaction has locked, and commits with its
notice. So of two moves at once, the second is judged in the state that the first left.
"""

from enum import StrEnum
from typing import Final

from protocol.errors import Refused, Status
from protocol.hand_off import State


class Move(StrEnum):
    QUEUE = "queue"
    """A person is wanted, and one is online."""
    OFFER = "offer"
    """A person is wanted, and none is there."""
    LEAVE_MESSAGE = "leave_message"
    CANCEL = "cancel"
    LAPSE = "lapse"
    """The offer was not taken up."""
    CLAIM = "claim"
    TAKE_OVER = "take_over"
    TRANSFER = "transfer"
    RELEASE = "release"
    CLOSE = "close"
    RESUME = "resume"
    """The customer rates a closed conversation, or writes again."""
    END = "end"
    """The bot was removed."""


_FROM_THE_BOT: Final = {
    Move.QUEUE: State.QUEUED,
    Move.OFFER: State.OFFERED,
    Move.LEAVE_MESSAGE: State.FOLLOW_UP,
    Move.TAKE_OVER: State.WITH_PERSON,
}
MOVES: Final[dict[State, dict[Move, State]]] = {
    State.BOT: _FROM_THE_BOT,
    State.OFFERED: {
        **_FROM_THE_BOT,
        Move.CANCEL: State.BOT,
        Move.LAPSE: State.BOT,
        Move.END: State.BOT,
    },
    State.QUEUED: {
        Move.CLAIM: State.WITH_PERSON,
        Move.TRANSFER: State.WITH_PERSON,
        Move.OFFER: State.OFFERED,
        Move.LEAVE_MESSAGE: State.FOLLOW_UP,
        Move.CANCEL: State.BOT,
        Move.CLOSE: State.CLOSED,
        Move.END: State.BOT,
    },
    State.FOLLOW_UP: {
        Move.CLAIM: State.WITH_PERSON,
        Move.TRANSFER: State.WITH_PERSON,
        Move.QUEUE: State.QUEUED,
        Move.OFFER: State.FOLLOW_UP,
        Move.LEAVE_MESSAGE: State.FOLLOW_UP,
        Move.CLOSE: State.CLOSED,
        Move.END: State.BOT,
    },
    State.WITH_PERSON: {
        Move.TRANSFER: State.WITH_PERSON,
        Move.RELEASE: State.QUEUED,
        Move.CLOSE: State.CLOSED,
        Move.END: State.BOT,
    },
    State.CLOSED: {**_FROM_THE_BOT, Move.RESUME: State.BOT},
}

SILENT: Final = frozenset({State.QUEUED, State.WITH_PERSON})
"""Where the bot says nothing."""
SETTLED: Final = frozenset({State.BOT, State.CLOSED})
"""Where no hand-off is under way."""

_WHERE: Final = {
    State.BOT: "is with the bot",
    State.OFFERED: "is with the bot",
    State.QUEUED: "is waiting in the queue",
    State.FOLLOW_UP: "is waiting for a follow-up",
    State.WITH_PERSON: "is already with a person",
    State.CLOSED: "is closed",
}


def conflict(reason: str) -> Refused:
    return Refused(Status.ALREADY_REQUESTED, reason)


def after(state: State, move: Move) -> State:
    if move not in MOVES[state]:
        raise conflict(f"Cannot {move.replace('_', ' ')}: the conversation {_WHERE[state]}.")
    return MOVES[state][move]
