"""Markdown. Text between headings and tables is kept as it was written."""

import re
from collections.abc import Iterator
from itertools import islice

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent.knowledge.reading.blocks import TITLE_LEVEL, Block, Heading, Paragraph, Row, Table
from agent.knowledge.reading.grid import filled
from agent.knowledge.reading.source import Source, tidy

_MARKDOWN = MarkdownIt().enable("table").disable("inline")
_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n---\n", re.DOTALL)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def parse(source: Source) -> Iterator[Block]:
    text = tidy(source.text())
    if matter := _FRONT_MATTER.match(text, endpos=10_000):
        text = text[matter.end() :]
        if title := _FRONT_MATTER_TITLE.search(matter[0]):
            yield Heading(TITLE_LEVEL, title[1].strip(" \"'"))
    lines, tokens = text.split("\n"), iter(_MARKDOWN.parse(text))
    start = 0
    for token in tokens:
        if token.level or not token.map or token.map[0] < start:
            continue
        first, end = token.map
        blocks: list[Block]
        if token.type == "heading_open":
            blocks = [Heading(int(token.tag[1]), next(tokens).content)]
        elif token.type == "table_open":
            blocks = [_table(tokens)]
        elif token.type == "html_block" and token.content.lstrip().lower().startswith("<table"):
            from agent.knowledge.reading.parsers.html import read_html

            rest = enumerate(islice(lines, first, None), first + 1)
            end = max(end, next((at for at, line in rest if "</table>" in line.lower()), end))
            blocks = read_html("\n".join(lines[first:end]), source.url)
        else:
            continue
        yield Paragraph("\n".join(lines[start:first]).strip("\n"))
        yield from blocks
        start = end
    yield Paragraph("\n".join(lines[start:]).strip("\n"))


def _table(tokens: Iterator[Token]) -> Table:
    rows: list[list[str]] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(_BREAK.sub("\n", token.content))
    return Table([Row(number, filled(cells)) for number, cells in enumerate(rows, 1)])
