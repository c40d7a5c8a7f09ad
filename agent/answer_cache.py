"""Whole answers, for a question that is repeated exactly and has no history.

It keeps only what anyone would be told again: what a model wrote is one draw of many, and what
failed or was cut short may go better next time.
"""

from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

import msgspec
from cachetools import TTLCache

from agent.answers import Answer
from agent.bots import Bot
from agent.knowledge.cache.searches import Stamp
from agent.knowledge.cache.subgraphs import SECONDS

_MAX_BYTES = 32 * 2**20
_MAX_ENTRY_BYTES = 2**17
_OVERHEAD_BYTES = 2000


class Kept(NamedTuple):
    bot: Bot
    stamp: Stamp
    answer: Answer
    is_partial: bool
    size: int


class AnswerCache:
    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._kept: TTLCache[tuple[str, str], Kept] = TTLCache(
            _MAX_BYTES, SECONDS, clock, lambda kept: kept.size
        )

    def get(self, bot: Bot, stamp: Stamp, question: str) -> Kept | None:
        """Callers share its answer, and must not change it."""
        kept = self._kept.get((bot.id, question))
        # Any change to a profile makes a new Bot.
        return kept if kept and kept.bot is bot and kept.stamp == stamp else None

    def clear(self) -> None:
        self._kept.clear()

    def offer(self, bot: Bot, stamp: Stamp, answer: Answer, is_partial: bool = False) -> None:
        if answer.error or answer.is_stopped:
            return
        if (size := len(msgspec.msgpack.encode(answer)) + _OVERHEAD_BYTES) <= _MAX_ENTRY_BYTES:
            self._kept[bot.id, answer.question] = Kept(bot, stamp, answer, is_partial, size)
