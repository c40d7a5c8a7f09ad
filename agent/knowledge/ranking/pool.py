"""The candidates for one question, laid out as arrays with a row for each line."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from agent.knowledge.entries import Entry, hashes

Floats: TypeAlias = NDArray[np.float32]


class Pool:
    """Each entry's rows are its title, which may be empty, and then its lines."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.is_asked = np.array([entry.id < 0 for entry in entries])
        """Which entries are questions, and not text."""
        self.sizes = np.array([len(entry.lengths) for entry in entries])
        self.titles = np.array([0, *accumulate(len(entry.lengths) for entry in entries[:-1])])
        """Each entry's first row."""
        self.lengths = np.array(list(chain.from_iterable(entry.lengths for entry in entries)))
        self.owners = np.repeat(np.arange(len(entries)), self.sizes)
        self._hashes = np.frombuffer(b"".join(entry.hashes for entry in entries), np.uint32)

    def count(self, terms: Sequence[str]) -> Floats:
        """How often each row holds each of these distinct terms."""
        rows = len(self.lengths)
        wanted = np.frombuffer(hashes(terms), np.uint32)
        # A sieve on the low bits leaves few hashes to look up.
        sieve = np.zeros(0x10000, np.bool_)
        sieve[wanted.astype(np.uint16)] = True
        (places,) = sieve.take(self._hashes.astype(np.uint16)).nonzero()
        found, order = self._hashes[places], wanted.argsort()
        columns = order[np.minimum(wanted[order].searchsorted(found), len(terms) - 1)]
        cells = self.lengths.cumsum().searchsorted(places, "right") * len(terms) + columns
        counts = np.bincount(cells[wanted[columns] == found], minlength=rows * len(terms))
        return counts.reshape(rows, -1).astype(np.float32)

    def best(self, by_row: Floats) -> Floats:
        return np.maximum.reduceat(by_row, self.titles)

    def total(self, by_row: Floats) -> Floats:
        return np.add.reduceat(by_row, self.titles)
