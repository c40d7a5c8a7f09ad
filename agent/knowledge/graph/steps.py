"""The way that a walk took, as people and programs are shown it."""

from typing import Literal, TypeAlias

from msgspec import Struct

EdgeName: TypeAlias = Literal["hit", "link", "next", "confirmed", "backlink", "previous", "similar"]


class Step(Struct, frozen=True):
    edge: EdgeName
    """How this node was reached. The first of a path is a hit of flat search."""
    id: str
    """Its document's. Empty, like the title, for a confirmed question, which is never shown."""
    title: str
    weight: float = 0
    """Its edge's, or for the hit its score. A path's score is the product of them."""
