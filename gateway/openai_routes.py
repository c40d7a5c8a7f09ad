"""The agent in the shape of OpenAI's API. The model is the bot."""

import secrets
import time
from contextlib import aclosing, suppress

from aiohttp import web

from agent import phrases
from agent.answers import Answer
from agent.bots import Bot
from agent.learning.votes_http import Caller
from gateway.asking import Asking, admit, is_guest, with_status_of
from gateway.http_auth import authenticate
from gateway.http_json import json_response, openai_error, read_json
from gateway.http_streams import EVENT_STREAM, event, open_stream
from gateway.openai_requests import ChatRequest, conversation_in
from gateway.services import SERVICES
from messaging.turns import Round

routes = web.RouteTableDef()


@routes.get("/v1/models")
async def list_models(request: web.Request) -> web.Response:
    bots = request.app[SERVICES].agent.bots_for(is_guest=is_guest(await authenticate(request)))
    return json_response({"object": "list", "data": list(map(_as_model, bots))})


@routes.get("/v1/models/{id}")
async def show_model(request: web.Request) -> web.Response:
    login = await authenticate(request)
    bot = request.app[SERVICES].agent.bot(request.match_info["id"], is_guest=is_guest(login))
    return json_response(_as_model(bot))


@routes.post("/v1/chat/completions")
async def complete(request: web.Request) -> web.StreamResponse:
    login = await authenticate(request)
    body = await read_json(request, ChatRequest)
    bot = request.app[SERVICES].agent.bot(body.model, is_guest=is_guest(login))
    history, question = conversation_in(body.messages)

    async def recall() -> list[Round]:
        return history

    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": bot.id}
    caller = Caller.of(asker := admit(request, login), body.user)
    async with aclosing(Asking(request, bot, asker, question, recall, caller)) as asking:
        if body.stream:
            wants_usage = bool(body.stream_options and body.stream_options.include_usage)
            return await _stream(request, asking, head, wants_usage)
        answer = await asking.answer()
    if _has_failed(answer):
        return _failure(answer)
    message = {"role": "assistant", "content": answer.answer}
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
    rest = {"choices": [choice], "usage": _usage(answer), "feida": await _more(asking, answer)}
    return json_response({**head, "object": "chat.completion", **rest})


async def _stream(
    request: web.Request, asking: Asking, head: dict[str, object], wants_usage: bool
) -> web.StreamResponse:
    head = {**head, "object": "chat.completion.chunk"}

    def chunk(delta: dict[str, str], finish_reason: str | None = None, **more: object) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return event({**head, "choices": [choice], **more})

    # The headers wait for the first text, so that a failure before it has a status.
    text = await asking.delta()
    if asking.is_over and _has_failed(answer := await asking.answer()):
        return _failure(answer)
    response = await open_stream(request, EVENT_STREAM)
    with suppress(ConnectionError):
        await response.write(chunk({"role": "assistant", "content": text}))
        while text := await asking.delta():
            await response.write(chunk({"content": text}))
        if _has_failed(answer := await asking.answer()):
            await response.write(event(_error(answer)))
            return response
        ending = chunk({}, _finish_reason(answer), feida=await _more(asking, answer))
        if wants_usage:
            ending += event({**head, "choices": [], "usage": _usage(answer)})
        await response.write(ending + b"data: [DONE]\n\n")
    return response


def _as_model(bot: Bot) -> dict[str, object]:
    return {"id": bot.id, "object": "model", "created": 0, "owned_by": "feida"}


def _finish_reason(answer: Answer) -> str:
    if answer.path == "blocked" or answer.error == phrases.DECLINED.en:
        return "content_filter"
    return "length" if answer.error == phrases.TOO_LONG.en else "stop"


def _has_failed(answer: Answer) -> bool:
    """In a way that no finish reason can tell."""
    return bool(answer.error) and _finish_reason(answer) == "stop"


def _error(answer: Answer) -> dict[str, object]:
    return openai_error(answer.error, 502, "overloaded" if answer.path == "busy" else "model_error")


def _failure(answer: Answer) -> web.Response:
    response = with_status_of(answer, json_response(_error(answer)))
    if answer.path != "busy":
        # The model was retried already, and OpenAI's clients would triple the wait and the cost.
        response.headers["X-Should-Retry"] = "false"
    return response


def _usage(answer: Answer) -> dict[str, int]:
    read, written = answer.usage.input_tokens, answer.usage.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


async def _more(asking: Asking, answer: Answer) -> dict[str, object]:
    shown = {name: getattr(answer, name) for name in ("path", "citations", "choices")}
    return shown | {"reference": await asking.reference(answer)}
