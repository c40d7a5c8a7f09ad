"""A scripted Messages API and Chat Completions API, for the real SDKs to talk to.

It rejects what the real ones reject.
"""

import asyncio
import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from tests.support.server import free_port

_REJECTED_FIELDS = ("temperature", "top_p", "top_k")
_THINKING_OFF = {"claude-haiku-5-5": "disabled", "claude-sonnet-5-5": "between_tools"}
_THINKING_TOKENS = 700
_FINISH_REASONS = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}


@dataclass(frozen=True)
class End:
    """End the reply with this stop reason, in place of `end_turn`."""

    stop_reason: str


@dataclass(frozen=True)
class HttpError:
    """As the first step: refuse the request."""

    status: int
    kind: str = "api_error"
    message: str = "scripted"


@dataclass(frozen=True)
class ErrorEvent:
    kind: str = "overloaded_error"


@dataclass(frozen=True)
class Hangup:
    """Stop with no closing events: by ending the response properly, or by dropping the socket."""

    cleanly: bool = False


class Pause(threading.Event):
    """Hold the reply, sending only keep-alive pings, until the test calls `set`."""


@dataclass(frozen=True)
class Cite:
    """Cite a passage, from 0: as [n], or for Claude natively, quoting its first sentence."""

    passage: int
    quote: str = ""


@dataclass(frozen=True)
class Thought:
    """Reasoning, in the field that is meant for it."""

    text: str = "Private reasoning."


@dataclass(frozen=True)
class Used:
    """Report this use at the end, in place of 10 and 1. `cached` is a part of `input_tokens`."""

    input_tokens: int = 10
    output_tokens: int = 1
    cached: int = 0


@dataclass(frozen=True)
class Raw:
    """Send these bytes as they are."""

    data: bytes


# A string is a text delta, and a float is a wait in seconds.
Step = str | float | End | HttpError | ErrorEvent | Hangup | Pause | Cite | Thought | Used | Raw


@dataclass
class Call:
    body: dict[str, Any]
    is_claude: bool = True
    key: str = ""
    was_abandoned: bool = False

    @property
    def kind(self) -> str:
        """The node that made it: classify, grade, generate or reject."""
        if self.is_claude:
            options = json.dumps(self.body.get("output_config", {}).get("format", ""))
        else:
            options = self.system.splitlines()[-1]
        if "verdict" in options:
            return "grade" if "irrelevant" in options else "classify"
        return "generate" if self.passages else "reject"

    @property
    def system(self) -> str:
        return str(self.body["system"] if self.is_claude else self.body["messages"][0]["content"])

    @property
    def passages(self) -> list[str]:
        """The texts of those that a generate call was given."""
        content = self.body["messages"][-1]["content"]
        if not isinstance(content, str):
            return ["".join(part["text"] for part in b["content"]) for b in content[:-1]]
        if self.is_claude or not content.startswith('{"search_results"'):
            return []
        return [each["text"] for each in json.loads(content.split("\n")[0])["search_results"]]

    @property
    def data(self) -> Any:
        """What a classify or grade call was given."""
        return json.loads(self.body["messages"][-1]["content"])


def verdict(word: str) -> list[Step]:
    return [json.dumps({"verdict": word})]


