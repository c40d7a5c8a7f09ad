"""A bot's sensitive words as nodes: each has a blocking edge to every passage that holds it.

Those edges are found as walks come to them, so a new list holds at once, whatever the graph's size.
"""

import asyncio
from collections.abc import Sequence
from threading import Lock

from cachetools import LRUCache

from agent.knowledge.keys import digest
from agent.knowledge.keyword_index import Snapshot
from agent.words import Words

_REMEMBERED_CHUNKS = 20_000


class SensitiveWords:
    def __init__(self, listed: Sequence[str]) -> None:
        self.listed = listed
        self.digest = digest(listed)
        self._verdicts: LRUCache[int, bool] = LRUCache(_REMEMBERED_CHUNKS)
        self._turn = Lock()
        self._words: Words | None = None
        self._preparing: asyncio.Task[Words] | None = None

    async def words(self) -> Words:
        """A long list is slow to prepare, so all who ask meanwhile share one task."""
        if self._words is not None:
            return self._words
        if self._preparing is None:
            self._preparing = asyncio.create_task(asyncio.to_thread(self._prepared))
        return await asyncio.shield(self._preparing)

    def blocks(self, index: Snapshot, chunk_id: int) -> bool:
        if not self.listed:
            return False
        with self._turn:
            verdict = self._verdicts.get(chunk_id)
        if verdict is None:
            if (chunk := index.chunk(chunk_id)) is None:
                return True
            words = self._prepared()
            verdict = words.is_in(chunk.title) or words.is_in(chunk.text)
            with self._turn:
                self._verdicts[chunk_id] = verdict
        return verdict

    def _prepared(self) -> Words:
        with self._turn:
            if self._words is None:
                self._words = Words(self.listed)
            return self._words
