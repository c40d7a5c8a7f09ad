"""What the clients sent and saw. A million messages take about 100 MB, so texts are digests."""

import re
from array import array
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct, field

BOT = "assistant"
_MARK = re.compile(r"#(\d+)#")


def mark(number: int) -> str:
    """In the text of each send, and of each draft of an answer to it."""
    return f"#{number}#"


def last_mark_in(text: str) -> int:
    """The send's number, or -1."""
    found = _MARK.findall(text)
    return int(found[-1]) if found else -1


def digest(sender: str, chat: str, text: str) -> int:
    return crc32(f"{sender}\n{chat}\n{text}".encode())


class Piece(NamedTuple):
    """A frame of a stream."""

    stream: str
    text: str
    is_last: bool
    lane: str
    """A connection may carry one stream at a time in each."""
    after: int
    """How many messages the connection had been given before it."""
    in_fault: bool = False


class Connection(Struct, gc=False):
    """Every message in every reply to a pull, repeats included."""

    ids: "array[int]" = field(default_factory=lambda: array("q"))
    digests: "array[int]" = field(default_factory=lambda: array("I"))
    crossings: list[int] = []
    """Where each reply starts whose pull was sent before the first was answered."""
    pieces: list[Piece] = []
    has_gaps: bool = False


class DeviceLog(Struct, gc=False):
    user: str
    name: str
    connections: list[Connection] = []


class Sends:
    """Columns, indexed by a send's number. Numbers are given in the order of sending."""

    def __init__(self) -> None:
        self.device = array("I")
        self.digest = array("I")
        self.attempts = array("I")
        self.id = array("q")
        """As acknowledged, or 0."""
        self.acked_before = array("I")
        """The number of the first send that was made after the acknowledgement."""
        self.questions: set[int] = set()

    def __len__(self) -> int:
        return len(self.id)

    def add(self, device: int, text_digest: int) -> None:
        self.device.append(device)
        self.digest.append(text_digest)
        for column in (self.attempts, self.id, self.acked_before):
            column.append(0)

    def acknowledge(self, number: int, message_id: int) -> None:
        self.id[number], self.acked_before[number] = message_id, len(self)


class Episode(Struct):
    """One fault, from its start until every device had caught up."""

    fault: str
    hits: int = 0
    """How often it was seen to take effect. What counts depends on the fault."""
    unacknowledged: int = 0
    streaming: int = 0
    """These two are at the moment that it struck."""
    sends: range = range(0)
    refusals: int = 0
    drops: int = 0
    recovery: float = 0
    """Seconds from the end of an outage, or from the start of what is left unmended."""
    stragglers: str = ""
    """Who was still waiting after a few seconds, and for what."""


class History:
    def __init__(self) -> None:
        self.chats: dict[str, tuple[str, ...]] = {}
        """The people in each, by its key in SQL."""
        self.devices: list[DeviceLog] = []
        self.sends = Sends()
        self.drafts: dict[int, list[str]] = {}
        """For each question, the whole text that each call of the model set out to write."""
        self.episodes: list[Episode] = []
        self.in_fault = False
        self.refusals = 0
        self.drops = 0
        self.skewed_acks = 0
        self.mishaps: list[tuple[str, str]] = []
        """What went wrong in plain sight, as a kind and a detail."""