class ModelServer:
    """Set `script[kind]` to a list of steps, or to a function from the call to one."""

    def __init__(self) -> None:
        self.port = free_port()
        self.settings = {
            "ANTHROPIC_API_KEY": "test-model-key",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.port}",
        }
        self.openai_settings = {
            "OPENAI_API_KEY": "test-model-key",
            "OPENAI_BASE_URL": f"http://127.0.0.1:{self.port}/v1",
        }
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self.reset()

    def reset(self) -> None:
        self.calls: list[Call] = []
        self.keys = ["test-model-key"]
        self.listed_models = ["scripted"]
        self.script: dict[str, Sequence[Step] | Callable[[Call], Sequence[Step]]] = {
            "classify": verdict("on_topic"),
            "grade": verdict("relevant"),
            "generate": ["A grounded ", "answer."],
            "reject": ["A general ", "answer."],
        }

    def calls_of(self, kind: str) -> list[Call]:
        return [call for call in self.calls if call.kind == kind]

    def start(self) -> "ModelServer":
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def stop(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _listen(self) -> None:
        app = web.Application()
        app.router.add_post("/v1/messages", self._answer)
        app.router.add_post("/v1/chat/completions", self._answer)
        app.router.add_get("/v1/models", self._list_models)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()

    async def _list_models(self, _request: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": name} for name in self.listed_models]})

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        call = Call(await request.json(), request.path == "/v1/messages", key)
        self.calls.append(call)
        if key not in self.keys:
            return _refusal(HttpError(401, "authentication_error"))
        if call.is_claude and not _is_valid(call.body):
            return _refusal(HttpError(400, "invalid_request_error"))
        script = self.script[call.kind]
        steps = script(call) if callable(script) else script
        if steps and isinstance(steps[0], HttpError):
            return _refusal(steps[0])
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        try:
            speaker = (_Messages if call.is_claude else _ChatCompletions)(response, call.body)
            await _play(request, speaker, steps)
        except (asyncio.CancelledError, ConnectionError):
            call.was_abandoned = True
        return response


def _thinks(body: dict[str, Any]) -> bool:
    return bool(body.get("thinking", {"type": "adaptive"})["type"] == "adaptive")


def _is_valid(body: dict[str, Any]) -> bool:
    texts = [m["content"] for m in body["messages"] if isinstance(m["content"], str)]
    if not isinstance(last := body["messages"][-1]["content"], str):
        texts += [part["text"] for block in last for part in block.get("content", [block])]
    return (
        not any(field in body for field in _REJECTED_FIELDS)
        and (_thinks(body) or body["thinking"]["type"] == _THINKING_OFF.get(body["model"]))
        and body["messages"][-1]["role"] == "user"
        and all(text.strip() for text in texts)
    )


def _refusal(error: HttpError) -> web.Response:
    body = {"type": "error", "error": {"type": error.kind, "message": error.message}}
    return web.json_response(body, status=error.status, headers={"retry-after-ms": "1"})


class _Messages:
    def __init__(self, response: web.StreamResponse, body: dict[str, Any]) -> None:
        self.response, self.body = response, body
        self._index = 0

    async def begin(self) -> bool:
        """Whether any room is left for the script."""
        usage = {"input_tokens": 10, "output_tokens": 1}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        await self._send(
            "message_start", message={**message, "model": self.body["model"], "usage": usage}
        )
        if thinks := _thinks(self.body):
            block = {"type": "thinking", "thinking": ""}
            await self._send("content_block_start", index=0, content_block=block)
            await self.think("Private reasoning: relevant, on_topic.")
            await self._send("content_block_stop", index=0)
            self._index = 1
        block = {"type": "text", "text": ""}
        await self._send("content_block_start", index=self._index, content_block=block)
        return not thinks or self.body["max_tokens"] > _THINKING_TOKENS

    async def say(self, text: str) -> None:
        await self._delta(type="text_delta", text=text)

    async def think(self, text: str) -> None:
        await self._delta(type="thinking_delta", thinking=text)

    async def cite(self, cited: Cite) -> None:
        results = self.body["messages"][-1]["content"][:-1]
        result = results[min(cited.passage, len(results) - 1)]
        if result.get("citations") == {"enabled": True}:
            citation = {
                "type": "search_result_location",
                "search_result_index": cited.passage,
                "cited_text": cited.quote or result["content"][0]["text"],
                "source": result["source"],
                "start_block_index": 0,
                "end_block_index": 1,
            }
            await self._delta(type="citations_delta", citation=citation)

    async def ping(self) -> None:
        await self._send("ping")

    async def fail(self, kind: str) -> None:
        await self._send("error", error={"type": kind, "message": "scripted"})

    async def end(self, stop_reason: str, used: Used) -> None:
        usage = {
            "input_tokens": used.input_tokens - used.cached,
            "cache_read_input_tokens": used.cached,
            "cache_creation_input_tokens": None,
            "output_tokens": used.output_tokens,
        }
        await self._send("content_block_stop", index=self._index)
        await self._send("message_delta", delta={"stop_reason": stop_reason}, usage=usage)
        await self._send("message_stop")

    async def _delta(self, **delta: object) -> None:
        await self._send("content_block_delta", index=self._index, delta=delta)

    async def _send(self, kind: str, **fields: object) -> None:
        data = json.dumps({"type": kind, **fields})
        await self.response.write(f"event: {kind}\ndata: {data}\n\n".encode())


class _ChatCompletions:
    def __init__(self, response: web.StreamResponse, body: dict[str, Any]) -> None:
        self.response, self.body = response, body

    async def begin(self) -> bool:
        await self._chunk([])  # As Azure begins.
        await self._delta({"role": "assistant", "content": None})
        return True

    async def say(self, text: str) -> None:
        await self._delta({"content": text})

    async def think(self, text: str) -> None:
        await self._delta({"content": None, "reasoning_content": text})

    async def cite(self, cited: Cite) -> None:
        await self.say(f"[{cited.passage + 1}]")

    async def ping(self) -> None:
        await self.response.write(b": keep-alive\n\n")

    async def fail(self, kind: str) -> None:
        await self._send(json.dumps({"error": {"type": kind, "message": "scripted"}}))

    async def end(self, stop_reason: str, used: Used) -> None:
        await self._delta({}, _FINISH_REASONS.get(stop_reason, stop_reason))
        if self.body.get("stream_options", {}).get("include_usage"):
            usage = {
                "prompt_tokens": used.input_tokens,
                "prompt_tokens_details": {"cached_tokens": used.cached},
                "completion_tokens": used.output_tokens,
            }
            await self._chunk([], usage)
        await self._send("[DONE]")

    async def _delta(self, delta: object, finish_reason: str | None = None) -> None:
        await self._chunk([{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    async def _chunk(self, choices: list[object], usage: object = None) -> None:
        head = {"id": "c1", "object": "chat.completion.chunk", "model": self.body["model"]}
        await self._send(json.dumps({**head, "created": 1, "choices": choices, "usage": usage}))

    async def _send(self, data: str) -> None:
        await self.response.write(f"data: {data}\n\n".encode())


async def _play(
    request: web.Request, speaker: _Messages | _ChatCompletions, steps: Sequence[Step]
) -> None:
    stop_reason, used = "end_turn", Used()
    for step in steps if await speaker.begin() else [End("max_tokens")]:
        match step:
            case str():
                await speaker.say(step)
            case float():
                await asyncio.sleep(step)
            case Thought():
                await speaker.think(step.text)
            case Cite():
                await speaker.cite(step)
            case Raw():
                await speaker.response.write(step.data)
            case Pause():
                while not step.is_set():
                    await speaker.ping()
                    await asyncio.sleep(0.02)
            case End():
                stop_reason = step.stop_reason
            case Used():
                used = step
            case ErrorEvent():
                await speaker.fail(step.kind)
                return
            case Hangup():
                if not step.cleanly and request.transport:
                    request.transport.close()
                return
    await speaker.end(stop_reason, used)
