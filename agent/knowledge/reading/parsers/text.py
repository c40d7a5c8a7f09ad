"""Plain text, which is also what Excel calls a table that it saves with tabs."""

from collections import Counter
from collections.abc import Iterator

from agent.knowledge.reading.blocks import Block, Paragraph
from agent.knowledge.reading.columns import is_faq_header
from agent.knowledge.reading.parsers.delimited import read_delimited
from agent.knowledge.reading.source import Source, tidy

_LONGEST_HEADING = 30


def parse(source: Source) -> Iterator[Block]:
    text = source.text()
    yield read_delimited(text, "\t") if _is_table(text) else Paragraph(tidy(text))


def _is_table(text: str) -> bool:
    lines = [line for line in text[:20_000].splitlines() if line.strip()][:50]
    rows = [cells for line in lines if len(cells := line.strip().split("\t")) > 1]
    if any(map(is_faq_header, rows[:3])):
        return True
    if len(rows) < 3 or max(Counter(map(len, rows)).values()) < 0.75 * len(lines):
        return False
    # A list has a tab after each bullet or number.
    return rows[0][0][-1].isalpha() and max(map(len, rows[0])) <= _LONGEST_HEADING
