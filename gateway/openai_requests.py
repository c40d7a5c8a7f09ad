"""A Chat Completions request, and the question and history that it holds."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal

from msgspec import Struct

from agent.answers import MAX_QUESTION_LENGTH, MEMORY_ROUNDS
from agent.learning.votes_http import UserId
from messaging.turns import Round
from protocol.errors import Refused, Status


class ChatPart(Struct):
    type: str
    text: str = ""


class ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ChatPart] | None = None

    @property
    def parts(self) -> list[ChatPart]:
        return (
            [ChatPart("text", self.content)]
            if isinstance(self.content, str)
            else self.content or []
        )


class ChatStreamOptions(Struct):
    include_usage: bool | None = None


class ChatRequest(Struct):
    """Other fields are ignored: the bot's settings decide."""

    model: str
    messages: list[ChatMessage]
    stream: bool | None = None
    stream_options: ChatStreamOptions | None = None
    n: Literal[1] | None = None
    user: UserId = None


def conversation_in(messages: Sequence[ChatMessage]) -> tuple[list[Round], str]:
    """System messages are left out, so that a caller cannot rewrite the bot's rules."""
    spoken = (message for message in messages if message.role in ("user", "assistant"))
    turns = [
        (role, [part for message in run for part in message.parts])
        for role, run in groupby(spoken, lambda message: message.role)
    ]
    if not turns or turns[-1][0] != "user":
        raise Refused(Status.INVALID_PARAMETER, "The messages must end with one from the user.")
    if any(part.type != "text" for part in turns[-1][1]):
        raise Refused(Status.INVALID_PARAMETER, "The bot reads text only.")
    *earlier, question = (
        "\n".join(part.text for part in parts if part.text)
        for _, parts in turns[-2 * MEMORY_ROUNDS - 1 :]
    )
    if not question.strip() or len(question) > MAX_QUESTION_LENGTH:
        limit = f"1 to {MAX_QUESTION_LENGTH} characters"
        raise Refused(Status.INVALID_PARAMETER, f"The question must have {limit}.")
    # An odd one out is a greeting, which came before any question.
    texts = [text[:MAX_QUESTION_LENGTH] for text in earlier[len(earlier) % 2 :]]
    return list(map(Round, texts[::2], texts[1::2])), question
