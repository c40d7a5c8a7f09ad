"""What the server can say: replies to requests, and pushes."""

from collections.abc import Sequence
from enum import Enum
from typing import Protocol, TypeAlias

from msgspec import Struct

from protocol.errors import Refused
from protocol.hand_off import Standing
from protocol.model import Gap, Message, Thumb
from protocol.people import Friend, FriendRequest, Group, Member, Profile, Report, Setting
from protocol.requests import Frame


class Connected(Struct):
    head: int
    server_time: int
    settings_head: int = 0


class Pong(Struct):
    pass


class Sent(Struct, gc=False):
    message_id: int
    sent_at: int
    recalled_by: str = ""
    """Set when a resend finds its message recalled. Never on the wire."""
    no_answer: bool = False
    """It is in a chat with a bot, and opened no turn."""


class Pulled(Struct, gc=False):
    messages: list[Message]
    covered: int
    """Sent as both `current` and `head`, since no client pulls again by itself."""
    reader: str
    gaps: Sequence[Gap] = ()


class History(Struct):
    messages: list[Message]
    reader: str


class Friends(Struct):
    friends: list[Friend]


class FriendRequests(Struct):
    requests: list[FriendRequest]


class Profiles(Struct):
    profiles: list[Profile]


class FoundUsers(Struct):
    profiles: list[Profile]


class GroupCreated(Struct):
    group_id: str


class Groups(Struct):
    groups: list[Group]


class Members(Struct):
    members: list[Member]


class Reports(Struct):
    reports: list[Report]
    head: int


class Settings(Struct):
    settings: list[Setting]


class UploadUrl(Struct):
    url: str
    domain: str


class Votes(Struct):
    thumbs: dict[int, Thumb]
    """By the answer's id."""


class Done(Struct):
    """Success, with nothing to tell."""


class Notice(Struct, gc=False):
    """MN: the inbox entries from `first` to `last` are waiting."""

    first: int
    last: int


class StreamPiece(
    Struct,
    rename={"stream": "i", "text": "d", "done": "f", "bot": "t", "group": "g"},
    omit_defaults=True,
    gc=False,
):
    """SAI. Its JSON is the same on both transports."""

    stream: str
    text: str
    done: bool
    bot: str
    group: str = ""


class Transparent(Struct):
    message: Message
    reader: str


class Recalled(Struct):
    """RMN."""

    message_id: int
    operator: str


class Voted(Struct):
    """AVN."""

    answer_id: int
    thumb: Thumb | None


class Topic(Enum):
    """Each value is the sub-signal that announces a change."""

    FRIENDS = "FN"
    FRIEND_REQUESTS = "FRN"
    REPORTS = "MRN"
    SETTINGS = "UN"


class Changed(Struct):
    """Tells a client to fetch something again."""

    topic: Topic
    version: int


Reply: TypeAlias = (
    Sent
    | Pulled
    | History
    | Connected
    | Pong
    | Done
    | Profiles
    | FoundUsers
    | Friends
    | FriendRequests
    | GroupCreated
    | Groups
    | Members
    | Reports
    | Settings
    | UploadUrl
    | Votes
    | Standing
)
Push: TypeAlias = Notice | StreamPiece | Transparent | Recalled | Changed | Voted | Standing


class Encoder(Protocol):
    """The writing half of a codec. Both codec modules satisfy it."""

    def encode_reply(self, frame: Frame, reply: Reply) -> bytes: ...

    def encode_refusal(self, frame: Frame, refusal: Refused) -> bytes: ...

    def encode_push(self, push: Push) -> bytes: ...
