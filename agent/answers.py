"""Who asks the agent, and what they get back."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct, field

from agent.knowledge.graph.steps import Step
from agent.knowledge.search import Hit
from agent.learning.votes import Shown
from agent.models import Usage
from messaging.turns import Round
from protocol.model import Citation

MEMORY_ROUNDS = 3
MAX_QUESTION_LENGTH = 8000

Recall: TypeAlias = Callable[[], Awaitable[Sequence[Round]]]
Path: TypeAlias = Literal[
    "faq", "confident", "checked", "quoted", "choices", "fallback", "general", "declined",
    "small_talk", "blocked", "busy", "failed", "stopped",
]  # fmt: skip
FROM_KNOWLEDGE: tuple[Path, ...] = ("faq", "confident", "checked", "quoted")
ANSWERING: tuple[Path, ...] = (*FROM_KNOWLEDGE, "general")
"""The paths that give the customer an answer."""


class Asker(NamedTuple):
    id: str
    """Whose turn in the queue and whose share of the budget it uses. Empty for the operator."""
    is_guest: bool = False
    address: str = ""


OPERATOR = Asker("")


class Passage(Struct, omit_defaults=True):
    id: str
    title: str
    score: float
    text: str
    via: tuple[Step, ...] = ()
    """The path to one that the walk brought in."""

    @classmethod
    def of(cls, hit: Hit) -> "Passage":
        chunk = hit.chunk
        return cls(chunk.document_id, chunk.title, round(hit.score, 4), chunk.text, hit.via)


class Basis(Struct, frozen=True):
    """What a vote on an answer is about."""

    searched: tuple[str, ...]
    """The earlier questions, then the one answered: for a pick, that which got the choices."""
    shown: tuple[Shown, ...]
    is_pick: bool


class Answer(Struct, omit_defaults=True):
    question: str
    answer: str
    route: Literal["on_topic", "off_topic"]
    sources: list[Passage]
    path: Path
    """How it was answered."""
    citations: list[Citation] = []
    choices: list[str] = []
    """Questions that the customer may have meant. The text lists them too."""
    usage: Usage = field(default_factory=Usage)
    error: str = ""
    """If it failed, the notice that ends `answer`, in English."""
    is_stopped: bool = False
    basis: Basis | None = None
    """None if it was cut short, or drew on no knowledge."""
    unused: list[Passage] = []
    """What search found, if it has no sources. Not masked, so never for a customer."""


class Stop:
    """Ends an answer early, from outside. The answer keeps what was written."""

    def __init__(self) -> None:
        self.is_asked = False
        self._deadline: asyncio.Timeout | None = None

    def ask(self) -> None:
        self.is_asked = True
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    @asynccontextmanager
    async def cutting(self, seconds: float | None = None) -> AsyncIterator[None]:
        """Raises TimeoutError when asked, or after this long."""
        if self.is_asked:
            raise TimeoutError
        try:
            async with asyncio.timeout(seconds) as self._deadline:
                yield
        finally:
            self._deadline = None
