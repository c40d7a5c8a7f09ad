"""What every provider does alike: timing, reading events, verdicts, token use and failures.

An SDK sends each request, with its keys, proxies and retries. The events are decoded here, which
takes less CPU than the model object that an SDK builds for each.
"""

import asyncio
import re
import ssl
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import httpx2
import msgspec

from agent import phrases
from agent.models import Judgement, ModelFailure, Page, Prompt, Usage
from agent.providers.faults import Fault, ProviderFailure, ServerError, without_key
from agent.providers.reply import Reply
from agent.providers.settings import ModelRole, ProviderSettings
from storage.telemetry import metrics
from storage.telemetry.redaction import describe

# The agent's queue bounds the calls. The SDKs' 1,000 connections would be a second, hidden queue.
LIMITS = httpx2.Limits(max_connections=65_536)
TIMEOUT = httpx2.Timeout(None, connect=5)  # `_stream` times the rest.
NO_KEY = "none"  # The SDKs insist on a key, and would otherwise take the environment's.

_MAX_TOKENS = 8192
_VERDICT_TOKENS = 64
# Thinking counts towards the limit, and without room would leave no visible reply.
_THINKING_ROOM = 4096
_MAX_EVENT_BYTES = 2**20
# Among many streams each is read less often, or their tokens would delay every new question.
_UNPACED_STREAMS = 16
_PAUSE_PER_STREAM, _MAX_PAUSE = 0.002, 0.2
_WHOLE = ("end_turn", "stop_sequence", "stop", "eos", "eos_token")
_UNFINISHED = {
    "max_tokens": phrases.TOO_LONG,
    "length": phrases.TOO_LONG,
    "model_context_window_exceeded": phrases.TOO_LONG,
    "refusal": phrases.DECLINED,
    "content_filter": phrases.DECLINED,
    "insufficient_system_resource": phrases.BUSY,
}
_NO_STREAM = re.compile(r"text/html|application/json")
_MAX_REPORTED = 300
# The whole reply must be one verdict: "irrelevant" contains "relevant".
_VERDICT = re.compile(r"\W*(?:json\W+)?(?:verdict\W+)?(\w+)\W*")


@dataclass(frozen=True)
class Call:
    role: ModelRole
    prompt: Prompt
    tokens: int
    options: Sequence[str] = ()
    """The verdicts to choose from, if it is for one."""

    def token_limit(self, thinks: bool) -> int:
        return min(self.tokens + _THINKING_ROOM, _MAX_TOKENS) if thinks else self.tokens

    @property
    def schema(self) -> dict[str, object]:
        return {
            "type": "object",
            "properties": {"verdict": {"type": "string", "enum": list(self.options)}},
            "required": ["verdict"],
            "additionalProperties": False,
        }


class _VerdictPage:
    text = ""

    def write(self, text: str) -> None:
        self.text += text

    def cite(self, passage: int, quote: str = "") -> None:
        """A verdict is given no passages."""


