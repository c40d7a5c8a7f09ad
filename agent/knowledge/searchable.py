"""What may be asked of a bot's knowledge on any node, whether or not it holds the indexes."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec import UNSET, Struct, UnsetType

from agent.knowledge.cache.searches import Counts, Stamp
from agent.knowledge.meaning.wire import VectorStatus
from agent.knowledge.ranking.scorer import Method
from agent.knowledge.search import Found
from agent.words import Words


class Holder(Struct):
    number: int
    label: str
    is_ready: bool | UnsetType = UNSET
    """It has loaded the bot's indexes. Only a server can tell."""


class SearchStatus(Struct):
    method: Method
    encoder: str
    vectors: VectorStatus
    chunks_to_index: int
    holders: list[Holder] | UnsetType = UNSET
    """In a cluster, the nodes that hold the bot's indexes."""


class Encoded(NamedTuple):
    vector: bytes
    unrelated: float


class Searchable(Protocol):
    """`Library` says what each does. The properties may be as of the last call."""

    @property
    def counts(self) -> Counts: ...

    @property
    def is_pressed(self) -> bool: ...

    @property
    def has_votes(self) -> bool: ...

    def keeps(self, stamp: Stamp) -> bool: ...

    async def words(self) -> Words: ...

    async def is_empty(self) -> bool: ...

    async def stamp(self) -> Stamp: ...

    async def search(
        self,
        question: str,
        earlier: Sequence[str],
        limit: int,
        *,
        per_document: bool = False,
        with_related: bool = True,
        turn: str = "",
    ) -> Found: ...

    async def meaning_of(self, question: str) -> Encoded | None: ...

    async def report(self) -> SearchStatus: ...

    async def refresh(self) -> None: ...

    async def follow_edit(self) -> None: ...

    async def follow_weights(self) -> None: ...
