"""One bot's vectors in ChromaDB. It can be deleted at any time, and is rebuilt from SQL.

Everything here blocks. One thread may write while another reads.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from threading import Lock

import numpy as np
from cachetools import LRUCache
from chromadb.errors import InternalError
from numpy.typing import NDArray

from agent.knowledge.keyword_index import FORMAT
from agent.knowledge.meaning.chroma import Chroma
from agent.knowledge.meaning.vectors import pack, unpack
from storage.paging import pages

_PAGE = 2000
_NEAREST_LINES = 30
_CACHE_BYTES = 64 * 2**20


class VectorIndex:
    """A record is one line of a view. Its id is the view's, and the digest of the line's text.

    An id never stands for other content, and a view that has gone never returns. So holders that
    share a collection make the same changes, and one that comes second or late does no harm.
    """

    def __init__(self, chroma: Chroma, bot_id: str, encoder: str, dimensions: int) -> None:
        self.name = chroma.name_of(bot_id, f"{encoder}-{FORMAT}")
        self._chroma, self._dimensions = chroma, dimensions
        self._collection = chroma.client.get_or_create_collection(
            self.name, configuration={"hnsw": {"space": "ip"}}, embedding_function=None
        )
        self.lines: dict[int, list[int]] = {}
        """By view, the digests of its lines, in order."""
        # Reading a candidate's vectors back from ChromaDB takes as long as a search.
        self._recent: LRUCache[int, bytes] = LRUCache(_CACHE_BYTES, len)
        self._recent_lock = Lock()

    def load(self) -> None:
        """If the collection is damaged it is dropped, and this raises."""
        numbered: dict[int, dict[int, int]] = {}
        try:
            for start in range(0, self._collection.count(), 10 * _PAGE):
                for record in self._collection.get(limit=10 * _PAGE, offset=start, include=[])[
                    "ids"
                ]:
                    view, number, line = map(int, record.split(":"))
                    numbered.setdefault(view, {})[number] = line
            self.lines = {v: [own[n] for n in sorted(own)] for v, own in numbered.items()}
            self.nearest(np.ones((1, self._dimensions), np.float32))
        except Exception as error:
            # A server that is only slow or away has lost nothing.
            if not self._chroma.is_shared or isinstance(error, InternalError):
                self._chroma.client.delete_collection(self.name)
            raise

    def is_whole(self) -> bool:
        """Whether the collection has as many records as were put there."""
        return self._collection.count() >= sum(map(len, self.lines.values()))

    def add(self, lines: Mapping[int, list[int]], vectors: Mapping[int, bytes]) -> None:
        """In one step, so that a crash leaves no view in part."""
        packed = {view: b"".join(map(vectors.__getitem__, own)) for view, own in lines.items()}
        self._collection.add(_records(lines), unpack(b"".join(packed.values()), self._dimensions))
        self.lines.update(lines)
        with self._recent_lock:
            self._recent.update(packed)

    def remove(self, views: Iterable[int]) -> None:
        for page in pages(_records({view: self.lines.pop(view) for view in views}), _PAGE):
            self._collection.delete(list(page))

    def nearest(self, probes: NDArray[np.float32]) -> list[list[int]]:
        """For each probe, views, nearest first."""
        found = self._collection.query(probes, n_results=_NEAREST_LINES, include=[])["ids"]
        return [list(dict.fromkeys(int(r.partition(":")[0]) for r in own)) for own in found]

    def vectors(self, views: Sequence[int]) -> dict[int, bytes]:
        """Of those that it holds."""
        held = {view: own for view in views if (own := self.lines.get(view))}
        with self._recent_lock:
            found = {view: self._recent[view] for view in held if view in self._recent}
        if absent := {view: own for view, own in held.items() if view not in found}:
            rows: dict[str, bytes] = {}
            for page in pages(_records(absent), _PAGE):
                got = self._collection.get(list(page), include=["embeddings"])
                rows.update(zip(got["ids"], map(pack, np.asarray(got["embeddings"])), strict=True))
            for view, own in absent.items():
                if all(record in rows for record in (_records({view: own}))):
                    found[view] = b"".join(map(rows.__getitem__, _records({view: own})))
            with self._recent_lock:
                self._recent.update(found)
        return found

    def digests(self) -> set[int]:
        return set(chain.from_iterable(self.lines.values()))


def _records(lines: Mapping[int, list[int]]) -> list[str]:
    return [f"{view}:{n}:{line}" for view, own in lines.items() for n, line in enumerate(own)]
