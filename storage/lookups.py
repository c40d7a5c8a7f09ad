"""Reads by key that arrive together, made as one query."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from itertools import islice
from typing import Generic, TypeVar

from storage.database import in_time

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_KEYS_A_QUERY = 500


class Lookup(Generic[_Key, _Value]):
    """It uses one connection at a time, and each caller gets a read that began after its call."""

    def __init__(self, read: Callable[[list[_Key]], Awaitable[Mapping[_Key, _Value]]]) -> None:
        self._read = read
        self._waiting: dict[_Key, list[asyncio.Future[_Value | None]]] = {}
        self._worker: asyncio.Task[None] | None = None

    async def __call__(self, key: _Key) -> _Value | None:
        self._waiting.setdefault(key, []).append(found := asyncio.Future[_Value | None]())
        if self._worker is None:
            self._worker = asyncio.create_task(self._work())
        return await found

    async def _work(self) -> None:
        while self._waiting:
            keys = list(islice(self._waiting, _KEYS_A_QUERY))
            asked = [(key, each) for key in keys for each in self._waiting.pop(key)]
            try:
                async with in_time():
                    values = await self._read(keys)
            except Exception as error:
                for _, each in asked:
                    if not each.done():
                        each.set_exception(error)
            else:
                for key, each in asked:
                    if not each.done():
                        each.set_result(values.get(key))
        self._worker = None
