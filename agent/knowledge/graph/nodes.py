"""What the graph knows of each chunk: as a row of SQL, and as arrays for many chunks."""

from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from agent.knowledge import keys
from agent.knowledge.chunks import Chunk
from agent.knowledge.graph import addresses
from agent.knowledge.graph.arrays import Keys
from agent.knowledge.graph.likeness import alike
from agent.knowledge.graph.order import flow_of
from agent.knowledge.keyword_index import Snapshot

FORMAT = 1
"""Raise it when what `describe` gives changes, and every graph is built again."""


class Node(NamedTuple):
    key: int
    document: int
    section: int
    flow: int
    page: int
    name: int
    anchor: int
    anchor_above: int


class Row(NamedTuple):
    chunk_id: int
    node: str
    links: str
    alike: str
    questions: str


def describe(index: Snapshot, chunk_id: int, chunk: Chunk, location: str) -> Row:
    """Blocks."""
    node = Node(
        keys.node_key(chunk),
        keys.digest((location, chunk.url or chunk.document_id)),  # A page may come ready cut.
        keys.digest(chunk.title),
        flow_of(chunk),
        addresses.page_of(chunk, location),
        addresses.name_of(chunk),
        *addresses.anchors_of(chunk),
    )
    links = chain.from_iterable(addresses.links_of(chunk, location))
    questions = map(keys.question_key, filter(None, chunk.learned.split("\n")))
    parts = (node, links, alike(index, chunk_id, chunk), questions)
    return Row(chunk_id, *map(keys.pack_ids, parts))


@dataclass(frozen=True)
class Nodes:
    """A table for each part of a row. Each line starts with its chunk's id."""

    nodes: Keys
    links: Keys
    alike: Keys
    questions: Keys

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        ids = np.array([row.chunk_id for row in rows], np.int64)

        def table(part: int, width: int) -> Keys:
            packed = [b64decode(str(row[part])) for row in rows]
            owners = ids.repeat([len(one) // (8 * width) for one in packed])
            values = np.frombuffer(b"".join(packed), np.int64).reshape(-1, width)
            return np.column_stack([owners, values])

        widths = len(Node._fields), len(addresses.Link._fields), 1, 1
        return cls(*(table(part, width) for part, width in enumerate(widths, 1)))

    @classmethod
    def joined(cls, parts: Sequence["Nodes"]) -> Self:
        return cls(*map(np.concatenate, zip(*(part.tables for part in parts), strict=True)))

    @property
    def ids(self) -> Keys:
        return self.nodes[:, 0]

    @property
    def tables(self) -> tuple[Keys, ...]:
        return self.nodes, self.links, self.alike, self.questions

    def without(self, ids: Keys) -> "Nodes":
        return Nodes(*(t[~np.isin(t[:, 0], ids)] for t in self.tables)) if len(ids) else self
