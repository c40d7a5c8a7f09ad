"""The agent over HTTP: answers, whole or streamed, and search."""

from contextlib import aclosing, suppress
from typing import Annotated, TypeAlias

from aiohttp import web
from msgspec import Meta, Struct

from agent.answers import MAX_QUESTION_LENGTH, Answer, Asker
from agent.api_memory import ApiMemory
from agent.bots import ASSISTANT
from agent.knowledge.query import Said, questions_in
from agent.learning.votes_http import KEYLESS, Caller, UserId
from gateway.asking import Asking, admit, is_guest, is_keyless, with_status_of
from gateway.http_auth import authenticate, require_operator
from gateway.http_json import json_response, read_json
from gateway.http_streams import EVENT_STREAM, event, open_stream
from gateway.services import SERVICES
from messaging.turns import Round
from protocol.errors import Refused, Status

routes = web.RouteTableDef()

_Question: TypeAlias = Annotated[str, Meta(max_length=MAX_QUESTION_LENGTH)]


class _AskRequest(Struct):
    question: _Question
    userid: UserId = None
    bot: str | None = None


class _SearchRequest(Struct):
    query: _Question
    bot: str | None = None
    history: list[Said] | None = None
    k: Annotated[int, Meta(ge=1, le=100)] = 10


@routes.post("/ask")
async def ask(request: web.Request) -> web.Response:
    asking, memory = await _begin(request)
    async with aclosing(asking):
        answer = await _remembered(asking, memory)
    return with_status_of(answer, json_response(await _shown(asking, answer)))


@routes.post("/stream")
async def stream(request: web.Request) -> web.StreamResponse:
    as_events = EVENT_STREAM in request.headers.get("Accept", "")
    asking, memory = await _begin(request)
    async with aclosing(asking):
        response = await open_stream(request, EVENT_STREAM if as_events else "text/plain")
        with suppress(ConnectionError):
            while text := await asking.delta():
                await response.write(event({"text": text}, "delta") if as_events else text.encode())
            answer = await _remembered(asking, memory)
            shown = await _shown(asking, answer)
            if as_events:
                await response.write(event(shown, "done"))
    return response


@routes.post("/api/search")
async def search(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    admit(request, login := await authenticate(request))
    body = await read_json(request, _SearchRequest)
    bot = services.agent.bot(body.bot or ASSISTANT.id, is_guest=is_guest(login))
    asked = questions_in(body.history)
    return json_response(await services.agent.search(bot, body.query, asked, body.k))


@routes.get("/api/status")
async def status(request: web.Request) -> web.Response:
    await require_operator(request)
    libraries = request.app[SERVICES].agent.libraries
    search = {bot: library.status for bot, library in libraries.items()}
    counts = {bot: library.counts for bot, library in libraries.items()}
    return json_response({"search": search, "counts": counts})


async def _begin(request: web.Request) -> tuple[Asking, ApiMemory]:
    services = request.app[SERVICES]
    has_no_key = is_keyless(request)
    login = None if has_no_key else await authenticate(request)
    body = await read_json(request, _AskRequest)
    bot = services.agent.bot(body.bot or ASSISTANT.id, is_guest=is_guest(login))
    if not body.question.strip():
        raise Refused(Status.INVALID_PARAMETER, "The question is empty.")
    asker = admit(request, login)
    # Each kind of caller has memories of its own, whatever `userid` it names.
    caller = Caller.of(KEYLESS if has_no_key else asker, body.userid)
    name = f"{caller.owner.id} {caller.userid}" if caller.userid else None
    memory = ApiMemory(services.database, bot.id, name)
    if has_no_key:  # A forwarder speaks for many people, and each gets a share.
        asker = Asker(f"{KEYLESS.id}{memory.key[:32]}")
    return Asking(request, bot, asker, body.question, memory.recall, caller), memory


async def _remembered(asking: Asking, memory: ApiMemory) -> Answer:
    answer = await asking.answer()
    if not (answer.error or answer.is_stopped):
        await memory.remember(Round(answer.question, answer.answer))
    return answer


async def _shown(asking: Asking, answer: Answer) -> dict[str, object]:
    names = ("question", "answer", "route", "sources", "path", "citations", "choices", "usage")
    shown = {name: getattr(answer, name) for name in names}
    shown["reference"] = await asking.reference(answer)
    return shown | {"error": answer.error} if answer.error else shown
