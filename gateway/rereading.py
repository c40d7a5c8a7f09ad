"""Puts an admin's change in force on every node before its reply is sent."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from msgspec import Struct

from storage.cluster.membership import Cluster

# By then each node has read the change unasked.
_UNASKED_SECONDS = 1.25


class _Reread(Struct):
    pass


class Rereading:
    def __init__(self, cluster: Cluster, *readers: Callable[[], Awaitable[object]]) -> None:
        """Each reader brings what a node keeps in memory up to date with SQL."""
        self._readers = readers
        self._cluster = cluster
        cluster.bus.answer(_Reread, self._read)

    async def everywhere(self) -> None:
        """Call after the commit."""
        deadline = monotonic() + _UNASKED_SECONDS
        asking = self._cluster.ask_others(_Reread(), bool, _UNASKED_SECONDS)
        _, answers = await asyncio.gather(self._read(_Reread()), asking)
        if not all(answers):
            await asyncio.sleep(deadline - monotonic())

    async def _read(self, _question: _Reread) -> bool:
        for reader in self._readers:
            await reader()
        return True
