"""One bot's searchable knowledge: an index that follows SQL."""

import asyncio
import logging
from pathlib import Path
from time import monotonic

from filelock import AsyncFileLock

from agent.knowledge.chunk_rows import pages
from agent.knowledge.keys import digest
from agent.knowledge.keyword_index import FORMAT, KeywordIndex, Snapshot
from agent.knowledge.search import Hit, search
from agent.knowledge.store import KnowledgeStore
from storage.database import driver_error

log = logging.getLogger(__name__)

_FRESHNESS_WAIT_SECONDS = 3.0


class IndexUnavailable(Exception):
    """No version of the index has loaded."""


class Library:
    def __init__(self, store: KnowledgeStore, bot_id: str, index_root: Path) -> None:
        self._store = store
        self._bot_id = bot_id
        self._folder = index_root / f"{bot_id}.keywords-{FORMAT}"
        self._snapshot: Snapshot | None = None
        self._version = -1
        self._update: asyncio.Task[None] | None = None
        self._wait_until = 0.0

    @property
    def is_loaded(self) -> bool:
        return self._snapshot is not None

    async def is_empty(self) -> bool:
        return (await self._current()).size == 0

    async def search(
        self, question: str, previous_question: str, limit: int, *, per_document: bool = False
    ) -> list[Hit]:
        index = await self._current()
        return await asyncio.to_thread(
            search, index, question, previous_question, limit, per_document=per_document
        )

    async def refresh(self) -> None:
        """Wait until the index has caught up, however long that takes."""
        if update := await self._update_if_behind():
            await asyncio.wait([update])

    async def close(self) -> None:
        if self._update is not None:
            self._update.cancel()
            await asyncio.wait([self._update])

    async def _current(self) -> Snapshot:
        if update := await self._update_if_behind():
            # A question right after an import sees it, but a long rebuild holds nobody up.
            patience = max(self._wait_until - monotonic(), 0) if self._snapshot else None
            await asyncio.wait([update], timeout=patience)
        if self._snapshot is None:
            raise IndexUnavailable(self._bot_id)
        return self._snapshot

    async def _update_if_behind(self) -> asyncio.Task[None] | None:
        if await self._store.version(self._bot_id) == self._version:
            return None
        if self._update is None or self._update.done():
            self._update = asyncio.create_task(self._catch_up())
            self._wait_until = monotonic() + _FRESHNESS_WAIT_SECONDS
        return self._update

    async def _catch_up(self) -> None:
        try:
            # The server and the command line share the index, and take turns as its writer.
            async with AsyncFileLock(f"{self._folder}.lock"):
                while (version := await self._store.version(self._bot_id)) != self._version:
                    if snapshot := await self._apply_changes(version):
                        self._snapshot, self._version = snapshot, version
        except Exception as error:
            log.error("Could not index %s's knowledge: %s", self._bot_id, driver_error(error))

    async def _apply_changes(self, version: int) -> Snapshot | None:
        """None if a source was replaced while it was being read."""
        index = await asyncio.to_thread(KeywordIndex, self._folder)
        try:
            held = await asyncio.to_thread(lambda: index.snapshot().revisions())
            manifests = await self._store.manifests(self._bot_id, -1)
            wanted = {f"{digest(each.ids.tobytes()):x}": each.ids for each in manifests}
            await asyncio.to_thread(index.remove, [name for name in held if name not in wanted])
            for revision in wanted.keys() - held.keys():
                for ids in pages(wanted[revision]):
                    found = await self._store.read(ids)
                    if len(found) < len(ids) and await self._store.version(self._bot_id) != version:
                        return None
                    page = [found[chunk_id] for chunk_id in ids if chunk_id in found]
                    await asyncio.to_thread(index.add, revision, page)
            await asyncio.to_thread(index.commit)
        finally:
            await asyncio.to_thread(index.close)
        return await asyncio.to_thread(index.snapshot)
