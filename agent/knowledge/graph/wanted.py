"""Weighted terms, and how much of them a view holds."""

from collections.abc import Iterable, Mapping

from agent.knowledge.entries import Entry, hashes


class Wanted:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = weights
        self._total = sum(weights.values()) or 1
        self._hashed = {term: hashes([term]).tobytes() for term in weights}

    def held_by(self, entry: Entry) -> set[str]:
        return {term for term, hashed in self._hashed.items() if hashed in entry.hashes}

    def share(self, terms: Iterable[str]) -> float:
        return sum(sorted(map(self._weights.__getitem__, terms))) / self._total
