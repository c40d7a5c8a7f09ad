"""What the agent needs from language models, whoever provides them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

from msgspec import Struct

from agent.knowledge.chunks import Chunk
from agent.phrases import Phrase
from messaging.turns import Round
from storage.errors import PlainError

Judgement: TypeAlias = Literal["classify", "grade"]
Emit: TypeAlias = Callable[[str], None]

# About right for Chinese, and a third too many tokens for English: the safe side for a budget.
_BYTES_PER_TOKEN = 3


def tokens_in(size: int) -> int:
    """An estimate, from a size in bytes."""
    return -(-size // _BYTES_PER_TOKEN)


@dataclass(frozen=True)
class Prompt:
    system: str
    text: str
    history: Sequence[Round] = ()
    passages: Sequence[Chunk] = ()

    @property
    def tokens(self) -> int:
        """An estimate."""
        texts = [self.system, self.text, *(text for past in self.history for text in past)]
        texts += [chunk.title + chunk.text for chunk in self.passages]
        return tokens_in(len("".join(texts).encode()))


class Usage(Struct):
    """A running total. A call adds to it however it ends, cancelled included."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Page(Protocol):
    """Where a model's answer goes."""

    def write(self, text: str) -> None: ...

    def cite(self, passage: int, quote: str = "") -> None:
        """`passage` is a place in the prompt's passages, from 0. A model may name any number."""


class ModelFailure(PlainError):
    """The message is for the log, and `notice` for the customer."""

    def __init__(self, notice: Phrase, detail: str) -> None:
        super().__init__(detail)
        self.notice = notice


class Models(Protocol):
    """Both calls raise ModelFailure unless the reply is whole. Cancelling closes the connection."""

    async def choose(
        self, job: Judgement, prompt: Prompt, options: Sequence[str], usage: Usage
    ) -> str | None:
        """The option that the reply names exactly, or None if it names none."""

    async def write(
        self, prompt: Prompt, max_tokens: int, page: Page, usage: Usage, model: str = ""
    ) -> None:
        """`model` is a bot's own choice, in place of the one set for answers."""

    async def close(self) -> None: ...
