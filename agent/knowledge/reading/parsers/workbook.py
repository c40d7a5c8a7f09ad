"""XLSX and XLS. Only cells that hold something are kept, however far apart they lie."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from agent.knowledge.reading.blocks import Block, Heading, Note, Row, Table, listed
from agent.knowledge.reading.grid import Merge, rows_of
from agent.knowledge.reading.limits import ENCRYPTED, UnreadableFile
from agent.knowledge.reading.parsers import delimited, office
from agent.knowledge.reading.parsers.cell_text import cell_text, unescape
from agent.knowledge.reading.source import Source

_MAX_UNPACKED_BYTES = 300 * 2**20


class _Sheet(NamedTuple):
    name: str
    rows: list[Row] | None
    """None for a hidden sheet."""


def parse(source: Source) -> Iterator[Block]:
    office.refuse_encrypted(source.data)
    if source.data.startswith(office.ZIP):
        sheets = list(_read_xlsx(source.data))
    elif source.data.startswith(office.OLE):
        sheets = list(_read_xls(source.data))
    else:
        yield from _read_disguised(source)
        return
    shown = [Table(rows, name) for name, rows in sheets if rows]
    for table in shown:
        is_unnamed = table.name.lower().rstrip("0123456789 ") in ("sheet", "工作表")
        yield Heading(2, "" if is_unnamed else table.name)
        yield table
    if hidden := [name for name, rows in sheets if rows is None]:
        yield Note(f"hidden sheets were left out: {listed(hidden)}")


def _read_disguised(source: Source) -> Iterator[Block]:
    """Many systems export HTML or CSV under a workbook's name, and Excel opens it."""
    try:
        start = source.text()[:100_000].lower()
    except UnreadableFile:
        start = ""
    if "<table" in start and "<workbook" not in start:
        from agent.knowledge.reading.parsers import html

        return html.parse(source)
    if not start.lstrip().startswith("<") and ("\t" in start or "," in start) and "\n" in start:
        return delimited.parse(source)
    raise UnreadableFile("it is damaged, or not an Excel workbook; save it again as .xlsx")


def _read_xlsx(data: bytes) -> Iterator[_Sheet]:
    import openpyxl

    file = office.checked_archive(data, _MAX_UNPACKED_BYTES)
    book = openpyxl.load_workbook(file, read_only=True, keep_links=False)
    for sheet in book.worksheets:
        yield _Sheet(
            sheet.title, _xlsx_rows(book, sheet) if sheet.sheet_state == "visible" else None
        )


def _xlsx_rows(book: Any, sheet: Any) -> list[Row]:
    # The public iterator pads rows out to the last styled cell, and drops merged ranges.
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    cells: dict[int, dict[int, str]] = {}
    with sheet._get_source() as xml:
        parser = WorkSheetParser(
            xml,
            sheet._shared_strings,
            True,
            book.epoch,
            book._date_formats,
            book._timedelta_formats,
        )
        for number, row in parser.parse():
            for cell in row:
                if (value := cell["value"]) is None:
                    continue
                if isinstance(value, str):
                    text = unescape(value)
                else:
                    text = cell_text(value, ReadOnlyCell(sheet, **cell).number_format or "")
                if text.strip():
                    cells.setdefault(number, {})[cell["column"]] = text
    ranges: Any = parser.merged_cells.mergeCell if parser.merged_cells else ()
    return rows_of(cells, (Merge(r.min_row, r.min_col, r.max_row, r.max_col) for r in ranges))


def _read_xls(data: bytes) -> Iterator[_Sheet]:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableFile(ENCRYPTED) from error
        raise

    def text_of(cell: Any) -> str:
        value = cell.value
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(value, book.datemode)
            value = moment.time() if value < 1 else moment
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code[value]
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return cell_text(value, style.format_str or "" if style else "")

    for sheet in book.sheets():
        cells = {
            number + 1: {
                column: text
                for column, value in enumerate(sheet.row_values(number))
                if value != "" and (text := text_of(sheet.cell(number, column))).strip()
            }
            for number in range(sheet.nrows)
        }
        merges = (
            Merge(top + 1, left, end, stop - 1) for top, end, left, stop in sheet.merged_cells
        )
        yield _Sheet(sheet.name, None if sheet.visibility else rows_of(cells, merges))
