"""HTML. Hidden panels are read too, since that is where an accordion keeps its answers."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from lxml import etree
from lxml.etree import _Element as Element

from agent.knowledge.links import resolve
from agent.knowledge.reading.blocks import (
    MINOR_LEVEL,
    TITLE_LEVEL,
    Block,
    Heading,
    Paragraph,
    Table,
)
from agent.knowledge.reading.grid import Merge, filled, rows_of
from agent.knowledge.reading.limits import TOO_DEEP, UnreadableFile
from agent.knowledge.reading.parsers import html_roles as roles
from agent.knowledge.reading.source import Source, one_line, tidy

_SPACE = re.compile(r"\s+")
_HAN = "[\u3000-\u9fff\uff00-\uffef]"
_WRAP_IN_CHINESE = re.compile(rf"(?<={_HAN})[ \t]*+[\r\n]\s*+(?={_HAN})")
# Browsers read on after these, and libxml2 does not.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_META_CHARSET = re.compile(rb"<meta[^<>]{1,200}?(charset=[\"']?(?!utf)[\w-]+)", re.IGNORECASE)
_SCHEME = re.compile(r"(?!https?:|mailto:|tel:)[^/?#]*:", re.IGNORECASE)
_MAX_COLUMN_SPAN = 1000


def parse(source: Source) -> Iterator[Block]:
    if "charset=" not in source.content_type.lower() and (
        meta := _META_CHARSET.search(source.data, endpos=4096)
    ):
        source = source._replace(content_type=meta[1].decode())
    yield from read_html(source.text(), source.url)


def read_html(markup: str, url: str = "", *, is_flat: bool = False) -> list[Block]:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(_EARLY_END.sub("", markup).encode() or b" ", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise UnreadableFile(TOO_DEEP)
    if root is None:
        return []
    base = root.find("head/base[@href]")
    writer = _Writer(url if base is None else resolve(base.get("href", ""), url), is_flat)
    if title := one_line(root.findtext("head/title") or ""):
        writer.blocks.append(Heading(TITLE_LEVEL, title))
    return writer.read(root)


class _Writer:
    """Collects text until an element ends the paragraph. A flat one keeps all as paragraphs."""

    def __init__(self, base: str, is_flat: bool = False) -> None:
        self.blocks: list[Block] = []
        self._base = base
        self._is_flat = is_flat
        self._parts: list[str] = []
        self._bullet = ""

    def read(self, element: Element) -> list[Block]:
        self._children(element)
        self._flush()
        return self.blocks

    def _children(self, element: Element) -> None:
        self._add(element.text)
        count = _number(element.get("start"))
        for child in element:
            if child.tag == "li":
                self._flush()
                self._bullet = f"{count}. " if element.tag == "ol" else "- "
                count += 1
            self._element(child)
            self._add(child.tail)

    def _element(self, element: Element) -> None:
        tag = element.tag
        if roles.is_furniture(element):
            return
        if tag == "br":
            self._parts.append("\n")
        elif not self._is_flat and (level := roles.heading_level(element)):
            self._flush()
            self.blocks.append(Heading(level, self._text_of(element).rstrip("¶#+ ")))
            self._bullet = ""
        elif tag == "pre":
            self._flush()
            for line_break in element.iter("br"):
                line_break.text = "\n"
            code = tidy(roles.all_text(element)).strip("\n")
            self.blocks.append(Paragraph(f"```\n{code}\n```" if code else ""))
        elif tag == "table" and not self._is_flat and roles.is_data_table(element):
            self._flush()
            self.blocks.append(self._table(element))
        elif not self._is_flat and roles.is_footnotes(element):
            # They belong to the whole page, and would pass for the answer under its last heading.
            self._flush()
            is_chinese = re.search(_HAN, roles.all_text(element))
            self.blocks.append(Heading(2, "脚注" if is_chinese else "Footnotes"))
            self.read(element)
            self.blocks.append(Heading(2))
        elif tag in roles.BLOCKS:
            self._flush()
            start = len(self.blocks)
            self._children(element)
            self._flush()
            self._bullet = ""
            if tag in ("details", "dl") and not self._is_flat and len(self.blocks) > start:
                self.blocks.append(Heading(MINOR_LEVEL + 1))
        else:
            self._inline(element)

    def _inline(self, element: Element) -> None:
        start, blocks = len(self._parts), len(self.blocks)
        self._children(element)
        if element.tag in ("td", "th", "button", "label", "option"):
            self._parts.append(" ")
        elif element.tag == "img" and self._is_flat and list(element.iterancestors("td")):
            self._add(element.get("alt"))  # A tick or a cross in a comparison table.
        elif element.tag == "a" and len(self.blocks) == blocks:
            href, label = element.get("href", "").strip(), "".join(self._parts[start:])
            is_link = href and href[0] != "#" and not _SCHEME.match(href)
            if is_link and label.strip() and not re.search(r"[\[\]\n]", label):
                target = quote(resolve(href, self._base), safe="%/:?#=&@+,;~!$*'")
                self._parts[start:] = [label.replace(label.strip(), f"[{label.strip()}]({target})")]

    def _table(self, table: Element) -> Table:
        cells: dict[int, dict[int, str]] = {}
        if (caption := table.find("caption")) is not None:
            cells[0] = filled([self._text_of(caption)])
        merges: list[Merge] = []
        taken_until: dict[int, int] = {}
        for number, row in enumerate(roles.rows_in(table), 1):
            cells[number], column = {}, 0
            for cell in row.iterchildren("td", "th"):
                while taken_until.get(column, 0) >= number:
                    column += 1
                width = min(_number(cell.get("colspan")), _MAX_COLUMN_SPAN)
                bottom = number + _number(cell.get("rowspan")) - 1
                if text := self._text_of(cell):
                    cells[number][column] = text
                if width > 1 or bottom > number:
                    merges.append(Merge(number, column, bottom, column + width - 1))
                    taken_until.update(dict.fromkeys(range(column, column + width), bottom))
                column += width
        return Table(rows_of(cells, merges))

    def _text_of(self, element: Element) -> str:
        blocks = _Writer(self._base, is_flat=True).read(element)
        return "\n".join(block.text for block in blocks if isinstance(block, Paragraph))

    def _add(self, text: str | None) -> None:
        if text:
            self._parts.append(_SPACE.sub(" ", _WRAP_IN_CHINESE.sub("", text)))

    def _flush(self) -> None:
        text = "\n".join(map(one_line, "".join(self._parts).split("\n"))).strip()
        self._parts.clear()
        if text:
            self.blocks.append(Paragraph(self._bullet + text))
            self._bullet = ""


def _number(attribute: str | None) -> int:
    digits = (attribute or "").strip()[:9]
    return max(int(digits), 1) if digits.isdecimal() else 1
