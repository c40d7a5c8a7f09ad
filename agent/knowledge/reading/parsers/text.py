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
_LONGEST_STEP = 120
_STEP = re.compile(r"(\d{1,3})(?:\. |、)")
_GAP = re.compile(r"[^\s.*•-](?: {4}|\t| ?\.{5})")
_UNDERLINED = re.compile(r"(\S.{0,100})\n([=-])\2{2,}")
_NUMBERED = re.compile(
    r"(?:(?P<section>\d{1,2}(?:\.\d{1,2})+)(?:\. |(?= .*[?？]$))|\d{1,3}(?:\. |、)"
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
    texts = [_unwrapped(part, width) for part in parts]
    headings = [*map(_heading, parts, texts)]
    for at in {*_steps(parts, headings), *_list_items(headings)}:
        headings[at] = None
    for heading, unwrapped in zip(headings, texts, strict=True):
        yield heading or Paragraph(unwrapped)


def _heading(part: str, text: str) -> Heading | None:
    if underlined := _UNDERLINED.fullmatch(part):
        return Heading(2 + (underlined[2] == "-"), underlined[1])
    if part[0].isspace() or not (numbered := _NUMBERED.fullmatch(text)):
        return None
    return Heading(2 + (numbered["section"] or "").count("."), text)


def _steps(parts: list[str], headings: list[Heading | None]) -> Iterator[int]:
    """1, 2, 3 are steps, unless most ask something or have a long text indented under them."""
    runs: list[dict[int, bool]] = []
    last = 0
    for at, (part, following) in enumerate(pairwise([*parts, ""])):
        if headings[at] and not _UNDERLINED.fullmatch(part) and (step := _STEP.match(part)):
            if not runs or int(step[1]) <= last:
                runs.append({})
            last = int(step[1])
            is_long = following[:1].isspace() and _width_of(following) > _LONGEST_STEP
            runs[-1][at] = is_long or part.endswith(("?", "？"))
    for run in runs:
        if sum(run.values()) <= len(run) / 2:
            yield from run


def _list_items(headings: list[Heading | None]) -> Iterator[int]:
    """Numbered lines with nothing between them. One that was listed before starts its section."""
    listed: set[str] = set()
    for at, (above, below) in enumerate(pairwise(headings)):
        if above and below and above.level == below.level and _NUMBERED.fullmatch(above.text):
            listed.add(above.text)
            yield at
            if below.text not in listed and _NUMBERED.fullmatch(below.text):
                yield at + 1


def _wrapping_width(text: str) -> int:
    """Where a program broke the lines, or 0 if they end where their author ended them."""
    lines = [line.rstrip() for line in text[:20_000].splitlines() if line.strip()]
    widths = sorted(_width_of(line) for line in lines)
    width = widths[len(widths) * 9 // 10] if widths else 0
    cut = sum(width - 8 < _width_of(line) <= width and not ends_sentence(line) for line in lines)
    return width if 60 <= width <= 100 and cut > max(5, len(lines) / 5) else 0


def _unwrapped(part: str, width: int) -> str:
    """Without its indent too, which Markdown would take for code."""
    # Rows of prices, addresses and code end no sentence, or have gaps in them.
    if not width or not ends_sentence(part) or _GAP.search(part):
        return dedent(part)
    lines = part.split("\n")
    pieces = [lines[0].strip()]
    for above, line in pairwise(lines):
        line, tail = line.strip(), above[-2:]
        if _width_of(above) <= width - 16 or starts_item(line):
            pieces.append(f"\n{line}")
        else:
            pieces.append(unwrap(tail, line)[len(tail) :])
    return "".join(pieces)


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
