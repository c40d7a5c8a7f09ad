"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from agent.knowledge.reading.blocks import Block, Row, Table
from agent.knowledge.reading.columns import GUARDED, is_faq_header
from agent.knowledge.reading.grid import filled
from agent.knowledge.reading.limits import MAX_FILE_BYTES, UnreadableFile
from agent.knowledge.reading.source import Source

_SEPARATORS = "\t;,|，"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)
_TEXT_FORMULA = re.compile(r'="([^"]*)"')

csv.field_size_limit(MAX_FILE_BYTES)


def parse(source: Source) -> Iterator[Block]:
    yield read_delimited(source.text())


def read_delimited(text: str, separator: str = "") -> Table:
    if declared := _SEPARATOR_LINE.match(text):
        separator, text = declared[1], text[declared.end() :]
    separator = separator or max(_SEPARATORS, key=lambda mark: _fit(text[:100_000], mark))
    rows: list[Row] = []
    number = 0
    try:
        for number, cells in enumerate(_split(text, separator, strict=True), 1):
            if values := filled(map(_unguard, cells)):
                rows.append(Row(number, values))
    except csv.Error as error:
        raise UnreadableFile(
            f"row {number + 1} has a quotation mark that is not closed, or not doubled"
        ) from error
    return Table(rows, is_delimited=True)


def _split(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(sample: str, separator: str) -> tuple[bool, int, int]:
    """`csv.Sniffer` is misled by title rows, and by cells that hold sentences."""
    rows = list(islice(filter(any, _split(sample, separator)), 100))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    has_header = any(map(is_faq_header, rows[:20]))
    if separator == "，" and not has_header:
        return False, -1, 0  # Otherwise it is the comma of Chinese sentences.
    return has_header, count, width if separator != "," else min(width, 2)


def _unguard(cell: str) -> str:
    """Undo the two ways to make a spreadsheet show a cell as it is: '=1+1 and ="007"."""
    if cell.startswith("'") and GUARDED.match(cell):
        return cell[1:]
    return (
        formula[1] if cell.startswith("=") and (formula := _TEXT_FORMULA.fullmatch(cell)) else cell
    )
