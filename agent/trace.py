"""How a turn was answered. The field names are also the stored format."""

from msgspec import Struct
from msgspec.json import Decoder

from agent.answers import Passage
from agent.knowledge.chunks import Chunk
from agent.knowledge.graph.steps import Step
from agent.knowledge.keys import wording_digest
from agent.learning.votes import Shown

_MAX_TITLE_LENGTH = 200


class Source(Struct, omit_defaults=True):
    id: str
    score: float
    via: tuple[Step, ...] = ()
    title: str = ""
    words: int = 0
    """A digest of its title and text, which finds it again and tells whether it has changed."""

    @classmethod
    def of(cls, passage: Passage) -> "Source":
        words = digest_of(passage.title, passage.text)
        return cls(passage.id, passage.score, passage.via, passage.title[:_MAX_TITLE_LENGTH], words)


def digest_of(title: str, text: str) -> int:
    return wording_digest(Chunk("", title, text))


class Trace(Struct):
    path: str = ""
    route: str = ""
    sources: list[Source] = []
    calls: int = 0
    first_text_ms: int | None = None
    total_ms: int = 0
    shown: tuple[Shown, ...] = ()
    """What a vote on the answer is about."""
    asked: list[tuple[int, ...]] = []
    """The questions that were searched, oldest first, as ids: a recall must leave no text."""
    mentions: list[str] = []
    """The bot's names, where they were taken out of those."""
    unused: list[Source] = []
    """What search found, if the answer has no sources."""


_decode = Decoder(Trace).decode


def read_trace(stored: str | None) -> Trace:
    return _decode(stored or "{}")
