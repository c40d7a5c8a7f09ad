"""Hides deleted chunks from an index that is behind, since a deletion needs no indexing."""

import asyncio
from array import array
from collections.abc import Mapping
from copy import copy

from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.live_chunks import LiveChunks


class Deletions:
    """Each change is judged alone. One that also adds chunks waits for the index, to show whole."""

    def __init__(self, snapshot: Snapshot, indexed: LiveChunks) -> None:
        self._snapshot = snapshot
        self._seen = copy(indexed)
        self._deleted: set[int] = set()
        self._turn = asyncio.Lock()

    async def hide(self, version: int) -> Snapshot:
        """The index, less what was deleted up to this version."""
        if self._seen.version < version:
            async with self._turn:
                if self._seen.version < version:
                    await self._look()
        return self._snapshot

    async def _look(self) -> None:
        now = copy(self._seen)
        await now.read()
        if gone := await asyncio.to_thread(_only_deleted, self._seen.manifests, now.manifests):
            self._deleted = self._deleted | gone
            self._snapshot = self._snapshot.without(self._deleted)
        self._seen = now


def _only_deleted(before: Mapping[str, "array[int]"], now: Mapping[str, "array[int]"]) -> set[int]:
    gone: set[int] = set()
    for source, ids in before.items():
        if (left := now.get(source, ())) is not ids and (held := set(ids)).issuperset(left):
            gone |= held.difference(left)
    return gone
