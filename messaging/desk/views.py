"""Support conversations as the desk's API shows them. Ids are strings, since they pass 2^53."""

from typing import Literal, TypeAlias

from msgspec import Struct

from protocol.hand_off import State
from protocol.model import Citation, Thumb

Reason: TypeAlias = Literal["button", "words", "misses", "thumbs", "staff"]
Ending: TypeAlias = Literal["closed", "cancelled", "lapsed", "ended"]
Listing: TypeAlias = Literal["queue", "mine", "followUps", "others", "bot", "closed"]
Presence: TypeAlias = Literal["online", "away", "offline"]


class DeskPerson(Struct):
    id: str
    name: str


class DeskCustomer(DeskPerson, rename="camel"):
    is_guest: bool


class DeskContent(Struct, rename="camel"):
    """As on the WebSocket."""

    type: int
    searchable_content: str
    content: str
    binary_content: bytes
    media_type: int
    remote_media_url: str


class DeskSource(Struct):
    id: str
    score: float


class DeskAnswer(Struct):
    """How the bot came to an answer."""

    turn: str
    state: str
    path: str
    citations: list[Citation]
    sources: list[DeskSource]
    thumb: Thumb | None


class DeskMessage(Struct, rename="camel"):
    id: str
    sent_at: int
    kind: Literal["customer", "bot", "staff", "note", "notice"]
    author: DeskPerson
    """For a notice, the member of staff who caused it, or else the bot."""
    content: DeskContent
    notice: str = ""
    """A notice's kind."""
    staff: str = ""
    """The display name of the person that a notice is about."""
    local_id: str = ""
    answer: DeskAnswer | None = None


class DeskHandOff(Struct, rename="camel"):
    id: str
    reason: Reason
    queued_at: int
    claimed_at: int | None
    staff: DeskPerson | None
    left_at: int | None
    contact: str
    closed_at: int | None
    closed_by: DeskPerson | None
    ending: Ending | None
    rating: int | None
    comment: str


class DeskChat(Struct, rename="camel"):
    """The private chat of one customer and one bot."""

    bot: str
    customer: DeskCustomer
    state: State
    staff: DeskPerson | None
    is_closed: bool
    """Its last hand-off was closed, so it is in that list even if the bot has answered since."""
    active_at: int
    awaiting_since: int | None
    """Since when the customer has been waiting for a person's reply."""
    unread: int
    last: DeskMessage | None
    """The last that the customer, the bot or staff said, cut short and with no thumbnail."""
    hand_off: DeskHandOff | None
    """The latest."""


class DeskChatDetail(Struct, rename="camel"):
    chat: DeskChat
    hand_offs: list[DeskHandOff]
    """Newest first."""


class DeskCounts(Struct, rename="camel"):
    queue: int
    mine: int
    follow_ups: int
    others: int


class DeskChats(Struct):
    chats: list[DeskChat]
    next: str | None
    """The `after` of the next page."""
    counts: DeskCounts


class DeskTranscript(Struct, rename="camel"):
    messages: list[DeskMessage]
    """Oldest first."""
    has_older: bool
    has_newer: bool


class DeskMember(DeskPerson):
    presence: Presence
    chats: int


class DeskTeam(Struct, rename="camel"):
    staff: list[DeskMember]
    is_open: bool
    """Whether it is within opening hours."""


class DeskChatName(Struct):
    bot: str
    customer: str


class DeskEvent(Struct, omit_defaults=True):
    """What changed since the last event of the stream."""

    counts: DeskCounts
    reset: bool = False
    """Fetch again whatever is shown. Set on the first event, and after too many changes."""
    chats: list[DeskChat] = []
    """Those with any change: a move, a message, a note, a recall, a thumb or a rating."""
    gone: list[DeskChatName] = []
    typing: list[DeskChatName] = []
    team: DeskTeam | None = None
