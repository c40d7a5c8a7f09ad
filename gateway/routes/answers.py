"""The agent over HTTP: answers, whole or streamed, and search."""

from contextlib import aclosing, suppress
from typing import Annotated, Literal, TypeAlias

from aiohttp import web
from msgspec import UNSET, Meta, Struct, UnsetType

from agent.answers import MAX_QUESTION_LENGTH, Answer, Asker, Passage, Path
from agent.api_memory import ApiMemory
from agent.bots import ASSISTANT
from agent.knowledge.cache.searches import Counts
from agent.knowledge.query import Said, questions_in
from agent.knowledge.searchable import SearchStatus
from agent.learning.votes_http import KEYLESS, UserId
from agent.models import Usage
from agent.service import Ranking
from gateway.api import Call, Routes
from gateway.asking import Asking, admit, caller_of, is_guest, with_status_of
from gateway.http_auth import Access
from gateway.http_json import json_response
from gateway.http_streams import EVENT_STREAM, event, open_stream
from messaging.turns import Round
from protocol.errors import Refused, Status
from protocol.model import Citation

routes = Routes("Asking")

_Question: TypeAlias = Annotated[str, Meta(max_length=MAX_QUESTION_LENGTH)]


class AskRequest(Struct):
    """`bot` is `assistant` by default. With a `userid`, it remembers that name's last 3 rounds."""

    question: _Question
    userid: UserId = None
    bot: str | None = None


class AskReply(Struct):
    """`sources` are what it was written from, and `citations` those that it cites. `choices` are
    questions that the customer may have meant. `reference` is for a vote."""

    question: str
    answer: str
    route: Literal["on_topic", "off_topic"]
    sources: list[Passage]
    path: Path
    citations: list[Citation]
    choices: list[str]
    usage: Usage
    reference: str
    error: str | UnsetType = UNSET


class AskDelta(Struct):
    text: str


class SearchRequest(Struct):
    """`history` is the talk so far, oldest first, and `k` the most results to give."""

    query: _Question
    bot: str | None = None
    history: list[Said] | None = None
    k: Annotated[int, Meta(ge=1, le=100)] = 10


class ServerStatus(Struct):
    search: dict[str, SearchStatus]
    counts: dict[str, Counts]


@routes.post("/ask", Access.USER, keyless=True, returns=AskReply, errors=(502,))
async def ask(call: Call, body: AskRequest) -> web.Response:
    """Answers a question.

    A failed answer is sent too, with `error` and the status 502, or 503 if the server is busy.
    """
    asking, memory = await _begin(call, body)
    async with aclosing(asking):
        answer = await _remembered(asking, memory)
    return with_status_of(answer, json_response(await _shown(asking, answer)))


@routes.post(
    "/stream",
    Access.USER,
    keyless=True,
    produces="text/plain",
    also={EVENT_STREAM: (AskDelta, AskReply)},
)
async def stream_answer(call: Call, body: AskRequest) -> web.StreamResponse:
    """Streams an answer as plain text.

    With `Accept: text/event-stream` it sends `delta` events, then `done` with what `/ask` gives.
    Closing the connection stops the model.
    """
    as_events = EVENT_STREAM in call.request.headers.get("Accept", "")
    asking, memory = await _begin(call, body)
    async with aclosing(asking):
        response = await open_stream(call.request, EVENT_STREAM if as_events else "text/plain")
        with suppress(ConnectionError):
            while text := await asking.delta():
                await response.write(event(AskDelta(text), "delta") if as_events else text.encode())
            answer = await _remembered(asking, memory)
            shown = await _shown(asking, answer)
            if as_events:
                await response.write(event(shown, "done"))
    return response


@routes.post("/api/search", Access.USER)
async def search(call: Call, body: SearchRequest) -> Ranking:
    """Ranks a bot's documents for a query. A score is the chance that the result answers it."""
    await admit(call)
    agent = call.services.agent
    bot = agent.bot(body.bot or ASSISTANT.id, is_guest=is_guest(call.login))
    asked = questions_in(body.history)
    return await agent.search(bot, body.query, asked, body.k, masked=not call.may(Access.STAFF))


@routes.get("/api/status", Access.KEY)
async def show_status(call: Call) -> ServerStatus:
    """Gives the state of each bot's search, and the counts of its caches."""
    registry = call.services.agent.registry
    return ServerStatus(await registry.statuses(), registry.counts)


async def _begin(call: Call, body: AskRequest) -> tuple[Asking, ApiMemory]:
    bot = call.services.agent.bot(body.bot or ASSISTANT.id, is_guest=is_guest(call.login))
    if not body.question.strip():
        raise Refused(Status.INVALID_PARAMETER, "The question is empty.")
    asker, caller = await admit(call), caller_of(call, body.userid)
    memory = ApiMemory(call.services.database, bot.id, caller)
    if not call.is_known:  # A forwarder speaks for many people, and each gets a share.
        asker = Asker(f"{KEYLESS.id}{memory.key[:32]}")
    return Asking(call.request, bot, asker, body.question, memory.recall, caller), memory


async def _remembered(asking: Asking, memory: ApiMemory) -> Answer:
    answer = await asking.answer()
    if not (answer.error or answer.is_stopped):
        await memory.remember(Round(answer.question, answer.answer))
    return answer


async def _shown(asking: Asking, answer: Answer) -> AskReply:
    return AskReply(
        answer.question,
        answer.answer,
        answer.route,
        answer.sources,
        answer.path,
        answer.citations,
        answer.choices,
        answer.usage,
        await asking.reference(answer),
        answer.error or UNSET,
    )
