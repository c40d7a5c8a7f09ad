"""What one node's hub tells the others."""

from typing import get_args

from msgspec import Raw, Struct
from msgspec.msgpack import Decoder, encode

from protocol.model import Message
from protocol.replies import Push

_PUSH_DECODERS = {kind.__name__: Decoder(kind).decode for kind in get_args(Push)}


class Entries(Struct, array_like=True, gc=False):
    """A committed message, and its sequence in each inbox."""

    sequences: dict[str, int]
    message: Message | None
    """None if it is too large to travel, and must be read from the database."""
    size: int
    question_id: int
    """Its id if it opens a turn, or else 0."""


class Pushed(Struct, array_like=True):
    user_id: str
    is_for_natives: bool
    kind: str
    body: Raw

    @classmethod
    def of(cls, user_id: str, push: Push, *, is_for_natives: bool) -> "Pushed":
        return cls(user_id, is_for_natives, type(push).__name__, Raw(encode(push)))

    @property
    def push(self) -> Push:
        push: Push = _PUSH_DECODERS[self.kind](self.body)
        return push


class Signalled(Struct, array_like=True):
    user_ids: list[str]
    message: Message


class Withdrawn(Struct, array_like=True):
    """A message was recalled."""

    user_ids: list[str]
    message_id: int
    operator: str


class Erased(Struct, array_like=True):
    """Messages in these users' inboxes were deleted."""

    user_ids: list[str]


class AppMoved(Struct, array_like=True):
    """A mobile app has connected to the sender."""

    user_id: str
    client_id: str


class LoginsEnded(Struct, array_like=True):
    """SQL says which: by the time this arrives, the device may have a new login."""

    user_id: str


class WhoIsOnline(Struct, array_like=True):
    user_ids: list[str]


class SaveNow(Struct):
    """Asks for marks and reports that are still in memory to be stored."""
