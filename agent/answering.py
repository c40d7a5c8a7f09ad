"""Takes one question through the graph, and turns any failure into a notice."""

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from agent import phrases
from agent.answers import MAX_QUESTION_LENGTH, Answer, Passage, Recall, Stop
from agent.models import ModelFailure, Models
from agent.responders import ModelResponder, QuotingResponder
from agent.run import Run

if TYPE_CHECKING:
    from agent.graph import Graph

log = logging.getLogger(__name__)

_MAX_ANSWER_SECONDS = 600


class Answering:
    def __init__(self, open_models: Callable[[], Models] | None) -> None:
        self.mode = "model" if open_models else "knowledge"
        self._open_models = open_models
        self._models: Models | None = None
        self._loading: asyncio.Task[Graph] | None = None

    async def load(self) -> "Graph":
        """The graph's libraries take seconds to import, so chat starts without them."""
        if self._loading is None:
            self._loading = asyncio.create_task(asyncio.to_thread(self._build))
        return await asyncio.shield(self._loading)

    async def answer(self, run: Run, recall: Recall, stop: Stop) -> Answer:
        error = ""
        try:
            async with asyncio.timeout(_MAX_ANSWER_SECONDS) as deadline:
                with stop.cutting(deadline):
                    await self._answer(run, recall)
        except Exception as failure:
            if not stop.is_asked:
                run.interrupt(notice := _notice_of(failure, run))
                run.path, run.sources, error = "failed", [], notice.en
        run.finish()
        return Answer(
            run.question,
            run.text,
            "off_topic" if run.path in ("general", "declined", "small_talk") else "on_topic",
            list(map(Passage.of, run.sources)),
            run.path,
            run.citations,
            run.choices,
            run.usage,
            error,
            stop.is_asked,
        )

    async def close(self) -> None:
        if self._loading is not None:
            await asyncio.wait([self._loading])
        if self._models is not None:
            await self._models.close()

    async def _answer(self, run: Run, recall: Recall) -> None:
        if len(run.question) > MAX_QUESTION_LENGTH:
            raise ModelFailure(phrases.QUESTION_TOO_LONG, "the question is over the length limit")
        if not run.question.strip():
            run.path = "small_talk"
            run.say(run.bot.greeting)
            return
        # The API rejects a blank message.
        run.history = [past for past in await recall() if past.question.strip()]
        state = await (await self.load()).ainvoke({}, context=run)
        run.sources = state.get("hits", [])
        run.path = "checked" if state["on_topic"] else "general"

    def _build(self) -> "Graph":
        from agent.graph import build_graph

        if self._open_models is None:
            return build_graph(QuotingResponder())
        self._models = self._open_models()
        return build_graph(ModelResponder(self._models))


def _notice_of(failure: Exception, run: Run) -> phrases.Phrase:
    if isinstance(failure, ModelFailure):
        log.warning("Bot %s could not answer: %s", run.bot.id, failure)
        return failure.notice
    if isinstance(failure, TimeoutError):
        return phrases.STALLED
    log.error("Bot %s could not answer", run.bot.id, exc_info=failure)
    return phrases.INTERNAL_ERROR
