"""Removes a PDF's running headers, footers and page numbers."""

import re
from collections import Counter

from agent.knowledge.reading.parsers.pdf_lines import Line
from agent.knowledge.reading.parsers.pdf_page import Box
from agent.knowledge.reading.parsers.pdf_tables import Grid
from agent.knowledge.reading.parsers.wrapping import ends_sentence

_MARGIN = 0.12
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page|第)? ?\d{1,4} ?页?(?: ?(?:/|of|[,，]? ?共) ?\d+ ?页?)?[-–— ]*", re.I
)
_NUMBER = re.compile(r"\d{1,4}")
_CHAPTER = re.compile(r"^CHAPTER(?= \d+\. )")
_ROMAN = re.compile(r"\b[ivx]{1,5}$")


def remove_furniture(pages: list[list[Line | Grid]], boxes: list[Box], body_size: float) -> None:
    marks = [
        {line.order: _marks(line, number) for line in _in_margins(items, box, body_size)}
        for number, (items, box) in enumerate(zip(pages, boxes, strict=True))
    ]
    uses = Counter(mark for page in marks for line in page.values() for mark in line)
    enough = 2 if len(pages) < 5 else 3

    # A running head that is the first page's largest line is the title there.
    opening = [item for items in pages[:1] for item in items if isinstance(item, Line)]
    title = max(opening, key=lambda line: line.size, default=None)

    def is_furniture(line: Line, own: list[tuple[int, str]]) -> bool:
        repeats = max(uses[mark] for mark in own)
        if line.size > body_size + 2:
            # Large type is a heading, unless nearly every page has the very same.
            return line is not title and uses[own[0]] >= max(4, 0.7 * len(pages))
        is_number = _PAGE_NUMBER.fullmatch(line.text) or _ROMAN.fullmatch(line.text)
        return bool(is_number) or repeats >= enough

    for items, page in zip(pages, marks, strict=True):
        items[:] = [
            item
            for item in items
            if isinstance(item, Grid)
            or item.order not in page
            or not is_furniture(item, page[item.order])
        ]


def _in_margins(items: list[Line | Grid], box: Box, body_size: float) -> list[Line]:
    """The outermost lines, if they are large, or stand apart from the text."""
    lines = sorted((item for item in items if isinstance(item, Line)), key=lambda line: line.top)
    depth = (box[3] - box[1]) * _MARGIN
    found: list[Line] = []
    for ordered in (lines, lines[::-1]):
        for count, line in enumerate(ordered[:3], 1):
            if box[1] + depth < (line.top + line.bottom) / 2 < box[3] - depth:
                break
            if line.size > body_size + 2:
                found.append(line)
                break
            inner = ordered[count : count + 1]
            is_apart = not inner or abs(inner[0].top - line.top) > 1.7 * line.size
            if is_apart or line.size < body_size:
                found += ordered[:count]
    return found


def _marks(line: Line, page: int) -> list[tuple[int, str]]:
    """What the line has in common with its like on other pages."""
    text = line.text
    numbers = [] if ends_sentence(text) else _NUMBER.finditer(text)
    counted = (f"{text[: n.start()]}\0{int(n[0]) - page}\0{text[n.end() :]}" for n in numbers)
    forms = [text, *counted, _ROMAN.sub("\0", text)]
    if len(line.spans) > 1:  # LaTeX names the chapter on one side and the section on the other.
        forms += _CHAPTER.findall(text)
    return [(round(line.top / 6), form) for form in dict.fromkeys(forms)]
