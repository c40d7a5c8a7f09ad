"""Messages, as every layer sees them."""

from typing import Final, Literal, TypeAlias

from msgspec import Struct

MAX_INT64: Final = 2**63 - 1
MAX_FRAME_BYTES: Final = 4 * 2**20
EPOCH_MS: Final = 1_514_736_000_000
"""Where FshareIM's message ids start counting."""

# Conversation types.
PRIVATE: Final = 0
GROUP: Final = 1

# Content types.
TEXT: Final = 1
VOICE: Final = 2
IMAGE: Final = 3
LOCATION: Final = 4
FILE: Final = 5
VIDEO: Final = 6
RECALLED: Final = 80
TIP: Final = 90
TYPING: Final = 91
GROUP_CREATED: Final = 104
MEMBERS_ADDED: Final = 105
MEMBERS_REMOVED: Final = 106
MEMBER_LEFT: Final = 107
GROUP_DISSOLVED: Final = 108
GROUP_RENAMED: Final = 110
CALL_STARTED: Final = 400
CALL_TAKEN_ELSEWHERE: Final = 406

# Media types.
IMAGE_MEDIA: Final = 1
FILE_MEDIA: Final = 4

TRANSPARENT_FLAG: Final = 4
TRANSPARENT_TYPES: Final = frozenset({TYPING, 403, 405, CALL_TAKEN_ELSEWHERE})
SERVER_MADE_TYPES: Final = frozenset(range(80, 118)) - TRANSPARENT_TYPES
_SHOWN_TYPES: Final = frozenset([*range(10), RECALLED, TIP, *range(104, 113), CALL_STARTED])
# Android flags these transparent, but a device that missed them would ring for a call that is over.
_CALL_CONTROL_TYPES: Final = frozenset({401, 402, 404})

Thumb: TypeAlias = Literal["up", "down"]


class Citation(Struct, frozen=True, omit_defaults=True, gc=False):
    """A passage that an answer rests on. The field names are also the stored format."""

    id: str
    title: str
    quote: str
    page: int = 0
    url: str = ""


class Notes(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a bot's message tells native clients. The field names are also the stored format."""

    citations: tuple[Citation, ...] = ()
    choices: tuple[str, ...] = ()
    stopped: bool = False
    fragments: tuple[int, ...] = ()
    """The earlier messages that it answers too."""
    staff: str = ""
    """On a person's reply, or a notice about them, their display name."""
    notice: str = ""
    """On a hand-off notice, its kind."""


class Content(Struct, omit_defaults=True, gc=False):
    """What a message says. The field names are also the stored format."""

    type: int
    text: str = ""
    push_text: str = ""
    detail: str = ""
    data: bytes = b""
    media_type: int = 0
    media_url: str = ""
    persist_flag: int = 0
    expire_seconds: int = 0
    mention_type: int = 0
    mentions: tuple[str, ...] = ()
    notes: Notes | None = None

    @property
    def is_transparent(self) -> bool:
        """Relayed to whoever is online, and never stored."""
        is_flagged = self.persist_flag == TRANSPARENT_FLAG and self.type not in _CALL_CONTROL_TYPES
        return is_flagged or self.type in TRANSPARENT_TYPES

    @property
    def is_shown(self) -> bool:
        """Drawn in a chat, and so part of its history."""
        return self.type in _SHOWN_TYPES


def recall_notice(message_id: int, operator: str) -> Content:
    """What a recalled message says in place of its content."""
    return Content(RECALLED, detail=operator, data=b"%d" % message_id)


class Conversation(Struct, frozen=True, omit_defaults=True, gc=False):
    """A chat as the sender names it: in a private chat, `target` is the other person."""

    target: str
    type: int = PRIVATE
    line: int = 0


class Message(Struct, gc=False):
    sender: str
    conversation: Conversation
    content: Content
    tos: tuple[str, ...] = ()
    device: str = ""
    """The client id it was sent from. Never on the wire."""
    local_id: int = 0
    """The sender's own key for it, which makes a resend harmless. Shown only to the sender."""
    turn: int = 0
    """In a bot's answer, the id of the question."""
    id: int = 0
    sent_at: int = 0
    author: str = ""
    """Who really wrote it, if not the sender. Never on the wire."""
    is_note: bool = False
    """Only staff may see it."""


class Gap(Struct):
    """A chat's messages below the id `before` were left out of a pull."""

    conversation: Conversation
    before: int
