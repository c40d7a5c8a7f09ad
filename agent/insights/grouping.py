"""Groups questions that ask the same thing. A wrong join costs more than a missed one.

It takes time by the square of their number, and memory by their length. Callers use a thread.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.insights.differences import Swaps, traits_of
from agent.knowledge.query import Query
from agent.knowledge.terms import fold

# `bench/grouping.py` measures what these give.
SAME_WORDS = 0.5
SAME_WORDS_AND_MEANING = 0.54
_MEANING_SHARE = 0.4
_SYNONYMS = 0.88
_MAX_LENGTH = 300
# A longer number is an order's or a phone's, which differs for everyone who asks.
_PERSONAL = re.compile(r"[a-z#]*\d{5}[a-z\d]*")
_WITH_NUMBER = re.compile(r"(?:(?<![a-z])[a-z]{1,3}-?|(?<![a-z])[b-hj-z] )?\d+")


class Meaning(NamedTuple):
    vector: NDArray[np.float32]
    unrelated: float
    """The cosine that its encoder gives to texts with nothing in common."""


def group(questions: Sequence[str], meanings: Sequence[Meaning | None]) -> list[list[int]]:
    """Their places, by group. Each joins the group that it is most like on average.

    A pair is compared by meaning too, if both have one.
    """
    texts = [_PERSONAL.sub(" ", fold(question[:_MAX_LENGTH])) for question in questions]
    # A shared model number is rare enough to outweigh what is asked about it.
    queries = [Query(_WITH_NUMBER.sub(" ", text)) for text in texts]
    words, swaps, traits = _Words(queries), Swaps(queries), traits_of(texts)
    has_vector = np.array([each is not None for each in meanings])
    blank = next((0 * each.vector for each in meanings if each), np.zeros(1, np.float32))
    vectors = np.array([each.vector if each else blank for each in meanings])
    labels, sizes = np.zeros(len(texts), int), np.zeros(len(texts))
    groups: list[list[int]] = []
    for at, meaning in enumerate(meanings):
        shared = words.likeness(at)[:at]
        lead, is_swap = shared - SAME_WORDS, swaps.of(at)[:at]
        if meaning:
            alike = (vectors[:at] @ meaning.vector - meaning.unrelated) / (1 - meaning.unrelated)
            both = _MEANING_SHARE * alike + (1 - _MEANING_SHARE) * shared
            lead = np.where(has_vector[:at], both - SAME_WORDS_AND_MEANING, lead)
            is_swap &= alike < _SYNONYMS
        lead[is_swap] = -np.inf
        for trait in traits[traits[:, at] != 0]:
            lead[(trait[:at] != 0) & (trait[:at] != trait[at])] = -np.inf
        leads = np.bincount(labels[:at], lead, len(groups)) / sizes[: len(groups)]
        if not groups or leads[best := int(leads.argmax())] < 0:
            best = len(groups)
            groups.append([])
        groups[best].append(at)
        labels[at] = best
        sizes[best] += 1
    return groups


class _Words:
    """Cosines of terms, weighted by their rarity among these questions."""

    def __init__(self, queries: Sequence[Query]) -> None:
        holders = Counter(term for query in queries for term in query.boosts)
        # Smoothed, or in a short list the words that two questions share would count least.
        rarity = {term: log((len(queries) + 100) / (n + 10) + 1) for term, n in holders.items()}
        postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        self._rows = []
        for at, query in enumerate(queries):
            weights = {term: boost * rarity[term] for term, boost in query.boosts.items()}
            length = sum(weight**2 for weight in weights.values()) ** 0.5
            self._rows.append(row := {t: w / length for t, w in weights.items() if holders[t] > 1})
            for term, weight in row.items():
                postings[term].append((at, weight))
        self._postings = {
            term: tuple(map(np.array, zip(*own, strict=True))) for term, own in postings.items()
        }

    def likeness(self, at: int) -> NDArray[np.float64]:
        sums = np.zeros(len(self._rows))
        for term, weight in self._rows[at].items():
            places, weights = self._postings[term]
            sums[places] += weight * weights
        return sums
