"""The agent as chat, HTTP and the terminal all call it."""

import asyncio
from collections.abc import Sequence
from weakref import WeakSet

from msgspec import Struct

from agent.answering import Answering
from agent.answers import Answer, Asker, Passage, Recall, Stop
from agent.bots import Bot
from agent.bots.registry import Registry
from agent.bots.store import no_such_bot
from agent.knowledge.ranking.scorer import Method
from agent.model_switch import ModelSwitch
from agent.models import Emit
from agent.run import Run
from agent.words import Words


class Ranking(Struct):
    results: list[Passage]
    confidence: float
    method: Method
    related: list[Passage]


class Agent:
    def __init__(self, registry: Registry, answering: Answering, models: ModelSwitch) -> None:
        self.registry = registry
        self.bots = registry.bots
        self.libraries = registry.libraries
        self.models = models
        self.forget = answering.forget
        self.forget_answers = answering.forget_answers
        self._answering = answering
        self._is_warm = False
        self._first_libraries = WeakSet(self.libraries.values())

    @property
    def mode(self) -> str:
        return self._answering.mode

    @property
    def is_ready(self) -> bool:
        """A bot that is added or taken over later does not make the server unready."""
        libraries = (own for own in self.libraries.values() if own in self._first_libraries)
        return self._is_warm and all(library.is_loaded for library in libraries)

    def serves(self, bot_id: str, is_guest: bool) -> bool:
        return bot_id in self.bots and (self.bots[bot_id].is_published or not is_guest)

    def bots_for(self, *, is_guest: bool) -> list[Bot]:
        return [bot for bot in self.bots.values() if self.serves(bot.id, is_guest)]

    def bot(self, bot_id: str, *, is_guest: bool = False) -> Bot:
        """A bot that is hidden from the caller is refused like one that does not exist."""
        if not self.serves(bot_id, is_guest):
            raise no_such_bot(bot.id for bot in self.bots_for(is_guest=is_guest))
        return self.bots[bot_id]

    async def warm_up(self) -> None:
        try:
            await asyncio.gather(
                self._answering.load(), *(each.load_keywords() for each in self.libraries.values())
            )
        finally:
            self._is_warm = True

    async def search(
        self, bot: Bot, query: str, earlier: Sequence[str], count: int, *, masked: bool = False
    ) -> Ranking:
        """`masked` hides the bot's sensitive words, as its answers do."""
        library = self.registry.library(bot.id)
        found = await library.search(query, earlier, count, per_document=True)
        results, related = (list(map(Passage.of, own)) for own in (found.hits, found.related))
        if masked and (words := await library.words()):
            await asyncio.to_thread(_mask, [*results, *related], words)
        return Ranking(results, round(found.confidence, 4), found.method, related)

    async def answer(
        self,
        bot: Bot,
        asker: Asker,
        question: str,
        recall: Recall,
        emit: Emit,
        stop: Stop | None = None,
        turn: str = "",
    ) -> Answer:
        """A failure ends the text with a notice. The text equals what was emitted.

        It raises only if MySQL is away and there is a `turn`, which can be begun again.
        """
        run = Run(bot, self.registry.library(bot.id), asker, question, emit, turn)
        return await self._answering.answer(run, recall, stop or Stop())


def _mask(passages: list[Passage], words: Words) -> None:
    """Their paths need no mask, since none passes through a sensitive word."""
    for passage in passages:
        passage.title, passage.text = words.masked(passage.title), words.masked(passage.text)
