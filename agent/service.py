"""The agent as chat, HTTP and the terminal all call it."""

import asyncio
from collections.abc import Callable, Sequence

from msgspec import Struct

from agent.answering import Answering
from agent.answers import Answer, Asker, Passage, Recall, Stop
from agent.bots import Bot
from agent.knowledge.library import Library
from agent.knowledge.ranking.scorer import Method
from agent.models import Emit
from agent.run import Run
from protocol.errors import Refused, Status


class Ranking(Struct):
    results: list[Passage]
    confidence: float
    method: Method


class Agent:
    def __init__(
        self,
        bots: Sequence[Bot],
        open_library: Callable[[Bot], Library],
        answering: Answering,
    ) -> None:
        self.bots = {bot.id: bot for bot in bots}
        self.libraries = {bot.id: open_library(bot) for bot in bots}
        self.mode = answering.mode
        self._answering = answering
        self._is_warm = False

    @property
    def is_ready(self) -> bool:
        return self._is_warm and all(library.is_loaded for library in self.libraries.values())

    def bot(self, bot_id: str) -> Bot:
        if bot_id not in self.bots:
            known = ", ".join(self.bots)
            raise Refused(Status.NOT_FOUND, f"There is no such bot. The bots are: {known}.")
        return self.bots[bot_id]

    async def warm_up(self) -> None:
        try:
            await asyncio.gather(
                self._answering.load(), *(each.load() for each in self.libraries.values())
            )
        finally:
            self._is_warm = True

    async def check_libraries(self) -> None:
        await asyncio.gather(*(library.check() for library in self.libraries.values()))

    async def search(self, bot: Bot, query: str, earlier: Sequence[str], count: int) -> Ranking:
        found = await self.libraries[bot.id].search(query, earlier, count, per_document=True)
        return Ranking(list(map(Passage.of, found.hits)), round(found.confidence, 4), found.method)

    async def answer(
        self,
        bot: Bot,
        asker: Asker,
        question: str,
        recall: Recall,
        emit: Emit,
        stop: Stop | None = None,
    ) -> Answer:
        """Never raises: a failure ends the text with a notice. The text equals what was emitted."""
        run = Run(bot, self.libraries[bot.id], asker, question, emit)
        return await self._answering.answer(run, recall, stop or Stop())

    async def close(self) -> None:
        for library in self.libraries.values():
            await library.close()
