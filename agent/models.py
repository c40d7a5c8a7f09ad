"""What the agent needs from a language model, whoever provides it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from agent.knowledge.chunks import Chunk
from agent.phrases import Phrase
from messaging.turns import Round

Thinking: TypeAlias = Literal["off", "adaptive"]
Effort: TypeAlias = Literal["low", "medium", "high"]
Emit: TypeAlias = Callable[[str], None]


@dataclass(frozen=True)
class ModelRole:
    model: str
    thinking: Thinking
    effort: Effort | None


@dataclass(frozen=True)
class ModelSettings:
    api_key: str = field(repr=False)
    base_url: str | None
    classify: ModelRole
    grade: ModelRole
    answer: ModelRole
    stall_seconds: float


@dataclass(frozen=True)
class Prompt:
    system: str
    text: str
    history: Sequence[Round] = ()
    passages: Sequence[Chunk] = ()


class ModelFailure(Exception):
    """The message is for the log, and `notice` for the customer."""

    def __init__(self, notice: Phrase, detail: str) -> None:
        super().__init__(detail)
        self.notice = notice


class Model(Protocol):
    """Both calls raise ModelFailure unless the reply is whole."""

    async def choose(self, role: ModelRole, prompt: Prompt, options: Sequence[str]) -> str | None:
        """The option that the reply names exactly, or None if it names none."""

    async def write(self, role: ModelRole, prompt: Prompt, max_tokens: int, emit: Emit) -> None: ...

    async def close(self) -> None: ...
