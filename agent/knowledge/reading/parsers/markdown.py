"""Markdown. Text between headings and tables is kept as written, but for its HTML."""

import re
from collections.abc import Iterator
from itertools import islice

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent.knowledge.reading.blocks import (
    MINOR_LEVEL,
    TITLE_LEVEL,
    Block,
    Heading,
    Paragraph,
    Row,
    Table,
)
from agent.knowledge.reading.grid import filled
from agent.knowledge.reading.markup import opens_block, without_inline_tags
from agent.knowledge.reading.source import Source, tidy

_MARKDOWN = MarkdownIt().enable("table").disable("inline")
_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n---\n", re.DOTALL)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_ADMONITION = re.compile(r"^ *:::+ *[a-z]*(?: +|$\n?)", re.MULTILINE)
_PANEL_END = Heading(MINOR_LEVEL + 1)
_GONE = "\0"  # Holds a line's place, since tokens count lines.


def parse(source: Source) -> Iterator[Block]:
    text = tidy(source.text())
    if matter := _FRONT_MATTER.match(text, endpos=10_000):
        text = text[matter.end() :]
        if title := _FRONT_MATTER_TITLE.search(matter[0]):
            yield Heading(TITLE_LEVEL, title[1].strip(" \"'"))
    lines, tokens = text.split("\n"), iter(_MARKDOWN.parse(text))
    start = 0
    for token in tokens:
        if not token.map or token.map[0] < start:
            continue
        first, end = token.map
        blocks: list[Block]
        if token.type == "heading_open" and not token.level:
            blocks = [Heading(int(token.tag[1]), without_inline_tags(next(tokens).content))]
        elif token.type == "table_open" and not token.level:
            blocks = [_table(tokens)]
        elif token.type == "html_block" and _is_html(token.content):
            if token.content.lstrip().lower().startswith("<table"):
                rest = enumerate(islice(lines, first, None), first + 1)
                end = max(end, next((at for at, line in rest if "</table>" in line.lower()), end))
            blocks = _html("\n".join(lines[first:end]), source.url)
        elif token.type in ("inline", "html_block"):
            written = "\n".join(lines[first:end])
            if (plain := _ADMONITION.sub("", without_inline_tags(written))) != written:
                lines[first:end] = [plain.rstrip("\n") or _GONE] + [_GONE] * (end - first - 1)
            continue
        else:
            continue
        yield _prose(lines[start:first])
        yield from blocks
        start = end
    yield _prose(lines[start:])


def _prose(lines: list[str]) -> Paragraph:
    return Paragraph("\n".join(line for line in lines if line != _GONE).strip("\n"))


def _is_html(block: str) -> bool:
    return opens_block(block) or block.lstrip().startswith("<!--")


def _html(markup: str, url: str) -> list[Block]:
    from agent.knowledge.reading.parsers.html import read_html

    blocks = read_html(markup, url)
    # An empty line ends the block, and a panel's text goes on after it as Markdown.
    opened = markup.count("<details") - markup.count("</details")
    if opened > 0 and blocks[-1:] == [_PANEL_END]:
        return blocks[:-1]
    return [*blocks, _PANEL_END] if opened < 0 else blocks


def _table(tokens: Iterator[Token]) -> Table:
    rows: list[list[str]] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(without_inline_tags(token.content))
    return Table([Row(number, filled(cells)) for number, cells in enumerate(rows, 1)])
