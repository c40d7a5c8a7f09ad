"""A voted question as a node, with edges to the entries that were its candidates."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from agent.knowledge.entries import grams
from agent.knowledge.graph.arrays import Keys
from agent.knowledge.keys import digest
from agent.knowledge.meaning.vectors import Meanings, pack
from agent.knowledge.query import Context, Query
from agent.knowledge.ranking.pool import Floats

MAX_EDGES = 8
_MAX_GRAMS = 160
_FEW_WORDS = 3

# Both are stored as they are, so changing one needs a migration.
WORDS = np.dtype(
    [
        ("source", "<i8"),  # Whose weight it shares: a user, or all guests at one address.
        ("subject", "<i8"),  # Unless 0, it speaks only for questions with the same.
        ("chinese_share", "<f4"),
        ("unrelated", "<f4"),  # Its encoder's, which also tells encoders apart. 0 for none.
        ("grams", "<u2", _MAX_GRAMS),  # Padded with 0.
    ]
)
"""All that comes from the voter. It is stored once, apart from the sets, so it can be erased."""
EDGES = np.dtype(
    [
        ("vote", "<i8"),
        ("basis", "<i8"),  # Names the knowledge and the encoder that it was searched with.
        ("keys", "<i8", MAX_EDGES),  # Padded with 0.
        ("shares", "<f4", MAX_EDGES),  # Flat search's.
        ("said", "<f4", MAX_EDGES),  # The vote, shared among the entries that were shown.
        ("weights", "<f4", MAX_EDGES),  # The chance that the entry answers it, given the vote.
    ]
)
NODE = np.dtype([("words", WORDS), ("edges", EDGES), ("vector", object)])
Nodes: TypeAlias = NDArray[np.void]
"""Of the type NODE, oldest first."""


class Case(NamedTuple):
    """A question, and what flat search made of it."""

    node: np.void
    """Without edges."""
    keys: Keys
    shares: Floats
    answerable: float


def no_nodes() -> Nodes:
    return np.zeros(0, NODE)


def node_of(query: Query, context: Context, meanings: Meanings | None) -> np.void:
    node: np.void = np.zeros(1, NODE)[0]
    words = node["words"]
    # They are sorted hashes, so those that two long questions keep are a fair sample of both.
    own = grams(query.terms)[:_MAX_GRAMS]
    words["grams"][: len(own)] = own
    words["subject"], words["chinese_share"] = _subject(query, context), query.chinese_share
    words["unrelated"] = meanings.unrelated if meanings else 0
    node["vector"] = pack(meanings.asked[0]) if meanings else b""
    return node


def stacked(nodes: Sequence[np.void]) -> Nodes:
    return np.array(nodes, NODE) if nodes else no_nodes()


def _subject(query: Query, context: Context) -> int:
    """Questions that read alike can differ in a number, or in what they follow up."""
    terms = query.terms
    numbers = sorted({*terms.codes, *filter(str.isdigit, terms.stems)})
    is_short = len(terms.stems) + len(terms.characters) / 2 <= _FEW_WORDS
    before = context.texts[:1] if query.refers_back or is_short else []
    return digest((numbers, [Query(text).wording for text in before])) if numbers or before else 0
