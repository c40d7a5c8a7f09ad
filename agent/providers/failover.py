"""Two providers as one: the other answers when one fails before any text."""

import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from agent import phrases
from agent.models import Judgement, ModelFailure, Models, Page, Prompt, Usage

log = logging.getLogger(__name__)

T = TypeVar("T")

_REST_SECONDS = 30


class _WatchedPage:
    def __init__(self, page: Page) -> None:
        self._page = page
        self.has_text = False

    def write(self, text: str) -> None:
        self.has_text = True
        self._page.write(text)

    def cite(self, passage: int, quote: str = "") -> None:
        self._page.cite(passage, quote)


class Failover:
    def __init__(self, first: Models, backup: Models) -> None:
        self._first = first
        self._backup = backup
        self._resting_until = 0.0

    async def choose(
        self, job: Judgement, prompt: Prompt, options: Sequence[str], usage: Usage
    ) -> str | None:
        return await self._either(lambda models: models.choose(job, prompt, options, usage))

    async def write(
        self, prompt: Prompt, max_tokens: int, page: Page, usage: Usage, model: str = ""
    ) -> None:
        watched = _WatchedPage(page)

        def write_with(models: Models) -> Awaitable[None]:
            # A bot's own model is one of the first provider's.
            own_model = model if models is self._first else ""
            return models.write(prompt, max_tokens, watched, usage, own_model)

        await self._either(write_with, lambda: watched.has_text)

    async def close(self) -> None:
        await self._first.close()
        await self._backup.close()

    async def _either(
        self, call: Callable[[Models], Awaitable[T]], has_begun: Callable[[], bool] = bool
    ) -> T:
        one, other = self._first, self._backup
        if time.monotonic() < self._resting_until:
            one, other = other, one
        try:
            return await call(one)
        except ModelFailure as failure:
            # A refusal is the model's answer, and no fault to work around.
            if has_begun() or failure.notice is phrases.DECLINED:
                raise
            if failure.notice is phrases.STALLED and one is self._first:
                # Or every customer would wait for it in turn.
                self._resting_until = time.monotonic() + _REST_SECONDS
            log.warning("Asking the other provider: %s", failure)
        return await call(other)
