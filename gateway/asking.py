"""One question asked over HTTP: who asks it, and its answer on the way to them."""

import asyncio

from aiohttp import web
from msgspec.structs import replace

from agent.answers import OPERATOR, Answer, Asker, Recall, Stop
from agent.bots import Bot
from agent.learning.votes_http import KEYLESS, Caller, UserId
from agent.phrases import CUT_OFF, language_of
from gateway.api import Call
from gateway.in_flight import CUT_SHORT
from gateway.services import SERVICES
from messaging.logins import Login
from messaging.users import Role

_CALLER_CHECK_SECONDS = 0.5
_RETRY_SECONDS = 5


def is_guest(login: Login | None) -> bool:
    return login is not None and login.role is Role.GUEST


def caller_of(call: Call, userid: UserId) -> Caller:
    """Each login and each key has memories and voters of its own, whatever `userid` it names."""
    if call.key:
        return Caller.of(Asker(f"<key {call.key.id}>"), userid)
    return Caller.of(asker_of(call) if call.is_known else KEYLESS, userid)


def asker_of(call: Call) -> Asker:
    if (login := call.login) is None:
        return OPERATOR
    return Asker(login.user_id, is_guest(login), call.services.addresses.caller(call.request))


async def admit(call: Call) -> Asker:
    """Counts a question against a login's limits."""
    asker = asker_of(call)
    if call.login:
        await call.services.dispatch.allowances.ask(call.login, asker.address)
    return asker


class Asking:
    """Call `answer` once, or `delta` and then `answer`.

    Closing it stops the model, and so does a caller who leaves.
    """

    def __init__(
        self,
        request: web.Request,
        bot: Bot,
        asker: Asker,
        question: str,
        recall: Recall,
        caller: Caller,
    ) -> None:
        self._request = request
        self._bot = bot
        self._asker = asker
        self._question = question
        self._recall = recall
        self._caller = caller
        self._stop = Stop()
        self._unsent: list[str] = []  # Bounded by the length of an answer.
        self._news = asyncio.Event()
        self._is_cut = False
        self._streaming: asyncio.Task[Answer] | None = None
        request[CUT_SHORT] = self._cut
        self._watch_caller()

    @property
    def is_over(self) -> bool:
        return self._streaming is not None and self._streaming.done()

    async def delta(self) -> str:
        """All the text since the last call, as soon as there is any. Empty at the end."""
        if self._streaming is None:
            self._streaming = asyncio.create_task(self._answer())
            self._streaming.add_done_callback(lambda _: self._news.set())
        while not (self._unsent or self.is_over):
            self._news.clear()
            await self._news.wait()
        text, self._unsent = "".join(self._unsent), []
        return text

    async def answer(self) -> Answer:
        return await (asyncio.shield(self._streaming) if self._streaming else self._answer())

    async def reference(self, answer: Answer) -> str:
        """With which the caller can vote on it. Call once: it also records a pick."""
        votes = self._request.app[SERVICES].http_votes
        return await votes.note_answer(self._bot.id, self._caller, answer)

    async def aclose(self) -> None:
        self._watch.cancel()
        del self._request[CUT_SHORT]  # Or each request would be left to the collector.
        if self._streaming and not self.is_over:
            self._stop.ask()
            await asyncio.wait([self._streaming])

    async def _answer(self) -> Answer:
        agent, bot, question = self._request.app[SERVICES].agent, self._bot, self._question
        answer = await agent.answer(
            bot, self._asker, question, self._recall, self._emit, self._stop
        )
        if not (self._is_cut and answer.is_stopped):
            return answer
        # Or half an answer would pass for a whole one.
        notice = CUT_OFF.say(bot.language or language_of(question))
        self._emit(ending := f"\n\n{notice}" if answer.answer else notice)
        return replace(answer, answer=answer.answer + ending, path="busy", error=CUT_OFF.en)

    def _cut(self) -> None:
        self._is_cut = True
        self._stop.ask()

    def _emit(self, text: str) -> None:
        self._unsent.append(text)
        self._news.set()

    def _watch_caller(self) -> None:
        # aiohttp tells of a caller who left only on a write, and the model costs money.
        if self._request.transport is None:
            self._stop.ask()
        loop = asyncio.get_running_loop()
        self._watch = loop.call_later(_CALLER_CHECK_SECONDS, self._watch_caller)


def with_status_of(answer: Answer, response: web.Response) -> web.Response:
    if answer.path == "busy":
        response.set_status(503)
        response.headers["Retry-After"] = str(_RETRY_SECONDS)
    elif answer.error:
        response.set_status(502)
    return response
