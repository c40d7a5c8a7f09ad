"""What the server can say: replies to requests, and pushes."""

from typing import Protocol, TypeAlias

from msgspec import Struct

from protocol.errors import Status
from protocol.model import Message, Profile
from protocol.requests import Frame


class Connected(Struct):
    head: int
    server_time: int


class Pong(Struct):
    pass


class Sent(Struct, gc=False):
    message_id: int
    sent_at: int


class Pulled(Struct, gc=False):
    messages: list[Message]
    covered: int
    """Sent as both `current` and `head`, since no client pulls again by itself."""
    reader: str


class History(Struct):
    messages: list[Message]
    reader: str


class Friends(Struct):
    friends: list[Profile]


class NoFriendRequests(Struct):
    pass


class Profiles(Struct):
    profiles: list[Profile]


class Notice(Struct, gc=False):
    """MN: the inbox entries from `first` to `last` are waiting."""

    first: int
    last: int


class StreamPiece(Struct, rename={"stream": "i", "text": "d", "done": "f", "bot": "t"}, gc=False):
    """SAI. Its JSON is the same on both transports."""

    stream: str
    text: str
    done: bool
    bot: str


class Transparent(Struct):
    message: Message
    reader: str


Reply: TypeAlias = (
    Sent | Pulled | History | Connected | Pong | Friends | NoFriendRequests | Profiles
)
Push: TypeAlias = Notice | StreamPiece | Transparent


class Encoder(Protocol):
    """The writing half of a codec. Both codec modules satisfy it."""

    def encode_reply(self, frame: Frame, reply: Reply) -> bytes: ...

    def encode_refusal(self, frame: Frame, status: Status) -> bytes: ...

    def encode_push(self, push: Push) -> bytes: ...
