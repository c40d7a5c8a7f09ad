"""Takes one question through the graph, and turns any failure into a notice."""

import asyncio
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agent import phrases
from agent.answer_cache import AnswerCache
from agent.answers import MAX_QUESTION_LENGTH, Answer, Passage, Recall, Stop
from agent.capacity import Capacity
from agent.capacity.slots import Overloaded
from agent.learning.votes_lessons import basis_of
from agent.models import ModelFailure, Models
from agent.run import Run
from agent.words import Censor, Words

if TYPE_CHECKING:
    from agent.graph import Graph

log = logging.getLogger(__name__)

_MAX_ANSWER_SECONDS = 600
_OFF_TOPIC = ("general", "declined", "small_talk", "blocked")


class Answering:
    def __init__(self, open_models: Callable[[], Models] | None, capacity: Capacity) -> None:
        self.mode = "model" if open_models else "knowledge"
        self._open_models = open_models
        self._capacity = capacity
        self._cache = AnswerCache()
        self._models: Models | None = None
        self._loading: asyncio.Task[Graph] | None = None

    async def load(self) -> "Graph":
        """The graph's libraries take seconds to import, so chat starts without them."""
        if self._loading is None:
            self._loading = asyncio.create_task(asyncio.to_thread(self._build))
        return await asyncio.shield(self._loading)

    async def answer(self, run: Run, recall: Recall, stop: Stop) -> Answer:
        error, words = "", await run.library.graph.sensitive.words()
        run.censor = Censor(words)
        try:
            async with run.held, stop.cutting(_MAX_ANSWER_SECONDS):
                if repeated := await self._answer(run, recall, words):
                    run.emit(repeated.answer)
                    return repeated
        except Exception as failure:
            if not stop.is_asked:
                run.interrupt(notice := _notice_of(failure, run))
                run.path = "busy" if isinstance(failure, Overloaded) else "failed"
                run.sources, error = [], notice.en
        run.finish()
        mask = words.masked
        answer = Answer(
            run.question,
            run.text,
            "off_topic" if run.path in _OFF_TOPIC else "on_topic",
            [
                replace(p, title=mask(p.title), text=mask(p.text))
                for p in map(Passage.of, run.sources)
            ],
            run.path,
            [replace(c, title=mask(c.title), quote=mask(c.quote)) for c in run.citations],
            list(map(mask, run.choices)),
            run.usage,
            error,
            stop.is_asked,
            None if error or stop.is_asked else basis_of(run),
        )
        if run.stamp and run.is_shareable and run.library.keeps(run.stamp):
            self._cache.offer(run.bot, run.stamp, answer, run.is_partial)
        return answer

    async def close(self) -> None:
        if self._loading is not None:
            await asyncio.wait([self._loading])
        if self._models is not None:
            await self._models.close()
        await self._capacity.close()

    async def _answer(self, run: Run, recall: Recall, words: Words) -> Answer | None:
        """Writes to the run, unless the same question has just been answered."""
        if len(run.question) > MAX_QUESTION_LENGTH:
            raise ModelFailure(phrases.QUESTION_TOO_LONG, "the question is over the length limit")
        if not run.question.strip():
            run.path = "small_talk"
            run.say(run.bot.greeting)
            return None
        # The API rejects a blank message, and a refused question must not return as memory.
        run.history = [
            past
            for past in await recall()
            if past.question.strip() and not words.is_in(past.question)
        ]
        if words.is_in(run.question):
            run.path = "blocked"
            run.say(phrases.SENSITIVE)
            return None
        if not run.history and run.is_shareable:
            run.stamp = await run.library.stamp()
            kept = self._cache.get(run.bot, run.stamp, run.question)
            if kept and (not kept.is_partial or run.library.is_pressed):
                run.library.counts.cached_answers += 1
                run.library.counts.without_encoder += kept.is_partial
                return kept.answer
        run.has_model = self._open_models is not None
        await (await self.load()).ainvoke({}, context=run)
        return None

    def _build(self) -> "Graph":
        from agent.graph import build_graph

        self._models = self._open_models() if self._open_models else None
        return build_graph(self._models, self._capacity)


def _notice_of(failure: Exception, run: Run) -> phrases.Phrase:
    if isinstance(failure, Overloaded):
        return phrases.OVERLOADED
    if isinstance(failure, ModelFailure):
        log.warning("Bot %s could not answer: %s", run.bot.id, failure)
        return failure.notice
    if isinstance(failure, TimeoutError):
        return phrases.STALLED
    log.error("Bot %s could not answer", run.bot.id, exc_info=failure)
    return phrases.INTERNAL_ERROR
