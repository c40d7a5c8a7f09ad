"""Takes one question through the graph, and turns any failure into a notice."""

import asyncio
import logging
from collections.abc import Callable

from msgspec.structs import replace

from agent import phrases
from agent.answers import MAX_QUESTION_LENGTH, Answer, Passage, Recall, Stop
from agent.capacity import Capacity
from agent.capacity.slots import Overloaded
from agent.engine import Engine
from agent.learning.votes_lessons import basis_of
from agent.models import ModelFailure, Models
from agent.run import Run
from agent.words import Censor
from storage.database import is_unreachable
from storage.telemetry import metrics

log = logging.getLogger(__name__)

_MAX_ANSWER_SECONDS = 600
_OFF_TOPIC = ("general", "declined", "small_talk", "blocked")


class Answering:
    def __init__(self, capacity: Capacity) -> None:
        self._capacity = capacity
        self._engine = Engine(None, capacity)
        self._retiring: set[asyncio.Task[None]] = set()

    @property
    def mode(self) -> str:
        return "model" if self._engine.has_model else "knowledge"

    def use(self, open_models: Callable[[], Models] | None) -> None:
        """For new questions. Answers under way finish on the models that they began with."""
        old, self._engine = self._engine, Engine(open_models, self._capacity)
        if old.is_wanted:
            self._engine.load()
        self._retiring.add(task := asyncio.create_task(old.close_when_idle()))
        task.add_done_callback(self._retiring.discard)

    async def load(self) -> None:
        await asyncio.shield(self._engine.load())

    async def answer(self, run: Run, recall: Recall, stop: Stop) -> Answer:
        with self._engine.in_use() as engine:
            error, run.censor = "", Censor(await run.library.words())
            try:
                async with run.held, stop.cutting(_MAX_ANSWER_SECONDS):
                    if repeated := await _write(engine, run, recall):
                        metrics.answers.labels("cached").inc()
                        return repeated
            except Exception as failure:
                if not stop.is_asked:
                    if run.turn and is_unreachable(failure):
                        raise  # The turn stays pending, and is answered once the database is back.
                    run.interrupt(notice := _notice_of(failure, run))
                    run.path = "busy" if isinstance(failure, Overloaded) else "failed"
                    run.sources, error = [], notice.en
            run.finish()
            metrics.answers.labels(run.path).inc()
            answer = _answer_of(run, error, is_stopped=stop.is_asked)
            if run.stamp and run.is_shareable and run.library.keeps(run.stamp):
                engine.cache.offer(run.bot, run.stamp, answer, run.is_partial)
            return answer

    def forget_answers(self) -> None:
        """On this node. The cache does not know who asked what, so all of it goes."""
        self._engine.cache.clear()

    async def forget(self, user_id: str) -> None:
        self.forget_answers()
        await self._capacity.forget(user_id)

    async def close(self) -> None:
        for task in self._retiring:
            task.cancel()
        await asyncio.gather(*self._retiring, return_exceptions=True)
        await self._engine.close()
        await self._capacity.close()


async def _write(engine: Engine, run: Run, recall: Recall) -> Answer | None:
    """Writes to the run. If the same question has just been answered, it returns that answer."""
    if len(run.question) > MAX_QUESTION_LENGTH:
        raise ModelFailure(phrases.QUESTION_TOO_LONG, "the question is over the length limit")
    if not run.question.strip():
        run.path = "small_talk"
        run.say(run.bot.greeting)
        return None
    words = run.censor.words
    # The API rejects a blank message, and a refused question must not return as memory.
    run.history = [
        past for past in await recall() if past.question.strip() and not words.is_in(past.question)
    ]
    if words.is_in(run.question):
        run.path = "blocked"
        run.say(phrases.SENSITIVE)
        return None
    if not run.history:
        run.stamp = await run.library.stamp()
        kept = engine.cache.get(run.bot, run.stamp, run.question)
        if kept and not run.is_exploring and (not kept.is_partial or run.library.is_pressed):
            run.library.counts.cached_answers += 1
            run.library.counts.without_encoder += kept.is_partial
            run.repeat(kept.answer.answer)
            return kept.answer
    run.has_model = engine.has_model
    graph = await asyncio.shield(engine.load())
    await graph.ainvoke({}, context=run)
    return None


def _answer_of(run: Run, error: str, *, is_stopped: bool) -> Answer:
    mask = run.censor.words.masked
    return Answer(
        run.question,
        run.text,
        "off_topic" if run.path in _OFF_TOPIC else "on_topic",
        [replace(p, title=mask(p.title), text=mask(p.text)) for p in map(Passage.of, run.sources)],
        run.path,
        [replace(c, title=mask(c.title), quote=mask(c.quote)) for c in run.citations],
        list(map(mask, run.choices)),
        run.usage,
        error,
        is_stopped,
        None if error or is_stopped else basis_of(run),
        run.unused(),
    )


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
