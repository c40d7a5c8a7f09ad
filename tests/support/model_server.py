"""A scripted Messages API, for the real SDK to talk to. It rejects what the real one rejects."""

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


@dataclass(frozen=True)
class End:
    """End the reply with this stop reason, in place of `end_turn`."""

    stop_reason: str


@dataclass(frozen=True)
class HttpError:
    """As the first step: refuse the request."""

    status: int
    kind: str = "api_error"


@dataclass(frozen=True)
class ErrorEvent:
    kind: str = "overloaded_error"


@dataclass(frozen=True)
class Hangup:
    """Stop with no closing events: by ending the response properly, or by dropping the socket."""

    cleanly: bool = False


class Pause(threading.Event):
    """Hold the reply, sending only keep-alive pings, until the test calls `set`."""


# A string is a text delta, and a float is a wait in seconds.
Step = str | float | End | HttpError | ErrorEvent | Hangup | Pause


@dataclass
class Call:
    body: dict[str, Any]
    was_abandoned: bool = False

    @property
    def kind(self) -> str:
        """The node that made it: classify, grade, generate or reject."""
        if schema := self.body.get("output_config", {}).get("format"):
            return "grade" if "irrelevant" in json.dumps(schema) else "classify"
        return "reject" if isinstance(self.body["messages"][-1]["content"], str) else "generate"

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
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self.reset()

    def reset(self) -> None:
        self.calls: list[Call] = []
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
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        call = Call(await request.json())
        self.calls.append(call)
        if request.headers.get("Authorization") != f"Bearer {self.settings['ANTHROPIC_API_KEY']}":
            return _refusal(HttpError(401, "authentication_error"))
        if not _is_valid(call.body):
            return _refusal(HttpError(400, "invalid_request_error"))
        script = self.script[call.kind]
        steps = script(call) if callable(script) else script
        if steps and isinstance(steps[0], HttpError):
            return _refusal(steps[0])
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        try:
            await _play(request, response, call.body, steps)
        except (asyncio.CancelledError, ConnectionError):
            call.was_abandoned = True
        return response


def _thinks(body: dict[str, Any]) -> bool:
    return bool(body.get("thinking", {"type": "adaptive"})["type"] == "adaptive")


def _is_valid(body: dict[str, Any]) -> bool:
    texts = [m["content"] for m in body["messages"] if isinstance(m["content"], str)]
    return (
        not any(field in body for field in _REJECTED_FIELDS)
        and (_thinks(body) or body["thinking"]["type"] == _THINKING_OFF.get(body["model"]))
        and body["messages"][-1]["role"] == "user"
        and all(text.strip() for text in texts)
    )


def _refusal(error: HttpError) -> web.Response:
    body = {"type": "error", "error": {"type": error.kind, "message": "scripted"}}
    return web.json_response(body, status=error.status, headers={"retry-after-ms": "1"})


async def _play(
    request: web.Request, response: web.StreamResponse, body: dict[str, Any], steps: Sequence[Step]
) -> None:
    async def send(kind: str, **fields: object) -> None:
        data = json.dumps({"type": kind, **fields})
        await response.write(f"event: {kind}\ndata: {data}\n\n".encode())

    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
    await send("message_start", message={**message, "model": body["model"], "usage": usage})
    index, stop_reason = 0, "end_turn"
    if _thinks(body):
        await send(
            "content_block_start", index=0, content_block={"type": "thinking", "thinking": ""}
        )
        thought = {"type": "thinking_delta", "thinking": "Private reasoning: relevant, on_topic."}
        await send("content_block_delta", index=0, delta=thought)
        await send("content_block_stop", index=0)
        index = 1
        if body["max_tokens"] <= _THINKING_TOKENS:
            steps = [End("max_tokens")]
    await send("content_block_start", index=index, content_block={"type": "text", "text": ""})
    for step in steps:
        match step:
            case str():
                await send(
                    "content_block_delta", index=index, delta={"type": "text_delta", "text": step}
                )
            case float():
                await asyncio.sleep(step)
            case Pause():
                while not step.is_set():
                    await send("ping")
                    await asyncio.sleep(0.02)
            case End():
                stop_reason = step.stop_reason
            case ErrorEvent():
                await send("error", error={"type": step.kind, "message": "scripted"})
                return
            case Hangup():
                if not step.cleanly and request.transport:
                    request.transport.close()
                return
    await send("content_block_stop", index=index)
    await send("message_delta", delta={"stop_reason": stop_reason}, usage=usage)
    await send("message_stop")
