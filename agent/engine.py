"""The graph on one choice of models, and the answers that were cached under that choice."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from agent.answer_cache import AnswerCache
from agent.capacity import Capacity
from agent.models import Models

if TYPE_CHECKING:
    from agent.graph import Graph


class Engine:
    def __init__(self, open_models: Callable[[], Models] | None, capacity: Capacity) -> None:
        self.has_model = open_models is not None
        self.cache = AnswerCache()
        self._open_models = open_models
        self._capacity = capacity
        self._models: Models | None = None
        self._loading: asyncio.Task[Graph] | None = None
        self._answers = 0
        self._is_idle = asyncio.Event()
        self._is_idle.set()

    @property
    def is_wanted(self) -> bool:
        return self._loading is not None

    def load(self) -> "asyncio.Task[Graph]":
        """The graph's libraries take seconds to import, so chat starts without them."""
        if self._loading is None:
            self._loading = asyncio.create_task(asyncio.to_thread(self._build))
        return self._loading

    @contextmanager
    def in_use(self) -> Iterator["Engine"]:
        self._answers += 1
        self._is_idle.clear()
        try:
            yield self
        finally:
            self._answers -= 1
            if not self._answers:
                self._is_idle.set()

    async def close_when_idle(self) -> None:
        """Cancelling ends the wait, and still closes it."""
        try:
            await self._is_idle.wait()
        finally:
            await self.close()

    async def close(self) -> None:
        if self._loading is not None:
            await asyncio.wait([self._loading])
        if self._models is not None:
            await self._models.close()

    def _build(self) -> "Graph":
        from agent.graph import build_graph

        self._models = self._open_models() if self._open_models else None
        return build_graph(self._models, self._capacity)
