"""Keeps the slices true to SQL. Nothing is built until somebody searches."""

import asyncio
import logging
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic

from agent.desk.erasures import Erasures
from agent.desk.search import building
from agent.desk.search.rows import rows_in
from agent.desk.search.slices import Shelf, Slice, SliceReader
from agent.knowledge.keyword_index import IndexDamaged
from agent.knowledge.processes import LOW_PRIORITY, child_process
from storage.database import Database

log = logging.getLogger(__name__)

_PAUSE_AFTER_FAILURE_SECONDS = 60


class SliceFollower:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._shelf = Shelf(folder)
        self._readers: dict[Slice, SliceReader] = {}
        self._turn = asyncio.Lock()
        self._builder: asyncio.Task[None] | None = None
        self._paused_until = 0.0
        self._sweeps = count()
        self._may_hold_slices = True

    @property
    def _is_building(self) -> bool:
        return self._builder is not None and not self._builder.done()

    async def current(self) -> dict[Slice, SliceReader]:
        """Those that can be searched now. Sets about building the rest."""
        async with self._turn:
            for each in await self._swept():
                if each not in self._readers:
                    await self._open(each)
            is_free = not self._is_building and monotonic() >= self._paused_until
            if is_free and await building.next_gap(self._database, list(self._readers)):
                self._builder = asyncio.create_task(self._build())
            return dict(self._readers)

    async def sweep(self) -> None:
        """Deletes the slices that hold words of an erased message, or lack a message."""
        if self._may_hold_slices or self._builder:
            async with self._turn:
                await self._swept()
                await self._recount()

    async def discard(self, old: Slice) -> None:
        self._readers.pop(old, None)
        await asyncio.to_thread(self._shelf.remove, old)

    async def close(self) -> None:
        if self._builder:
            self._builder.cancel()
            await asyncio.wait([self._builder])

    async def _swept(self) -> list[Slice]:
        if not self._is_building:
            self._builder = None
            await asyncio.to_thread(self._shelf.clear_leftovers)
        found, kept = await asyncio.to_thread(self._shelf.slices), []
        if found:
            erasures = await Erasures.read(self._database)
            kept = [each for each in found if erasures.among(*each.span) == each.erasures]
        for old in {*found, *self._readers}.difference(kept):
            await self.discard(old)
        self._may_hold_slices = bool(kept)
        return kept

    async def _recount(self) -> None:
        """The newest, and one more in turn. A node that was frozen can commit an old id."""
        if opened := sorted(self._readers):
            for each in {opened[-1], opened[next(self._sweeps) % len(opened)]}:
                if not await self._is_whole(each):
                    await self.discard(each)

    async def _is_whole(self, own: Slice) -> bool:
        return await rows_in(self._database, own.span, own.rows + 1) == own.rows

    async def _open(self, new: Slice) -> None:
        # While the server was down, history may have been imported or the database replaced.
        if await self._is_whole(new):
            with suppress(IndexDamaged):
                self._readers[new] = await asyncio.to_thread(SliceReader, self._shelf, new)
                return
        await self.discard(new)

    async def _build(self) -> None:
        order = building.Order(self._database.engine.url, self._shelf.folder)
        async with child_process(building.__name__, order, LOW_PRIORITY) as process:
            if await process.wait():
                log.warning("Older conversations cannot be searched: indexing them failed.")
                self._paused_until = monotonic() + _PAUSE_AFTER_FAILURE_SECONDS
