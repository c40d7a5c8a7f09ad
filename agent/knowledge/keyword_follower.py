"""Keeps one bot's keyword index in step with SQL, and hands out the version to search."""

import asyncio
import logging
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic

from agent.knowledge.deletions import Deletions
from agent.knowledge.graph.blocks import Blocking
from agent.knowledge.indexing import catch_up, erase_index
from agent.knowledge.keys import new_id
from agent.knowledge.keyword_index import FORMAT, IndexDamaged, Snapshot
from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.processes import give_back_memory
from agent.knowledge.shared_read import SharedRead
from agent.knowledge.store import KnowledgeStore
from storage.database import DATABASE_ERRORS, driver_error

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 2.0
_RETRY_SECONDS = 5.0
_DAMAGED = "%s's keyword index is damaged, and is being rebuilt: %s"


class IndexUnavailable(Exception):
    """No version of the index has loaded."""


def folder_of(index_root: Path, bot_id: str) -> Path:
    return index_root / f"{bot_id}.keywords-{FORMAT}"


def folders_in(index_root: Path) -> dict[Path, str]:
    """Blocks. The keyword indexes of any format, each with its bot."""
    return {folder: folder.name.partition(".")[0] for folder in index_root.glob("*.keywords-*/")}


class KeywordFollower:
    def __init__(self, store: KnowledgeStore, bot_id: str, index_root: Path) -> None:
        self.snapshot: Snapshot | None = None
        self.version = -1
        self.manifests: Mapping[str, Sequence[int]] = {}
        """The snapshot's chunks, by source."""
        self.on_change: Callable[[], None] = lambda: None
        self.pending = 0
        """How many chunks of a large change are still to be indexed."""
        self.is_stuck = False
        """Its last update failed, and not for want of the database."""
        self._store = store
        self._bot_id = bot_id
        self.folder = folder_of(index_root, bot_id)
        self._live = LiveChunks(store, bot_id)
        self._read_version = SharedRead(partial(store.version, bot_id), store.database.commit_mark)
        self._content = 0
        self._own_mark = new_id()
        self._blocking = Blocking(store, bot_id)
        self._deletions: Deletions | None = None
        self._update: asyncio.Task[None] | None = None
        self._progress = asyncio.Event()
        self._wait_until = 0.0
        self._retry_at = 0.0

    async def current(self) -> Snapshot:
        return (await self.stamped())[0]

    async def stamped(self) -> tuple[Snapshot, tuple[int, ...]]:
        """A question right after an edit sees it, but long indexing holds nobody up.

        Two indexes with the same stamp show the same chunks, whichever processes they are in.
        """
        version = await self.check()
        with suppress(TimeoutError):
            while self.is_reaching(version):
                patience = self._wait_until - monotonic() if self.snapshot else None
                async with asyncio.timeout(patience):
                    await self._progress.wait()
        if self.snapshot is None or self._deletions is None:
            raise IndexUnavailable(self._bot_id)
        index, stamp = self.snapshot, (self._content, version, 0)
        if self.version < version:
            # Which deletions are hidden depends on which versions this process has seen.
            stamp = (self._content, version, self._own_mark)
            index = await self._deletions.hide(version)
        return await self._blocking.apply(index, version), stamp

    async def check(self, version: int | None = None) -> int:
        """The version in SQL, unless it is given. If the index is behind, it starts to catch up."""
        if version is None:
            version = await self._read_version()
        if version != self.version and not self._is_updating and monotonic() >= self._retry_at:
            self._start_update(afresh=False)
        elif version > self.version and self._deletions:
            await self._deletions.hide(version)
        return version

    def rebuild(self, damaged: Snapshot, error: IndexDamaged) -> None:
        """Searches wait for the new index."""
        if self.snapshot and self.snapshot.is_same_commit(damaged):
            log.warning(_DAMAGED, self._bot_id, error)
            self.snapshot, self._deletions, self.version = None, None, -1
            self._start_update(afresh=True)

    async def rewrite(self) -> None:
        """Builds the index afresh. Meanwhile the last snapshot serves from its open files."""
        self.version = -1
        self._start_update(afresh=True)
        await self.refresh()

    async def refresh(self) -> None:
        """Wait until the index has all that SQL holds now, however long that takes."""
        version = await self.check()
        while self.is_reaching(version):
            await self._progress.wait()

    def is_reaching(self, version: int) -> bool:
        return self.version < version and self._is_updating

    async def close(self) -> None:
        # Objects from start-up are frozen, so a cycle among them would never be freed.
        self.on_change = lambda: None
        await _end(self._update)
        await self._read_version.finish()

    async def erase(self) -> None:
        await self.close()
        await erase_index(self.folder)

    @property
    def _is_updating(self) -> bool:
        return self._update is not None and not self._update.done()

    def _start_update(self, *, afresh: bool) -> None:
        self._update = asyncio.create_task(self._follow(self._update, afresh))
        self._wait_until = monotonic() + _PATIENCE_SECONDS

    async def _follow(self, earlier: asyncio.Task[None] | None, afresh: bool) -> None:
        try:
            await _end(earlier)
            try:
                await self._catch_up(afresh)
            except IndexDamaged as error:
                log.warning(_DAMAGED, self._bot_id, error)
                await self._catch_up(afresh=True)
        except Exception as error:
            log.error("Could not index %s's knowledge: %s", self._bot_id, driver_error(error))
            # A full disk would otherwise have each search start a child and write to the log.
            if not isinstance(error, DATABASE_ERRORS):
                self.is_stuck, self._retry_at = True, monotonic() + _RETRY_SECONDS
        finally:
            self._wake()

    async def _catch_up(self, afresh: bool) -> None:
        if afresh:
            await erase_index(self.folder)
        elif self.snapshot is None:
            await asyncio.to_thread(self._remove_other_formats)
        while await self._store.version(self._bot_id) != self.version:
            snapshot = await catch_up(self._live, self.folder, self._note_long_work)
            # A version alone would recur, after a restore or for a new bot with an old id.
            content = await asyncio.to_thread(self._live.digest)
            self.snapshot, self._content = snapshot, content
            self.version, self._deletions = self._live.version, Deletions(self.snapshot, self._live)
            self.pending, self._wait_until = 0, monotonic() + _PATIENCE_SECONDS
            self.manifests, self.is_stuck = self._live.manifests, False
            self._wake()
            self.on_change()
            await asyncio.to_thread(give_back_memory)

    def _note_long_work(self, pending: int) -> None:
        self.pending, self._wait_until = pending, 0
        self._wake()

    def _wake(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()

    def _remove_other_formats(self) -> None:
        for folder, bot_id in folders_in(self.folder.parent).items():
            if bot_id == self._bot_id and folder != self.folder:
                shutil.rmtree(folder, ignore_errors=True)


async def _end(task: asyncio.Task[None] | None) -> None:
    if task is not None and task.cancel():
        await asyncio.wait([task])
