"""How a turn was answered. The field names are also the stored format."""

from msgspec import Struct
from msgspec.json import Decoder

from agent.knowledge.graph.steps import Step
from agent.learning.votes import Shown


class Source(Struct, omit_defaults=True):
    id: str
    score: float
    via: tuple[Step, ...] = ()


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


_decode = Decoder(Trace).decode


def read_trace(stored: str | None) -> Trace:
    return _decode(stored or "{}")