class Provider(ABC):
    status_error: ClassVar[type[Any]]
    """The SDK's exception for an HTTP error."""
    sdk_error: ClassVar[type[Exception]]

    def __init__(self, settings: ProviderSettings) -> None:
        self.settings = settings
        self.host = httpx2.URL(settings.base_url).host
        self._streams = 0

    @abstractmethod
    async def send(self, call: Call) -> httpx2.Response:
        """Returns once the reply's headers have come."""

    @abstractmethod
    def read(self, event: bytes, reply: Reply) -> bool:
        """Returns False for an event that only keeps the connection alive."""

    def new_reply(self, call: Call, page: Page) -> Reply:
        return Reply(page)

    async def named(self, role: ModelRole) -> ModelRole:
        return role

    def encode(self, body: Mapping[str, object]) -> bytes:
        """With the operator's extra fields, and without those that are None."""
        fields = {**body, **self.settings.extra_body}.items()
        return msgspec.json.encode({name: value for name, value in fields if value is not None})

    async def choose(
        self, job: Judgement, prompt: Prompt, options: Sequence[str], usage: Usage
    ) -> str | None:
        role = self.settings.classify if job == "classify" else self.settings.grade
        page = _VerdictPage()
        try:
            await self._call(Call(role, prompt, _VERDICT_TOKENS, options), page, usage)
        except ModelFailure as failure:
            if failure.notice is phrases.TOO_LONG:
                return None  # It talked, where a word was asked for.
            raise
        verdict = _VERDICT.fullmatch(page.text.lower())
        return verdict[1] if verdict and verdict[1] in options else None

    async def write(
        self, prompt: Prompt, max_tokens: int, page: Page, usage: Usage, model: str = ""
    ) -> None:
        role = replace(self.settings.answer, model=model) if model else self.settings.answer
        await self._call(Call(role, prompt, max_tokens), page, usage)

    async def _call(self, call: Call, page: Page, usage: Usage) -> None:
        usage.calls += 1
        outcome = "cancelled"
        try:
            await self._complete(call, page, usage)
            outcome = "ok"
        except ProviderFailure as failure:
            outcome = failure.fault
            raise
        finally:
            metrics.model_calls.labels(outcome).inc()

    async def _complete(self, call: Call, page: Page, usage: Usage) -> None:
        try:
            # The SDKs' read timeout would start afresh at each retry and each keep-alive ping.
            async with asyncio.timeout(self._patience(has_text=False)) as stall:
                call = replace(call, role=await self.named(call.role))
                reply = await self._stream(call, page, usage, stall)
        except TimeoutError as error:
            raise self._failure(phrases.STALLED, call, "it stalled", "timeout") from error
        except (ServerError, self.sdk_error, msgspec.DecodeError, UnicodeError) as error:
            raise self._failure_from(error, call) from error
        reply.finish(is_whole=reply.ending in _WHOLE)
        if reply.ending not in _WHOLE:
            notice = _UNFINISHED.get(reply.ending or "", phrases.CUT_OFF)
            raise self._failure(notice, call, f"its reason to stop was {reply.ending}")
        if not reply.has_text and not call.options:
            raise self._failure(phrases.MODEL_ERROR, call, "it wrote nothing")

    async def _stream(self, call: Call, page: Page, usage: Usage, stall: asyncio.Timeout) -> Reply:
        reply, is_charged = self.new_reply(call, page), True
        self._streams += 1
        try:
            try:
                response = await self.send(call)
            except self.sdk_error:
                is_charged = False  # No model saw it.
                raise
            try:
                if _NO_STREAM.search(kind := response.headers.get("Content-Type", "")):
                    why = f"{kind} in place of a stream. Is the base URL right?"
                    raise ServerError(why, fault="address")
                with suppress(httpx2.RequestError, self.sdk_error):  # It leaves no reason to stop.
                    await self._read_events(response, call, reply, stall)
            finally:
                await response.aclose()
        finally:
            self._streams -= 1
            if is_charged:
                reply.charge(usage, call.prompt)
        return reply

    async def _read_events(
        self, response: httpx2.Response, call: Call, reply: Reply, stall: asyncio.Timeout
    ) -> None:
        now, rest = asyncio.get_running_loop().time, b""
        async for received in response.aiter_bytes():
            *lines, rest = (rest + received).split(b"\n")
            if len(rest) > _MAX_EVENT_BYTES:
                raise ServerError("an event of over 1 MiB", fault="other")
            is_alive, is_crowded = False, self._streams > _UNPACED_STREAMS
            # A general answer may have to be cut at any token, so its tokens go on singly.
            is_merged = is_crowded and bool(call.prompt.passages)
            try:
                for line in lines:
                    if line.startswith(b"data:") and (event := line[5:].strip()):
                        is_alive |= self.read(event, reply)
                        if not is_merged:
                            reply.pass_on()
            finally:
                reply.pass_on()
            if is_alive:
                stall.reschedule(now() + self._patience(reply.has_text))
            if is_crowded and reply.has_text and not (call.options or reply.ending):
                await asyncio.sleep(min(self._streams * _PAUSE_PER_STREAM, _MAX_PAUSE))

    def _patience(self, has_text: bool) -> float:
        limit = self.settings.stall_seconds
        return limit if has_text else min(limit, self.settings.opening_seconds)

    def _failure_from(self, error: Exception, call: Call) -> ModelFailure:
        if isinstance(error, self.status_error):
            error = ServerError(error.body, error.status_code)
        fault: Fault = "unreachable" if isinstance(error, self.sdk_error) else "address"
        said = None
        if isinstance(error, ServerError):
            fault, said = error.fault, error.said
        # Not by the SDK's class: one of them calls a refused connection a timeout.
        while error.__cause__ and isinstance(error.__cause__, Exception):
            error = error.__cause__
            if isinstance(error, TimeoutError):
                return self._failure(phrases.STALLED, call, "connecting timed out", "unreachable")
            if isinstance(error, ssl.SSLError):
                fault = "certificate"
        notice = phrases.BUSY if fault == "busy" else phrases.MODEL_ERROR
        return self._failure(notice, call, describe(error), fault, said or str(error))

    def _failure(
        self,
        notice: phrases.Phrase,
        call: Call,
        why: str,
        fault: Fault = "other",
        said: str | None = None,
    ) -> ModelFailure:
        why, said = (
            without_key(text, self.settings.api_key)[:_MAX_REPORTED] for text in (why, said or why)
        )
        detail = f"{call.role.model or 'the model'} at {self.host}: {why}"
        return ProviderFailure(notice, detail, fault, said)
