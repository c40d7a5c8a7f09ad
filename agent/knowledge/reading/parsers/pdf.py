"""PDF. It has only placed characters, so headings, paragraphs and tables come from the layout."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from agent.knowledge.reading.blocks import (
    MINOR_LEVEL,
    Block,
    Heading,
    Note,
    Paragraph,
    Row,
    Table,
    listed,
)
from agent.knowledge.reading.limits import ENCRYPTED, UnreadableFile
from agent.knowledge.reading.parsers.pdf_contents import remove_contents
from agent.knowledge.reading.parsers.pdf_lines import Line, is_wrapped
from agent.knowledge.reading.parsers.pdf_margins import remove_furniture
from agent.knowledge.reading.parsers.pdf_page import Box, Page, read_page
from agent.knowledge.reading.parsers.pdf_tables import Grid, lay_out, same_columns
from agent.knowledge.reading.parsers.wrapping import WRAP_HYPHEN, ends_sentence, starts_item, unwrap
from agent.knowledge.reading.source import Source
from agent.knowledge.sentences import split_pieces

_MAX_PAGES = 3000
_OCR = "run text recognition (OCR) on it first"
_UNMAPPED = re.compile("[\x00-\x1f\ue000-\uf8ff\ufffd]")
_CHINESE_HEADING = re.compile(
    r"(?:第[一二三四五六七八九十\d]+[章节]|[一二三四五六七八九十]+、)[^，。；]{1,25}"
)
_BROKEN_WORD = re.compile(rf"\b(\w*+){WRAP_HYPHEN}(\w*+)")
_ICON = re.compile(" ?[\ue000-\uf8ff]")
_BULLET = re.compile(r"^[•▪◦●■◆] ?")


def parse(source: Source) -> Iterator[Block]:
    document = _open(source.data)
    pages: list[list[Line | Grid]] = []
    boxes: list[Box] = []
    scanned: list[int] = []
    sizes: Counter[float] = Counter()
    for number, handle in enumerate(document, 1):
        page = read_page(handle)
        handle.close()
        if _is_garbled(page) or (page.picture_share > 0.3 and len(page.characters) < 80):
            scanned.append(number)
        sizes.update(style.size for _, _, style in page.characters[::5])
        pages.append([] if _is_garbled(page) else lay_out(page, number, pages[-1] if pages else []))
        boxes.append(page.box)
    body_size = sizes.most_common(1)[0][0] if sizes else 0
    remove_furniture(pages, boxes, body_size)
    remove_contents(pages)
    if (
        scanned
        and sum(len(item.text) if isinstance(item, Line) else 99 for p in pages for item in p) < 25
    ):
        raise UnreadableFile(f"it is scanned, or its text cannot be copied; {_OCR}")
    yield from _mend_words(list(_blocks(pages, body_size)))
    if scanned:
        yield Note(
            f"these pages are scanned or mostly pictures, which are not read: {listed(scanned)}"
        )


def _open(data: bytes) -> pypdfium2.PdfDocument:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY)
        raise UnreadableFile(ENCRYPTED if is_locked else "it is damaged, or not a PDF") from error
    if len(document) > _MAX_PAGES:
        raise UnreadableFile(f"it is over the limit of {_MAX_PAGES:,} pages; split it into parts")
    return document


def _is_garbled(page: Page) -> bool:
    text = "".join(character[0] for character in page.characters)
    return len(_UNMAPPED.findall(text)) > 0.4 * len(text)


def _blocks(pages: list[list[Line | Grid]], body_size: float) -> Iterator[Block]:
    sizes = {item.size for items in pages for item in items if isinstance(item, Line)}
    ranks = sorted((size for size in sizes if size > 1.12 * body_size), reverse=True)
    last: Block = Heading(1)
    last_grid, runs_on = None, False
    for number, items in enumerate(pages, 1):
        for at, (part, is_full) in enumerate(_parts(items, body_size)):
            block: Block
            if isinstance(part, Grid):
                continues = not at and last_grid and same_columns(last_grid, part)
                last_grid = part
                if continues and isinstance(last, Table):
                    _extend(last.rows, part.rows)
                    continue
                block = Table(part.rows)
            else:
                block = _text_block(part, number, ranks)
            if not at and runs_on and isinstance(last, Paragraph) and isinstance(block, Paragraph):
                rest = next((piece.text for piece in split_pieces(block.text)), "")
                last.text, block.text = unwrap(last.text, rest.strip()), block.text[len(rest) :]
            yield last
            last = block
            runs_on = is_full and isinstance(block, Paragraph) and not ends_sentence(block.text)
    yield last


def _parts(items: list[Line | Grid], body_size: float) -> Iterator[tuple[list[Line] | Grid, bool]]:
    """Tables, and the lines of each paragraph with whether its last one is full."""
    lines = [item for item in items if isinstance(item, Line)]
    ends = {round(left / 40) for left in (line.left for line in lines)}
    margins = {
        start: max(line.right for line in lines if abs(round(line.left / 40) - start) <= 1)
        for start in ends
    }
    steps = sorted(b.top - a.top for a, b in pairwise(lines) if b.top > a.top and a.size == b.size)
    step = steps[len(steps) // 4] if steps else 0

    def is_full(line: Line, following: Line) -> bool:
        margin = margins[round(line.left / 40)]
        return margin - line.left > 12 * line.size and is_wrapped(line, following, margin)

    for is_table, run in groupby(items, lambda item: isinstance(item, Grid)):
        group: list[Line] = []
        for item in run:
            if isinstance(item, Grid):
                yield item, False
                continue
            if group:
                above = group[-1]
                is_close = item.top - above.top <= step + 2 or (
                    not ends_sentence(above.text) and item.top - above.top < 2.6 * item.size
                )
                is_alike = abs(item.size - above.size) < 1 and item.is_bold == above.is_bold
                # A title is broken wherever it looks best.
                is_title = (
                    1.4 * body_size < item.size and 0 < item.top - above.top < 1.35 * item.size
                )
                is_title = is_title and not (ends_sentence(above.text) or starts_item(item.text))
                if not (is_alike and (is_title or (is_close and is_full(above, item)))):
                    yield group, False
                    group = []
            group.append(item)
        if not is_table:
            yield group, is_full(group[-1], group[-1])


def _text_block(lines: list[Line], page: int, ranks: list[float]) -> Heading | Paragraph:
    text = ""
    for line in lines:
        text = unwrap(text, line.text)
    text = _ICON.sub("", text).strip()
    is_label = any(map(str.isalpha, text)) and not text.endswith((".", "。", ",", "，", ";", "；"))
    if is_label and len(lines) <= 3 and lines[0].size in ranks:
        return Heading(min(ranks.index(lines[0].size) + 1, MINOR_LEVEL - 2), text, page)
    if _CHINESE_HEADING.fullmatch(text):
        return Heading(MINOR_LEVEL - ("章" in text[:6]), text, page)
    longest = 200 if text.endswith(("?", "？")) else 90
    if is_label and len(lines) <= 2 and lines[0].is_bold and len(text.encode()) <= longest:
        return Heading(MINOR_LEVEL + 1, text, page)
    return Paragraph(_BULLET.sub("- ", text), page)


def _extend(rows: list[Row], more: list[Row]) -> None:
    more = more[1:] if more[0].cells == rows[0].cells else more
    above = rows[-1]
    # A row that the page break cut has nothing left for its short cells.
    if more and len(more[0].cells) < len(above.cells) and min(above.cells) not in more[0].cells:
        cut = [c for c in more[0].cells if c in above.cells]
        if all(len(above.cells[c].encode()) > 20 for c in cut) and len(cut) == len(more[0].cells):
            for column, text in more.pop(0).cells.items():
                above.cells[column] = unwrap(above.cells[column], text)
    for row in more:
        row.number = rows[-1].number + 1
        rows.append(row)


def _mend_words(blocks: list[Block]) -> list[Block]:
    """A hyphen at a line's end stays unless the document spells the word without one."""
    texts = [block for block in blocks if isinstance(block, Heading | Paragraph)]
    words = Counter(word for block in texts for word in re.findall(r"\w+", block.text.lower()))

    def mend(match: re.Match[str]) -> str:
        head, tail = match[1].lower(), match[2].lower()
        are_fragments = words[head] == words[tail] == 1 and len(tail) < 6 and match[2].islower()
        return match[1] + ("" if head + tail in words or are_fragments else "-") + match[2]

    for block in blocks:
        if isinstance(block, Heading | Paragraph) and WRAP_HYPHEN in block.text:
            block.text = _BROKEN_WORD.sub(mend, block.text)
        for row in block.rows if isinstance(block, Table) else ():
            row.cells = {at: cell.replace(WRAP_HYPHEN, "-") for at, cell in row.cells.items()}
    return blocks
