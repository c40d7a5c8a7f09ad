"""Plain text, which is also what Excel calls a table that it saves with tabs."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent

from agent.knowledge.reading.blocks import Block, Heading, Paragraph
from agent.knowledge.reading.columns import is_faq_header
from agent.knowledge.reading.parsers.delimited import read_delimited
from agent.knowledge.reading.parsers.wrapping import ends_sentence, starts_item, unwrap
from agent.knowledge.reading.source import Source, tidy

_LONGEST_HEADING = 30
_UNDERLINED = re.compile(r"(\S.{0,100})\n([=-])\2{2,}")
_NUMBERED = re.compile(
    r"(?:(?P<section>\d{1,2}(?:\.\d{1,2})+)(?:\. |(?= .*[?？]$))|(?P<step>\d{1,3}(?:\. |、))"
    r"|Chapter \d+\b|第 ?[一二三四五六七八九十\d]+ ?章|[一二三四五六七八九十]+、)"
    r".{1,200}(?<![.。,，;；:：])"
)


def parse(source: Source) -> Iterator[Block]:
    text = source.text()
    if _is_table(text):
        yield read_delimited(text, "\t")
        return
    parts = [part.strip("\n") for part in tidy(text).split("\n\n") if part.strip()]
    width = _wrapping_width(text)
    for part, following in pairwise([*parts, ""]):
        yield _heading(part, following, width) or Paragraph(_unwrapped(part, width))


def _heading(part: str, following: str, width: int) -> Heading | None:
    if underlined := _UNDERLINED.fullmatch(part):
        return Heading(2 + (underlined[2] == "-"), underlined[1])
    text = _unwrapped(part, width)
    if part[0].isspace() or not following or not (numbered := _NUMBERED.fullmatch(text)):
        return None
    # "1. Open the lid" is a step, unless it asks something or has text indented under it.
    if numbered["step"] and not (text.endswith(("?", "？")) or following[0].isspace()):
        return None
    return Heading(2 + (numbered["section"] or "").count("."), text)


def _wrapping_width(text: str) -> int:
    """Where a program broke the lines, or 0 if they end where their author ended them."""
    lines = [line.rstrip() for line in text[:20_000].splitlines() if line.strip()]
    widths = sorted(_width_of(line) for line in lines)
    width = widths[len(widths) * 9 // 10] if widths else 0
    cut = sum(width - 8 < _width_of(line) <= width and not ends_sentence(line) for line in lines)
    return width if 60 <= width <= 100 and cut > max(5, len(lines) / 5) else 0


def _unwrapped(part: str, width: int) -> str:
    """Without its indent too, which Markdown would take for code."""
    if not width:
        return dedent(part)
    lines = part.split("\n")
    joined = [lines[0].strip()]
    for above, line in pairwise(lines):
        if _width_of(above) > width - 16 and not starts_item(line.strip()):
            joined[-1] = unwrap(joined[-1], line.strip())
        else:
            joined.append(line.strip())
    return "\n".join(joined)


def _width_of(line: str) -> int:
    """A Chinese character takes three bytes and two columns."""
    return (len(line.encode()) + len(line)) // 2


def _is_table(text: str) -> bool:
    lines = [line for line in text[:20_000].splitlines() if line.strip()][:50]
    rows = [cells for line in lines if len(cells := line.strip().split("\t")) > 1]
    if any(map(is_faq_header, rows[:3])):
        return True
    if len(rows) < 3 or max(Counter(map(len, rows)).values()) < 0.75 * len(lines):
        return False
    # A list has a tab after each bullet or number.
    return rows[0][0][-1].isalpha() and max(map(len, rows[0])) <= _LONGEST_HEADING
