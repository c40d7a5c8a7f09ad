"""The unit of search: a short passage, or an FAQ entry."""

import zlib
from collections.abc import Iterator

from msgspec import Struct

from agent.knowledge.links import without_targets
from agent.knowledge.sentences import Piece, join_pieces, size_of, split_pieces

MAX_CHUNK_BYTES = 1500
_MIN_CHUNK_BYTES = 600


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
        return self.phrasings or f"{self.title}\n{without_targets(self.text)}"


def split_passage(text: str) -> Iterator[str]:
    """Cut text between sentences, and between paragraphs where it can.

    The words before a break decide whether it is taken, not its distance from the start. So after
    an edit the cuts soon fall where they did, and later chunks need no new vectors.
    """
    if size_of(text) <= MAX_CHUNK_BYTES:
        yield from filter(None, [text.strip()])
        return
    pieces = list(split_pieces(text))
    start = 0
    while start < len(pieces):
        end = _chunk_end(pieces, start)
        if part := join_pieces(pieces[start:end]):
            yield part
        start = end


def _chunk_end(pieces: list[Piece], start: int) -> int:
    size, head = 0, ""
    ends: list[int] = []
    for at in range(start, len(pieces)):
        piece = pieces[at]
        size += size_of(piece.text) + (size_of(piece.head) if piece.head != head else 0)
        head = piece.head
        if size > MAX_CHUNK_BYTES and at > start:
            return max(reversed(ends), key=lambda end: _break_rank(pieces[end - 1]), default=at)
        if size >= _MIN_CHUNK_BYTES:
            ends.append(at + 1)
    return len(pieces)


def _break_rank(before: Piece) -> tuple[bool, bool, int]:
    # A colon or a question mark announces what comes next.
    is_complete = not before.text.rstrip().endswith((":", "：", "?", "？"))
    return is_complete, before.text.endswith("\n\n"), zlib.crc32(before.text.encode())
