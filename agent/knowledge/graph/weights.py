"""Learned weights of edges. They hang on the keys of both ends, so other edits leave them be."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray

from agent.knowledge.graph.arrays import Keys, paired

FIRST_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class EdgeWeights:
    edges: Keys = field(default_factory=lambda: np.empty(0, np.int64))
    """Sorted."""
    values: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))

    @classmethod
    def of(cls, source_keys: Keys, target_keys: Keys, values: ArrayLike) -> Self:
        """Each from 0 to 1, for one direction. Of two for one edge, the first counts."""
        edges, firsts = np.unique(paired(source_keys, target_keys), return_index=True)
        return cls(edges, np.clip(np.asarray(values, np.float32)[firsts], 0, 1))

    @cached_property
    def digest(self) -> int:
        return crc32(self.edges.tobytes()) << 31 ^ crc32(self.values.tobytes())

    def between(self, source_keys: Keys, target_keys: Keys) -> NDArray[np.float32]:
        if not len(self.edges):
            return np.full(len(target_keys), FIRST_WEIGHT, np.float32)
        wanted = paired(source_keys, target_keys)
        at = np.minimum(self.edges.searchsorted(wanted), len(self.edges) - 1)
        return np.where(self.edges[at] == wanted, self.values[at], np.float32(FIRST_WEIGHT))
