"""The unit of search: a short passage, or an FAQ entry."""

from collections.abc import Iterator

from msgspec import Struct

from agent.knowledge.sentences import Piece, join_pieces, size_of, split_pieces

MAX_CHUNK_BYTES = 1500


class Chunk(Struct, frozen=True):
    document_id: str
    title: str
    text: str
    """A passage, or an FAQ entry's answer."""
    phrasings: str = ""
    """An FAQ entry's questions, one a line."""
    page: int = 0
    """From 1, in formats that have pages."""
    url: str = ""
    links: str = ""
    """The addresses or files that the text links to, one a line."""
    learned: str = ""
    """Customers' questions that this is known to answer, one a line. Searched, and never shown."""

    @property
    def searched_text(self) -> str:
        return self.phrasings or f"{self.title}\n{self.text}"


def chunk_passage(document_id: str, title: str, text: str) -> Iterator[Chunk]:
    group: list[Piece] = []
    size = 0
    groups = [group]
    for piece in split_pieces(text):
        size += (piece_size := size_of(piece.text))
        if size > MAX_CHUNK_BYTES:
            groups.append(group := [])
            size = piece_size
        group.append(piece)
    for joined in filter(None, map(join_pieces, groups)):
        yield Chunk(document_id, title, joined)
