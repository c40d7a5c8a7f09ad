"""Bounds the answers being written at once. Those who wait are served in rotation."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent.answers import Asker

_PER_USER = 4
_GUESTS, _MEMBERS, _OPERATOR = " guests", " members", ""  # No user's id holds a space.


class Overloaded(Exception):
    """No place came free in time."""


class Slots:
    def __init__(self, size: int, guests_size: int, wait_seconds: float) -> None:
        self._sizes = {_GUESTS: guests_size, _MEMBERS: size, _OPERATOR: size}
        self._free = size
        self._wait_seconds = wait_seconds
        self._running: Counter[str] = Counter()
        self._waiting: Counter[str] = Counter()
        self._lines: dict[Asker, deque[asyncio.Future[None]]] = {}

    @asynccontextmanager
    async def held_by(self, asker: Asker) -> AsyncIterator[None]:
        asker = asker._replace(address="")
        if self._may_run(asker):
            self._take(asker)
        else:
            await self._wait(asker)
        try:
            yield
        finally:
            self._give_back(asker)

    async def _wait(self, asker: Asker) -> None:
        # Each kind of asker has its own waiting room, so that none can fill another's.
        if not self._has_room(self._waiting, asker):
            raise Overloaded
        self._lines.setdefault(asker, deque()).append(called := asyncio.Future[None]())
        _count(self._waiting, asker, 1)
        try:
            await asyncio.wait([called], timeout=self._wait_seconds)
        except asyncio.CancelledError:
            if called.done():
                self._give_back(asker)
            raise
        finally:
            _count(self._waiting, asker, -1)
            if not called.done():
                self._lines[asker].remove(called)
                if not self._lines[asker]:
                    del self._lines[asker]
        if not called.done():
            raise Overloaded

    def _take(self, asker: Asker) -> None:
        self._free -= 1
        _count(self._running, asker, 1)

    def _give_back(self, asker: Asker) -> None:
        self._free += 1
        _count(self._running, asker, -1)
        while self._free and (next_up := next(filter(self._may_run, self._lines), None)):
            line = self._lines.pop(next_up)
            self._take(next_up)
            line.popleft().set_result(None)
            if line:
                self._lines[next_up] = line

    def _may_run(self, asker: Asker) -> bool:
        return self._free > 0 and self._has_room(self._running, asker)

    def _has_room(self, counts: Counter[str], asker: Asker) -> bool:
        return all(counts[key] < self._sizes.get(key, _PER_USER) for key in _keys(asker))


def _keys(asker: Asker) -> tuple[str, ...]:
    return (asker.id, _GUESTS if asker.is_guest else _MEMBERS) if asker.id else (_OPERATOR,)


def _count(counts: Counter[str], asker: Asker, step: int) -> None:
    for key in _keys(asker):
        counts[key] += step
        if not counts[key]:
            del counts[key]
