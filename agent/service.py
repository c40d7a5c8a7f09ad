"""The agent as chat, HTTP and the terminal all call it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

from msgspec import Struct

from agent import phrases
from agent.bots import Bot
from agent.knowledge.library import Library
from agent.knowledge.ranking.scorer import Method
from agent.knowledge.search import Hit
from agent.models import Emit, Model, ModelFailure, ModelSettings
from agent.responders import ModelResponder, QuotingResponder
from agent.run import Run
from messaging.turns import Round
from protocol.errors import Refused, Status

if TYPE_CHECKING:
    from agent.graph import Graph

log = logging.getLogger(__name__)

MEMORY_ROUNDS = 3
MAX_QUESTION_LENGTH = 8000
_MAX_ANSWER_SECONDS = 600

Recall: TypeAlias = Callable[[], Awaitable[Sequence[Round]]]


class Passage(Struct):
    id: str
    title: str
    score: float
    text: str

    @classmethod
    def of(cls, hit: Hit) -> "Passage":
        return cls(hit.chunk.document_id, hit.chunk.title, round(hit.score, 4), hit.chunk.text)


class Answer(Struct, omit_defaults=True):
    question: str
    answer: str
    route: Literal["on_topic", "off_topic"]
    sources: list[Passage]
    error: str = ""
    """If it failed, the notice that ends `answer`, in English."""


class Ranking(Struct):
    results: list[Passage]
    confidence: float
    method: Method


class Agent:
    def __init__(
        self,
        bots: Sequence[Bot],
        open_library: Callable[[Bot], Library],
        model_settings: ModelSettings | None,
    ) -> None:
        self.bots = {bot.id: bot for bot in bots}
        self.libraries = {bot.id: open_library(bot) for bot in bots}
        self.mode = "model" if model_settings else "knowledge"
        self._model_settings = model_settings
        self._model: Model | None = None
        self._is_warm = False
        self._loading: asyncio.Task[Graph] | None = None

    @property
    def is_ready(self) -> bool:
        return self._is_warm and all(library.is_loaded for library in self.libraries.values())

    def bot(self, bot_id: str) -> Bot:
        if bot_id not in self.bots:
            known = ", ".join(self.bots)
            raise Refused(Status.NOT_FOUND, f"There is no such bot. The bots are: {known}.")
        return self.bots[bot_id]

    async def load(self) -> "Graph":
        """The graph's libraries take seconds to import, so chat starts without them."""
        if self._loading is None:
            self._loading = asyncio.create_task(asyncio.to_thread(self._build))
        return await asyncio.shield(self._loading)

    async def warm_up(self) -> None:
        try:
            await asyncio.gather(self.load(), *(each.load() for each in self.libraries.values()))
        finally:
            self._is_warm = True

    async def check_libraries(self) -> None:
        await asyncio.gather(*(library.check() for library in self.libraries.values()))

    async def search(self, bot: Bot, query: str, earlier: Sequence[str], count: int) -> Ranking:
        found = await self.libraries[bot.id].search(query, earlier, count, per_document=True)
        return Ranking(list(map(Passage.of, found.hits)), round(found.confidence, 4), found.method)

    async def answer(self, bot: Bot, question: str, recall: Recall, emit: Emit) -> Answer:
        """Never raises: a failure ends the text with a notice. The text equals what was emitted."""
        run = Run(bot, self.libraries[bot.id], question, emit)
        try:
            async with asyncio.timeout(_MAX_ANSWER_SECONDS):
                return await self._answer(run, recall)
        except ModelFailure as failure:
            log.warning("Bot %s could not answer: %s", bot.id, failure)
            notice = failure.notice
        except TimeoutError:
            notice = phrases.STALLED
        except Exception:
            log.exception("Bot %s could not answer", bot.id)
            notice = phrases.INTERNAL_ERROR
        run.interrupt(notice)
        return Answer(question, run.text, "on_topic", [], notice.en)

    async def close(self) -> None:
        for library in self.libraries.values():
            await library.close()
        if self._loading is not None:
            await asyncio.wait([self._loading])
        if self._model is not None:
            await self._model.close()

    async def _answer(self, run: Run, recall: Recall) -> Answer:
        if len(run.question) > MAX_QUESTION_LENGTH:
            raise ModelFailure(phrases.QUESTION_TOO_LONG, "the question is over the length limit")
        if not run.question.strip():
            run.say(run.bot.greeting)
            return Answer(run.question, run.text, "off_topic", [])
        # The API rejects a blank message.
        run.history = [past for past in await recall() if past.question.strip()]
        state = await (await self.load()).ainvoke({}, context=run)
        sources = [Passage.of(hit) for hit in state.get("hits", ())]
        route: Literal["on_topic", "off_topic"] = "on_topic" if state["on_topic"] else "off_topic"
        return Answer(run.question, run.text, route, sources)

    def _build(self) -> "Graph":
        from agent.graph import build_graph

        if self._model_settings is None:
            return build_graph(QuotingResponder())
        from agent.claude import Claude

        self._model = Claude(self._model_settings)
        return build_graph(ModelResponder(self._model, self._model_settings))
