"""Gathers a PDF's characters into lines, and tells which of them wrapping broke."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec import Struct

from agent.knowledge.reading.parsers.pdf_page import Character
from agent.knowledge.reading.parsers.wrapping import HAN, ITEM, starts_item, unwrap

_SPACE_IN_CHINESE = re.compile(f"(?<=[{HAN}]) (?=[{HAN}])")
_FIRST_WORD = re.compile(f"[^\\s{HAN}]+|.")


class Span(Struct):
    """Text with no wide gap in it."""

    text: str
    left: float
    right: float


class Line(Struct):
    spans: list[Span]
    top: float
    bottom: float
    size: float
    is_bold: bool
    order: int
    """Of its first character on the page."""

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)

    @property
    def left(self) -> float:
        return self.spans[0].left

    @property
    def right(self) -> float:
        return self.spans[-1].right


def lines_of(characters: Iterable[tuple[int, Character]]) -> list[Line]:
    lines: list[Line] = []
    line, span = None, Span("", 0, 0)
    for order, (text, (left, top, right, bottom), (size, is_bold, _)) in characters:
        is_beside = line and top < line.bottom - size / 2 and bottom > line.top + size / 2
        if not (line and is_beside and left > span.right - 3 * size):
            span = Span(text.lstrip(), left, right)
            lines.append(line := Line([span], top, bottom, size, is_bold, order))
            continue
        if left - span.right > 1.2 * size and not ITEM.fullmatch(span.text + " "):
            line.spans.append(span := Span(text.lstrip(), left, right))
        else:
            span.text += text
            span.right = right
        line.is_bold &= is_bold
        if size > line.size or (len(span.text) < 4 and len(line.spans) == 1):
            line.size = size  # Not that of a bullet or a large initial.
    for line in lines:
        for span in line.spans:
            span.text = _SPACE_IN_CHINESE.sub("", span.text)
    return lines


def is_wrapped(line: Line, following: Line, margin: float) -> bool:
    """Whether `following` starts a new line only because its first word did not fit."""
    text = following.text
    word = _FIRST_WORD.match(text)
    needed = (len(word[0]) * 0.6 + 1.5 if word and word[0].isascii() else 2.5) * line.size
    return line.right + needed > margin and not starts_item(text)


def text_in_cell(lines: Sequence[Line], left: float, right: float) -> str:
    text = lines[0].text if lines else ""
    padding = min(min((line.left for line in lines), default=left) - left, 8)
    for line, following in pairwise(lines):
        is_broken = is_wrapped(line, following, right - padding) and line.text[-1] not in "?？"
        text = unwrap(text, following.text) if is_broken else f"{text}\n{following.text}"
    return text
