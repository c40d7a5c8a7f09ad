"""Claude, through the Messages API."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import anthropic
import httpx2
import msgspec
from anthropic.types import (
    MessageParam,
    OutputConfigParam,
    SearchResultBlockParam,
    TextBlockParam,
    ThinkingConfigParam,
)
from msgspec import Struct

from agent.knowledge.sentences import split_pieces
from agent.models import Prompt
from agent.providers.faults import ServerError
from agent.providers.provider import LIMITS, NO_KEY, TIMEOUT, Call, Provider
from agent.providers.reply import Reply
from agent.providers.settings import ProviderSettings

# Each model has its own word for "off". The others think regardless.
_THINKING_OFF: dict[str, ThinkingConfigParam] = {
    "claude-haiku-5-5": {"type": "disabled"},
    "claude-sonnet-5-5": {"type": "between_tools"},
}
_CITE = "\nCite the search results that you use."


class _Citation(Struct):
    search_result_index: int | None = None
    cited_text: str = ""


class _Delta(Struct):
    text: str = ""
    thinking: str = ""
    citation: _Citation | None = None
    stop_reason: str | None = None


class _Usage(Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None

    @property
    def all_input(self) -> int:
        cached = (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)
        return (self.input_tokens or 0) + cached


class _Event(Struct):
    type: str = ""
    delta: _Delta | None = None
    message: "_Event | None" = None
    usage: _Usage | None = None
    error: object = None


_decode = msgspec.json.Decoder(_Event).decode


class Claude(Provider):
    status_error = anthropic.APIStatusError
    sdk_error = anthropic.APIError

    def __init__(self, settings: ProviderSettings) -> None:
        super().__init__(settings)
        self._client = anthropic.AsyncAnthropic(
            api_key=settings.api_key or NO_KEY,
            base_url=settings.base_url,
            timeout=TIMEOUT,
            max_retries=settings.retries,
            http_client=anthropic.DefaultAioHttpClient(limits=LIMITS),
        )

    async def send(self, call: Call) -> httpx2.Response:
        role, prompt = call.role, call.prompt
        thinking: ThinkingConfigParam | None = (
            {"type": "adaptive"} if role.thinking == "adaptive" else _THINKING_OFF.get(role.model)
        )
        output: OutputConfigParam = {"effort": role.effort} if role.effort else {}
        if call.options:
            output["format"] = {"type": "json_schema", "schema": call.schema}
        body = {
            "model": role.model,
            "max_tokens": call.token_limit(thinking is None or thinking["type"] == "adaptive"),
            "system": prompt.system + (_CITE if prompt.passages else ""),
            "messages": _messages(prompt),
            "thinking": thinking,
            "output_config": output or None,
            "stream": True,
        }
        return await self._client.post(
            "/v1/messages", cast_to=httpx2.Response, content=self.encode(body), stream=True
        )

    def read(self, event: bytes, reply: Reply) -> bool:
        said = _decode(event)
        if said.error:
            raise ServerError(said.error)
        if delta := said.delta:
            if delta.text:
                reply.add_text(delta.text)
            elif delta.thinking:
                reply.add_reasoning(delta.thinking)
            elif delta.citation and delta.citation.search_result_index is not None:
                reply.cite(delta.citation.search_result_index, delta.citation.cited_text.strip())
            reply.ending = delta.stop_reason or reply.ending
        if usage := (said.message or said).usage:
            # The counts are running totals, and the later event may leave out those of input.
            reply.input_tokens = max(reply.input_tokens, usage.all_input)
            if said.type == "message_delta":
                reply.output_tokens = usage.output_tokens or 0
        return said.type != "ping"

    async def close(self) -> None:
        await self._client.close()


def _messages(prompt: Prompt) -> list[MessageParam]:
    messages: list[MessageParam] = []
    for question, answer in prompt.history:
        if answer.strip():  # The API rejects a blank message.
            messages += [
                {"role": "user", "content": question},
                {"role": "assistant", "content": answer},
            ]
    blocks: list[SearchResultBlockParam | TextBlockParam] = [
        {
            "type": "search_result",
            "source": chunk.document_id,
            "title": chunk.title or chunk.document_id,
            "content": [{"type": "text", "text": text} for text in _citable(chunk.text)],
            "citations": {"enabled": True},
        }
        for chunk in prompt.passages
    ]
    content = [*blocks, TextBlockParam(type="text", text=prompt.text)] if blocks else prompt.text
    return [*messages, {"role": "user", "content": content}]


@lru_cache(1000)  # Or a quarter of a call's CPU goes here.
def _citable(passage: str) -> Sequence[str]:
    """Claude cites whole blocks, so each sentence and each table row gets its own."""
    blocks: list[str] = []
    for text in _sentences(passage):
        if text.strip():
            blocks.append(text)
        elif blocks:
            blocks[-1] += text
    return blocks or ["(empty)"]


def _sentences(text: str) -> Iterator[str]:
    head = ""
    for piece in split_pieces(text):
        if piece.head != head:
            yield (head := piece.head)
        yield piece.text
