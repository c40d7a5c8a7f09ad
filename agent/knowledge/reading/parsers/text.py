"""Plain text, which is also what Excel calls a table that it saves with tabs."""

from collections.abc import Iterator

from agent.knowledge.reading.blocks import Block, Paragraph
from agent.knowledge.reading.columns import is_faq_header
from agent.knowledge.reading.parsers.delimited import read_delimited
from agent.knowledge.reading.source import Source, tidy


def parse(source: Source) -> Iterator[Block]:
    text = source.text()
    lines = [line.strip() for line in text[:20_000].splitlines() if line.strip()][:50]
    tabs = [line.count("\t") for line in lines]
    is_regular = len(lines) > 2 and max(map(tabs.count, set(tabs) - {0}), default=0) > 0.8 * len(
        tabs
    )
    if is_regular or any(is_faq_header(line.split("\t")) for line in lines[:5]):
        yield read_delimited(text, "\t")
    else:
        yield Paragraph(tidy(text))
