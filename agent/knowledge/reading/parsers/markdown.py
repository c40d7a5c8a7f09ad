"""Markdown. Text between headings and tables is kept as written, but for its HTML."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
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
from agent.knowledge.reading.markup import (
    as_text,
    opens_block,
    with_text_escaped,
    without_inline_tags,
)
from agent.knowledge.reading.source import Source, tidy

_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n---\n", re.DOTALL)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_ADMONITION = re.compile(r"^ *:::+ *[a-z]*(?: +|$\n?)", re.MULTILINE)
_PANEL_END = Heading(MINOR_LEVEL + 1)
_GONE = "\0"  # Holds a line's place, since tokens count lines.
_VERBATIM = re.compile(r"<(!--|(?:pre|script|style|textarea)\b)", re.IGNORECASE)
_MARKED_LINE = re.compile(r"(?:[-*+]|#{1,6}|\d{1,3}[.)]) |```|~~~|\|")


def _html_block(state: StateBlock, first: int, end: int, is_silent: bool) -> bool:
    """CommonMark takes all up to an empty line for HTML, and all after an unclosed comment.

    Many editors do neither, so their users write Markdown right under a tag.
    """

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    if verbatim := _VERBATIM.match(line(first)):
        closing = "-->" if verbatim[1] == "!--" else f"</{verbatim[1].lower()}>"
        if closing not in state.env:
            state.env[closing] = state.src.lower().rfind(closing)
        if state.env[closing] < state.bMarks[first]:
            return False
    if not is_silent and opens_block(line(first)):
        for number in range(first, end):
            if number > first and _MARKED_LINE.match(line(number)):
                end = number
                break
            if not line(number) or _VERBATIM.search(line(number)):
                break
    return html_block(state, first, end, is_silent)


_MARKDOWN = MarkdownIt().enable("table").disable("inline")
_MARKDOWN.block.ruler.at(
    "html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]}
)


def parse(source: Source) -> Iterator[Block]:
    text = tidy(source.text())
    if matter := _FRONT_MATTER.match(text, endpos=10_000):
        text = text[matter.end() :]
        if title := _FRONT_MATTER_TITLE.search(matter[0]):
            yield Heading(TITLE_LEVEL, title[1].strip(" \"'"))
    lines, tokens = text.split("\n"), iter(_MARKDOWN.parse(text))
    table_ends = [at for at, line in enumerate(lines, 1) if "</table>" in line.lower()]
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
        elif token.type == "html_block" and _is_html(token.content) and not token.level:
            if token.content.lstrip().lower().startswith("<table"):
                at = bisect_right(table_ends, first)
                end = max([end, *table_ends[at : at + 1]])
            blocks = _html("\n".join(lines[first:end]), source.url)
        elif token.type in ("inline", "html_block"):
            plain = written = "\n".join(lines[first:end])
            if token.type == "html_block" and _is_html(token.content):  # In a list or a quote.
                plain = written[: written.index("<")] + as_text(token.content)
            if (plain := _ADMONITION.sub("", without_inline_tags(plain)).rstrip()) != written:
                lines[first:end] = [plain or _GONE] + [_GONE] * (end - first - 1)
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

    blocks = read_html(with_text_escaped(markup), url)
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
