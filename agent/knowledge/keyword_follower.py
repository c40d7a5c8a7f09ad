"""Keeps one bot's keyword index in step with SQL, and hands out the version to search."""

import asyncio
import logging
import shutil
from array import array
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from time import monotonic

from agent.knowledge.indexing import catch_up
from agent.knowledge.keyword_index import FORMAT, Snapshot
from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.store import KnowledgeStore
from storage.database import driver_error

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 2.0


class IndexUnavailable(Exception):
    """No version of the index has loaded."""


class KeywordFollower:
    def __init__(self, store: KnowledgeStore, bot_id: str, index_root: Path) -> None:
        self.snapshot: Snapshot | None = None
        self.version = -1
        self.pending = 0
        """How many chunks of a large change are still to be indexed."""
        self._store = store
        self._bot_id = bot_id
        self._folder = index_root / f"{bot_id}.keywords-{FORMAT}"
        self._live = LiveChunks(store, bot_id)
        self._manifests: Mapping[str, array[int]] = {}
        self._update: asyncio.Task[None] | None = None
        self._progress = asyncio.Event()
        self._wait_until = 0.0
        self._trimmed: tuple[tuple[int, int], Snapshot] | None = None

    async def current(self) -> Snapshot:
        """A question right after an edit sees it, but long indexing holds nobody up."""
        version = await self.check()
        with suppress(TimeoutError):
            while self.is_reaching(version):
                patience = self._wait_until - monotonic() if self.snapshot else None
                await asyncio.wait_for(self._progress.wait(), patience)
        if self.snapshot is None:
            raise IndexUnavailable(self._bot_id)
        return self.snapshot if self.version >= version else await self._without_deleted(version)

    async def check(self) -> int:
        """The version in SQL. If the index is behind, it starts to catch up."""
        version = await self._store.version(self._bot_id)
        if version != self.version and not self._is_updating:
            self._update = asyncio.create_task(self._catch_up())
            self._wait_until = monotonic() + _PATIENCE_SECONDS
        return version

    async def refresh(self) -> None:
        """Wait until the index has all that SQL holds now, however long that takes."""
        version = await self.check()
        while self.is_reaching(version):
            await self._progress.wait()

    def is_reaching(self, version: int) -> bool:
        return self.version < version and self._is_updating

    async def close(self) -> None:
        if self._update is not None:
            self._update.cancel()
            await asyncio.wait([self._update])

    @property
    def _is_updating(self) -> bool:
        return self._update is not None and not self._update.done()

    async def _catch_up(self) -> None:
        try:
            if self.snapshot is None:
                await asyncio.to_thread(self._remove_other_formats)
            while await self._store.version(self._bot_id) != self.version:
                self.snapshot = await catch_up(self._live, self._folder, self._note_long_work)
                self.version, self._manifests = self._live.version, self._live.manifests
                self.pending, self._wait_until = 0, monotonic() + _PATIENCE_SECONDS
                self._wake()
        except Exception as error:
            log.error("Could not index %s's knowledge: %s", self._bot_id, driver_error(error))
        finally:
            self._wake()

    def _note_long_work(self, pending: int) -> None:
        self.pending, self._wait_until = pending, 0
        self._wake()

    def _wake(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()

    async def _without_deleted(self, version: int) -> Snapshot:
        """Deletions need no index. A source that gained chunks too stays as it was, whole."""
        snapshot, held, key = self.snapshot, self._manifests, (self.version, version)
        assert snapshot
        if self._trimmed is None or self._trimmed[0] != key:
            deleted: set[int] = set()
            for now in await self._store.manifests(self._bot_id, key[0]):
                if (before := set(held.get(now.source, ()))).issuperset(now.ids):
                    deleted |= before.difference(now.ids)
            self._trimmed = key, snapshot.without(deleted)
        return self._trimmed[1]

    def _remove_other_formats(self) -> None:
        for folder in self._folder.parent.glob(f"{self._bot_id}.keywords-*/"):
            if folder != self._folder:
                shutil.rmtree(folder, ignore_errors=True)
