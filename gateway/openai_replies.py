"""Replies in the shapes of OpenAI's API."""

from typing import Literal, TypeAlias

from msgspec import UNSET, Struct, UnsetType

from agent.answers import Path
from protocol.model import Citation

FinishReason: TypeAlias = Literal["stop", "length", "content_filter"]


class OpenAiModel(Struct, tag_field="object", tag="model"):
    id: str
    created: int = 0
    owned_by: str = "feida"


class OpenAiModels(Struct, tag_field="object", tag="list"):
    data: list[OpenAiModel]


class ChatText(Struct):
    role: Literal["assistant"] | UnsetType = UNSET
    content: str | UnsetType = UNSET


class ChatChoice(Struct):
    message: ChatText
    finish_reason: FinishReason
    index: int = 0


class ChatChunkChoice(Struct):
    delta: ChatText
    finish_reason: FinishReason | None = None
    index: int = 0


class ChatUsage(Struct):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class ChatExtras(Struct):
    """What Feida adds to OpenAI's reply."""

    path: Path
    citations: list[Citation]
    choices: list[str]
    reference: str


class ChatCompletion(Struct, tag_field="object", tag="chat.completion"):
    id: str
    created: int
    model: str
    choices: list[ChatChoice]
    usage: ChatUsage
    feida: ChatExtras


class ChatChunk(Struct, tag_field="object", tag="chat.completion.chunk"):
    id: str
    created: int
    model: str
    choices: list[ChatChunkChoice]
    usage: ChatUsage | UnsetType = UNSET
    feida: ChatExtras | UnsetType = UNSET
