"""The two ways a chunk is found: by the questions it answers, and by what its text says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.knowledge.chunks import Chunk
from agent.knowledge.sentences import Piece, join_pieces, size_of, split_pieces

# About the 128 tokens that small encoders read.
_WINDOW_BYTES = 480
_TITLE_LENGTH = 100
_LABEL_BYTES = 64
_IS_PROSE = re.compile(r"[，。、；！]|[,.;!](\s|$)")


class View(NamedTuple):
    id: int
    """The chunk's id for its text, and the negative of it for its questions."""
    lines: list[str]
    """Each is compared with a query by itself: a phrasing, or a few sentences."""
    title: str = ""

    @property
    def encoded_lines(self) -> list[str]:
        title = self.title[-_TITLE_LENGTH:]
        return [f"{title}\n{line}" for line in self.lines] if title else self.lines


def views_of(chunk_id: int, chunk: Chunk) -> Iterator[View]:
    asked = f"{chunk.phrasings}\n{chunk.learned}".split("\n")
    if questions := [question for question in dict.fromkeys(asked) if question.strip()]:
        yield View(-chunk_id, questions)
    if not chunk.phrasings:
        yield View(chunk_id, _windows(chunk.text), chunk.title)
    # An answer such as "Yes" or "7 days" says nothing of its subject.
    elif size_of(chunk.text) > _LABEL_BYTES or _IS_PROSE.search(chunk.text):
        yield View(chunk_id, _windows(chunk.text))


def _windows(text: str) -> list[str]:
    count = -(-size_of(text) // _WINDOW_BYTES)
    if count <= 1:
        return [text]
    # Equal parts, so that no scrap is left at the end.
    share = size_of(text) / count
    groups: list[list[Piece]] = [[] for _ in range(count)]
    position = 0
    for piece in split_pieces(text):
        size = size_of(piece.text)
        groups[min(int((position + size / 2) / share), count - 1)].append(piece)
        position += size
    return list(filter(None, map(join_pieces, groups))) or [text]
