"""The agent over HTTP: answers, whole or streamed, and search."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated, TypeAlias

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from agent.answers import MAX_QUESTION_LENGTH, OPERATOR, Answer, Asker
from agent.api_memory import ApiMemory
from agent.bots import ASSISTANT
from agent.knowledge.query import Said, questions_in
from agent.models import Emit
from gateway.http_auth import authenticate, require_operator
from gateway.http_json import json_response, read_json
from gateway.services import SERVICES
from messaging.turns import Round
from messaging.users import Role
from protocol.errors import Refused, Status

routes = web.RouteTableDef()

_Question: TypeAlias = Annotated[str, Meta(max_length=MAX_QUESTION_LENGTH)]
_EVENT_STREAM = "text/event-stream"
_CALLER_CHECK_SECONDS = 0.5


class _AskRequest(Struct):
    question: _Question
    userid: str | int | None = None
    bot: str | None = None


class _SearchRequest(Struct):
    query: _Question
    bot: str | None = None
    history: list[Said] | None = None
    k: Annotated[int, Meta(ge=1, le=100)] = 10


@routes.post("/ask")
async def ask(request: web.Request) -> web.Response:
    answer_it = await _accept_question(request)
    answer = await answer_it(lambda _: None)
    return json_response(answer, 502 if answer.error else 200)


@routes.post("/stream")
async def stream(request: web.Request) -> web.StreamResponse:
    answer_it = await _accept_question(request)
    as_events = _EVENT_STREAM in request.headers.get("Accept", "")
    response = web.StreamResponse(headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"})
    response.content_type = _EVENT_STREAM if as_events else "text/plain"
    response.charset = "utf-8"
    await response.prepare(request)
    deltas: asyncio.Queue[str | None] = asyncio.Queue()  # Bounded by the length of an answer.
    answering = asyncio.ensure_future(answer_it(deltas.put_nowait))
    answering.add_done_callback(lambda _: deltas.put_nowait(None))
    with suppress(ConnectionError):
        while (delta := await deltas.get()) is not None:
            await response.write(_event("delta", {"text": delta}) if as_events else delta.encode())
        if as_events:
            await response.write(_event("done", await answering))
    return response


@routes.post("/api/search")
async def search(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    if login := await authenticate(request):
        services.dispatch.allowances.ask(login, services.addresses.caller(request))
    body = await read_json(request, _SearchRequest)
    bot = services.agent.bot(body.bot or ASSISTANT.id)
    asked = questions_in(body.history)
    return json_response(await services.agent.search(bot, body.query, asked, body.k))


@routes.get("/api/status")
async def status(request: web.Request) -> web.Response:
    await require_operator(request)
    libraries = request.app[SERVICES].agent.libraries
    return json_response({"search": {bot: library.status for bot, library in libraries.items()}})


async def _accept_question(request: web.Request) -> Callable[[Emit], Awaitable[Answer]]:
    """Check the request, and return what answers it."""
    services = request.app[SERVICES]
    login = await authenticate(request)
    body = await read_json(request, _AskRequest)
    bot = services.agent.bot(body.bot or ASSISTANT.id)
    if not body.question.strip():
        raise Refused(Status.INVALID_PARAMETER, "The question is empty.")
    if login:
        services.dispatch.allowances.ask(login, services.addresses.caller(request))
    # A login's memories are its own, whatever `userid` it names.
    owner = login.user_id if login else ""
    caller = None if body.userid in (None, "") else f"{owner} {body.userid}"
    asker = Asker(login.user_id, login.role is Role.GUEST) if login else OPERATOR
    memory = ApiMemory(services.database, bot.id, caller)

    async def answer_it(emit: Emit) -> Answer:
        answering = asyncio.create_task(
            services.agent.answer(bot, asker, body.question, memory.recall, emit)
        )
        try:
            # aiohttp tells of a caller who left only on a write, and the model costs money.
            while request.transport is not None and not answering.done():
                await asyncio.wait([answering], timeout=_CALLER_CHECK_SECONDS)
        finally:
            answering.cancel()
        answer = await answering
        if not answer.error:
            await memory.remember(Round(answer.question, answer.answer))
        return answer

    return answer_it


def _event(name: str, data: object) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name.encode(), msgspec.json.encode(data))
