"""A bot's sensitive words as nodes: each has a blocking edge to every passage that holds it.

Those edges are found as walks come to them, so a new list holds at once, whatever the graph's size.
"""

from collections.abc import Sequence
from functools import cached_property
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

    @cached_property
    def words(self) -> Words:
        """A long list blocks, the first time."""
        return Words(self.listed)

    def blocks(self, index: Snapshot, chunk_id: int) -> bool:
        if not self.listed:
            return False
        with self._turn:
            verdict = self._verdicts.get(chunk_id)
        if verdict is None:
            if not (entries := index.entries([chunk_id, -chunk_id])):
                return True
            chunk = entries[0].chunk()
            verdict = self.words.is_in(chunk.title) or self.words.is_in(chunk.text)
            with self._turn:
                self._verdicts[chunk_id] = verdict
        return verdict
