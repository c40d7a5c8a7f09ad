"""One read for all who ask at about the same time."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

_T = TypeVar("_T")


class SharedRead(Generic[_T]):
    """No caller sees a value older than its call.

    Each gets a read that began after it, unless `mark` says that nothing changed since the last.
    """

    def __init__(
        self, read: Callable[[], Awaitable[_T]], mark: Callable[[], int | None] = lambda: None
    ) -> None:
        self._read = read
        self._mark = mark
        self._known: tuple[int, _T] | None = None
        self._last: asyncio.Task[_T] | None = None
        self._has_begun = True

    async def __call__(self) -> _T:
        mark = self._mark()
        if self._known and self._known[0] == mark:
            return self._known[1]
        if self._last is None or self._has_begun:
            self._last, self._has_begun = asyncio.create_task(self._read_after(self._last)), False
        value = await asyncio.shield(self._last)
        self._known = None if mark is None else (mark, value)
        return value

    async def finish(self) -> None:
        """Wait for reads whose callers have gone."""
        if self._last is not None:
            await asyncio.wait([self._last])

    async def _read_after(self, earlier: "asyncio.Task[_T] | None") -> _T:
        if earlier is not None and not earlier.done():
            await asyncio.wait([earlier])
        self._has_begun = True
        return await self._read()
