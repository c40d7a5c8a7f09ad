"""Cuts text into the smallest pieces that read alone: sentences, list items, table rows, code."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_PIECE_BYTES = 1000
"""Sizes are in UTF-8 bytes, which track meaning about equally in Chinese and English."""

MAX_HEAD_LENGTH = 300
"""Of each line of a table's header, in characters."""

_BLOCK = re.compile(
    r"^ {0,3}(?P<fence>```|~~~)[^\n]*+\n(?P<code>.*?)(?:^ {0,3}(?P=fence)[`~ \t]*+$\n*|\Z)"
    rf"|(?P<head>^\|[^\n]{{0,{MAX_HEAD_LENGTH}}}\n\|[-:| \t]{{2,{MAX_HEAD_LENGTH}}}\n)"
    r"(?P<rows>(?:\|[^\n]*+\n?)++\n*)",
    re.MULTILINE | re.DOTALL,
)
_SENTENCE_END = re.compile(
    r"[。！？]++[”’」』）]*+\s*+"
    r"|(?<!^\d)(?<!^\d\d)(?<!\b[A-Z])[.!?][\"”’)]?\s++(?![a-z])"
    r"|\n\s*\n|\n(?=[ \t]{0,8}(?:[-*+>•]|\d+[.)、]))",
    re.MULTILINE,
)


class Piece(NamedTuple):
    text: str
    """With the white space that follows it."""
    head: str = ""
    """For a table row, the table's header."""


def size_of(text: str) -> int:
    return len(text.encode())


def split_pieces(text: str) -> Iterator[Piece]:
    position = 0
    for block in _BLOCK.finditer(text):
        yield from _split_prose(text[position : block.start()])
        position = block.end()
        if block["head"]:
            for row in re.findall(r"[^\n]+\n*", block["rows"]):
                yield from (Piece(part, block["head"]) for part in _cut(row))
        elif size_of(block[0]) <= MAX_PIECE_BYTES:
            yield Piece(block[0])
        else:
            fence = block["fence"]
            for part in _cut(block["code"]):
                yield Piece(f"{fence}\n{part.rstrip()}\n{fence}\n")
    yield from _split_prose(text[position:])


def join_pieces(pieces: Iterable[Piece]) -> str:
    parts, head = [], ""
    for piece in pieces:
        if piece.head != head:
            head = piece.head
            parts.append(head)
        parts.append(piece.text)
    return "".join(parts).strip()


def _split_prose(text: str) -> Iterator[Piece]:
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        yield from map(Piece, _cut(text[start:end]))
        start = end


def _cut(text: str) -> Iterator[str]:
    """Split what is too long at a line break, a comma or a space, and failing those anywhere."""
    start = 0
    while start < len(text):
        window = text[start : start + MAX_PIECE_BYTES].encode()[:MAX_PIECE_BYTES]
        part = window.decode(errors="ignore")
        if start + len(part) < len(text):
            breaks = (part.rfind(mark, len(part) // 2) for mark in "\n；;，, ")
            part = part[: next((at + 1 for at in breaks if at > 0), len(part))]
        yield part
        start += len(part)
