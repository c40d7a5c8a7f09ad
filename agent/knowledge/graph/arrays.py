"""One version of a bot's graph, as arrays. A node is a position in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Keys: TypeAlias = NDArray[np.int64]
Positions: TypeAlias = NDArray[np.int32]


class Edge(IntEnum):
    """Among equal paths, and for two edges between the same nodes, the earlier kind wins."""

    NEXT = 0
    LINK = 1
    CONFIRMED = 2
    BACKLINK = 3
    PREVIOUS = 4
    SIMILAR = 5


class Lookup:
    """Finds the first position of each of many keys at once."""

    def __init__(self, keys: Keys) -> None:
        self._keys, firsts = np.unique(keys, return_index=True)
        self._firsts = firsts.astype(np.int32)

    def __call__(self, wanted: Keys | Sequence[int]) -> Positions:
        """-1 for one that is absent."""
        wanted = np.asarray(wanted, np.int64)
        if not len(self._keys):
            return np.full(wanted.shape, -1, np.int32)
        at = np.minimum(self._keys.searchsorted(wanted), len(self._keys) - 1)
        return np.where(self._keys[at] == wanted, self._firsts[at], np.int32(-1))


@dataclass(frozen=True, eq=False)
class Graph:
    """Chunks come first, in the order of their documents, and confirmed questions after them."""

    keys: Keys
    chunk_ids: Keys
    """0 for a confirmed question."""
    page_ends: Positions
    """For each chunk, the position after the last one of its file or web page."""
    starts: Positions
    """The edges that leave node n are those from `starts[n]` up to `starts[n + 1]`."""
    targets: Positions
    kinds: NDArray[np.uint8]
    find: Lookup
    """Nodes by their keys."""

    def sources(self) -> Positions:
        """The node that each edge leaves."""
        return np.repeat(np.arange(len(self.keys), dtype=np.int32), np.diff(self.starts))


def paired(first: Keys, second: Keys) -> Keys:
    """One key for two, in that order. Stored weights depend on it."""
    return first * np.int64(0x2545F4914F6CDD1D) + second
