"""Keeps one bot's graph in step with its keyword index, and so with SQL."""

import asyncio
import logging
from contextlib import suppress
from math import inf
from time import monotonic

import numpy as np

from agent.knowledge.graph.arrays import Graph, Keys
from agent.knowledge.graph.building import Order, build_apart, make_rows
from agent.knowledge.graph.edges import join
from agent.knowledge.graph.nodes import Nodes, Row
from agent.knowledge.graph.rows import NodeRows, in_order
from agent.knowledge.keyword_follower import KeywordFollower
from agent.knowledge.processes import give_back_memory
from agent.knowledge.store import KnowledgeStore
from storage.database import driver_error

log = logging.getLogger(__name__)

_SMALL_CHANGE = 1000
_SHORT_BACKLOG = 10_000
_LOAD_SECONDS = 30
_SMALL_INDEX = 10_000
_PATIENCE_SECONDS = 1.0
# With nobody asking, a crawl's many commits are taken together, and a short command does nothing.
_IDLE_SECONDS = 3.0
_RETRY_SECONDS = 30.0


class GraphFollower:
    def __init__(self, store: KnowledgeStore, bot_id: str, keywords: KeywordFollower) -> None:
        self.nodes = Nodes.of([])
        self.graph: Graph = join(self.nodes, self.nodes.ids)
        self.version = -1
        self.pending = 0
        """How many chunks a large change has brought, while their nodes are being made."""
        self._saved_version = -1
        self._wanted_version = -1
        self._store = store
        self._bot_id = bot_id
        self.keywords = keywords
        self._rows = NodeRows(store.database, bot_id)
        self._update: asyncio.Task[None] | None = None
        self._is_wanted = asyncio.Event()
        self._progress = asyncio.Event()
        self._wait_until = 0.0
        self._retry_at = 0.0
        keywords.on_change = self._follow_soon

    async def catch_up_briefly(self) -> None:
        """A question right after a small edit to small knowledge sees it. No other waits."""
        if self.version == (version := self.keywords.version):
            return
        self.hurry()
        with suppress(TimeoutError):
            while self.version < version and self._is_updating and self._is_quick:
                async with asyncio.timeout(self._wait_until - monotonic()):
                    await self._progress.wait()

    def hurry(self) -> None:
        self._follow_soon()
        self._wanted_version = self.keywords.version
        if not self._is_wanted.is_set():
            self._is_wanted.set()
            self._wait_until = monotonic() + _PATIENCE_SECONDS

    async def load(self) -> None:
        """For a command, which would otherwise end before the graph is of any use to it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOAD_SECONDS):
                await self.settle(_SHORT_BACKLOG)

    async def settle(self, most_pending: float = inf) -> None:
        """Wait until it and SQL hold what the keyword index does, or it has failed."""
        version = self.keywords.version
        self.hurry()
        while self._saved_version < version and self._is_updating and self.pending <= most_pending:
            await self._progress.wait()

    async def close(self) -> None:
        self._retry_at = inf
        if self._update is not None and self._update.cancel():
            await asyncio.wait([self._update])

    async def erase(self) -> None:
        await self.close()
        await self._rows.erase(await self._rows.ids())

    @property
    def _is_updating(self) -> bool:
        return self._update is not None and not self._update.done()

    @property
    def _is_quick(self) -> bool:
        index = self.keywords.snapshot
        return not self.pending and index is not None and index.size <= _SMALL_INDEX

    def _follow_soon(self) -> None:
        is_behind = self.version != self.keywords.version
        if is_behind and not self._is_updating and monotonic() >= self._retry_at:
            self._is_wanted.clear()
            self._update = asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        try:
            while self.version != self.keywords.version and self.keywords.snapshot:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_IDLE_SECONDS):
                        await self._is_wanted.wait()
                await self._catch_up()
        except Exception as error:
            log.error("Could not build %s's graph: %s", self._bot_id, driver_error(error))
            self._retry_at = monotonic() + _RETRY_SECONDS
        finally:
            self.pending = 0
            self._wake()

    async def _catch_up(self) -> None:
        keywords = self.keywords
        version, index, manifests = keywords.version, keywords.snapshot, keywords.manifests
        if index is None:
            return

        def compare() -> tuple[Keys, Keys, Keys]:
            # By source, so that every process numbers the nodes alike.
            order = in_order(ids for _, ids in sorted(manifests.items()))
            return order, _absent(order, self.nodes.ids), _absent(self.nodes.ids, order)

        order, new, gone = await asyncio.to_thread(compare)
        stored = await self._rows.read(new)
        missing = await asyncio.to_thread(_absent, new, stored.ids)
        made: list[Row] = []
        if len(missing) > _SMALL_CHANGE:
            self.pending = len(missing)
            self._wake()
            url = self._store.database.engine.url
            await build_apart(Order(url, self._bot_id, keywords.folder, missing))
            stored = await self._rows.read(new)
        elif len(missing):
            made = await make_rows(self._store, index, missing.tolist())

        def change() -> tuple[Nodes, Graph]:
            nodes = Nodes.joined([self.nodes.without(gone), stored, Nodes.of(made)])
            return nodes, join(nodes, order)

        is_first = self.version < 0
        self.nodes, self.graph = await asyncio.to_thread(change)
        self.version, self.pending = version, 0
        if version >= self._wanted_version:
            self._is_wanted.clear()
        self._wake()
        await self._rows.write(made)
        if is_first:  # Chunks may have gone while no process was following.
            gone = await asyncio.to_thread(_absent, await self._rows.ids(), order)
        await self._rows.erase(gone)
        self._saved_version = version
        self._wake()
        await asyncio.to_thread(give_back_memory)

    def _wake(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()


def _absent(ids: Keys, among: Keys) -> Keys:
    return ids[~np.isin(ids, among, assume_unique=True)]
