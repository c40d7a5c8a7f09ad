"""The libraries that this node has open: its share, and any that it must stand in for."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from time import monotonic

from agent.bots import Bot
from agent.bots.spread.placement import Placement
from agent.knowledge.library import Library

_BORROWED_SECONDS = 10
_WARMING_SECONDS = 20
_LOOK_SECONDS = 0.05


class Stock:
    def __init__(
        self, bots: Mapping[str, Bot], placement: Placement, open_library: Callable[[Bot], Library]
    ) -> None:
        self.libraries: dict[str, Library] = {}
        self._bots = bots
        self._placement = placement
        self._open_library = open_library
        self._users: Counter[Library] = Counter()
        self._borrowed_at: dict[str, float] = {}
        self._warming_until: dict[str, float] = {}
        self._retired: list[Library] = []

    def open_share(self, warming_seconds: float = 0) -> None:
        for bot_id in self._bots:
            if self._placement.is_mine(bot_id):
                self._open(bot_id, warming_seconds)

    def take_over(self) -> None:
        self.open_share(_WARMING_SECONDS)

    def borrow(self, bot_id: str) -> Library:
        """For when no holder answers. It stays until they all do."""
        self._borrowed_at[bot_id] = monotonic()
        return self._open(bot_id, _WARMING_SECONDS)

    async def wait_until_warm(self, bot_id: str, library: Library) -> None:
        """Another node knew this bot a moment ago, and keywords alone might say "I don't know"."""
        if library.is_whole or monotonic() >= self._warming_until.get(bot_id, 0):
            return
        await library.load_keywords()
        library.graph.follower.hurry()
        while library.is_following and monotonic() < self._warming_until.get(bot_id, 0):
            if library.is_whole or library.status.vectors.state == "fetching":
                break
            await asyncio.sleep(_LOOK_SECONDS)

    @contextmanager
    def using(self, library: Library) -> Iterator[None]:
        self._users[library] += 1
        try:
            yield
        finally:
            self._users[library] -= 1
            if not self._users[library]:
                del self._users[library]

    @contextmanager
    def keeping_all(self) -> Iterator[dict[str, Library]]:
        """Those open now, of which none is released meanwhile."""
        with ExitStack() as stack:
            for library in self.libraries.values():
                stack.enter_context(self.using(library))
            yield dict(self.libraries)

    async def tend(self, *, is_leaving: bool) -> None:
        """Say what is ready, and free what others have taken over."""
        for bot_id, library in list(self.libraries.items()):
            # A node that is about to restart keeps its vectors.
            if not is_leaving and self._is_spare(bot_id, library):
                self._retired.append(self._take(bot_id))
            elif not self._placement.is_ready_here(bot_id):
                library.graph.follower.hurry()
        self._placement.tell(
            [
                bot_id
                for bot_id, library in self.libraries.items()
                if library.is_following
                and (library.is_whole or self._placement.is_ready_here(bot_id))
            ]
        )
        for library in [library for library in self._retired if library not in self._users]:
            await library.release()
            self._retired.remove(library)

    async def drop(self, bot_id: str) -> None:
        if bot_id in self.libraries:
            await self._take(bot_id).close()

    async def close(self) -> None:
        await asyncio.gather(*(own.close() for own in [*self.libraries.values(), *self._retired]))

    def _open(self, bot_id: str, warming_seconds: float) -> Library:
        if bot_id not in self.libraries:
            self._warming_until[bot_id] = monotonic() + warming_seconds
            self.libraries[bot_id] = self._open_library(self._bots[bot_id])
        return self.libraries[bot_id]

    def _take(self, bot_id: str) -> Library:
        self._borrowed_at.pop(bot_id, None)
        del self._warming_until[bot_id]
        return self.libraries.pop(bot_id)

    def _is_spare(self, bot_id: str, library: Library) -> bool:
        if self._placement.is_mine(bot_id):
            return False
        if (borrowed_at := self._borrowed_at.get(bot_id)) is None:
            return not library.is_loaded or self._placement.is_in_good_hands(bot_id)
        is_due = monotonic() - borrowed_at > _BORROWED_SECONDS
        return is_due and self._placement.is_in_good_hands(bot_id)
