"""Claude, through the Messages API."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import anthropic
from anthropic.types import (
    MessageParam,
    OutputConfigParam,
    SearchResultBlockParam,
    TextBlockParam,
    ThinkingConfigParam,
)

from agent import phrases
from agent.models import Emit, Judgement, ModelFailure, Page, Prompt, Usage
from agent.providers.settings import ModelRole, ProviderSettings

MAX_TOKENS = 8192
_VERDICT_TOKENS = 64
# Thinking counts towards `max_tokens`, and without room would leave no visible reply.
_THINKING_ROOM = 4096
# Each model has its own word for "off". The others think regardless.
_THINKING_OFF: dict[str, ThinkingConfigParam] = {
    "claude-haiku-5-5": {"type": "disabled"},
    "claude-sonnet-5-5": {"type": "between_tools"},
}
_UNFINISHED = {
    "max_tokens": phrases.TOO_LONG,
    "model_context_window_exceeded": phrases.TOO_LONG,
    "refusal": phrases.DECLINED,
}
_BUSY_ERRORS = ("rate_limit_error", "overloaded_error")
_VERDICT = re.compile(r"\W*(?:verdict\W+)?(\w+)\W*")


class Claude:
    def __init__(self, settings: ProviderSettings) -> None:
        self._settings = settings
        self._stall_seconds = settings.stall_seconds
        self._client = anthropic.AsyncAnthropic(
            api_key=settings.api_key,
            base_url=settings.base_url,
            timeout=anthropic.Timeout(None, connect=5),  # `_stream` times the rest.
            http_client=anthropic.DefaultAioHttpClient(),
        )
        self._messages = self._client.messages

    async def choose(
        self, job: Judgement, prompt: Prompt, options: Sequence[str], usage: Usage
    ) -> str | None:
        usage.calls += 1
        role = self._settings.classify if job == "classify" else self._settings.grade
        schema: dict[str, object] = {
            "type": "object",
            "properties": {"verdict": {"type": "string", "enum": list(options)}},
            "required": ["verdict"],
            "additionalProperties": False,
        }
        parts: list[str] = []
        output: OutputConfigParam = {"format": {"type": "json_schema", "schema": schema}}
        await self._call(role, prompt, _VERDICT_TOKENS, output, parts.append)
        # The whole reply must be one verdict: "irrelevant" contains "relevant".
        verdict = _VERDICT.fullmatch("".join(parts).lower())
        return verdict[1] if verdict and verdict[1] in options else None

    async def write(
        self, prompt: Prompt, max_tokens: int, page: Page, usage: Usage, model: str = ""
    ) -> None:
        usage.calls += 1
        role = replace(self._settings.answer, model=model or self._settings.answer.model)
        await self._call(role, prompt, max_tokens, {}, page.write)

    async def close(self) -> None:
        await self._client.close()

    async def _call(
        self, role: ModelRole, prompt: Prompt, tokens: int, output: OutputConfigParam, emit: Emit
    ) -> None:
        try:
            stop_reason = await self._stream(role, prompt, tokens, output, emit)
        except (TimeoutError, anthropic.APITimeoutError) as error:
            raise ModelFailure(phrases.STALLED, f"{role.model} stalled") from error
        except anthropic.APIStatusError as error:
            is_busy = error.status_code in (429, 529) or error.type in _BUSY_ERRORS
            notice = phrases.BUSY if is_busy else phrases.MODEL_ERROR
            raise ModelFailure(notice, f"{role.model}: {error.message[:300]}") from error
        except anthropic.APIError as error:
            detail = f"{role.model} at {self._client.base_url.host}: {error}"
            raise ModelFailure(phrases.MODEL_ERROR, detail) from error
        if stop_reason not in ("end_turn", "stop_sequence"):
            notice = _UNFINISHED.get(stop_reason or "", phrases.CUT_OFF)
            raise ModelFailure(notice, f"{role.model} ended with stop reason {stop_reason}")

    async def _stream(
        self, role: ModelRole, prompt: Prompt, tokens: int, output: OutputConfigParam, emit: Emit
    ) -> str | None:
        thinking: ThinkingConfigParam | None = (
            {"type": "adaptive"} if role.thinking == "adaptive" else _THINKING_OFF.get(role.model)
        )
        if thinking is None or thinking["type"] == "adaptive":
            tokens = min(tokens + _THINKING_ROOM, MAX_TOKENS)
        if role.effort:
            output = {**output, "effort": role.effort}
        stop_reason = None
        now = asyncio.get_running_loop().time
        # The SDK's read timeout would start afresh at each retry and each keep-alive ping.
        async with asyncio.timeout(self._stall_seconds) as stall:
            events = await self._messages.create(
                model=role.model,
                max_tokens=tokens,
                system=prompt.system,
                messages=_messages(prompt),
                thinking=thinking or anthropic.omit,
                output_config=output or anthropic.omit,
                stream=True,
            )
            async with events:
                with suppress(anthropic.APIConnectionError):  # It leaves no stop reason.
                    async for event in events:
                        stall.reschedule(now() + self._stall_seconds)
                        if event.type == "content_block_delta" and event.delta.type == "text_delta":
                            emit(event.delta.text)
                        elif event.type == "message_delta":
                            stop_reason = event.delta.stop_reason
        return stop_reason


def _messages(prompt: Prompt) -> list[MessageParam]:
    messages: list[MessageParam] = []
    for question, answer in prompt.history:
        messages += [
            {"role": "user", "content": question},
            {"role": "assistant", "content": answer},
        ]
    blocks: list[SearchResultBlockParam | TextBlockParam] = [
        {
            "type": "search_result",
            "source": chunk.document_id,
            "title": chunk.title or chunk.document_id,
            "content": [{"type": "text", "text": chunk.text}],
        }
        for chunk in prompt.passages
    ]
    content = [*blocks, TextBlockParam(type="text", text=prompt.text)] if blocks else prompt.text
    return [*messages, {"role": "user", "content": content}]
