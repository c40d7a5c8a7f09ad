"""Finds a table's header, and writes its rows so that each keeps that header wherever it is cut."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from agent.knowledge.reading.blocks import MINOR_LEVEL, Entry, Heading, Note, Paragraph, Row, Table
from agent.knowledge.reading.columns import is_faq_header, is_passage_header
from agent.knowledge.reading.entries import read_entries
from agent.knowledge.reading.source import one_line, tidy
from agent.knowledge.sentences import MAX_HEAD_LENGTH, MAX_PIECE_BYTES, size_of

_TITLE, _GROUP, _ROW = range(MINOR_LEVEL + 5, MINOR_LEVEL + 8)
_MOST_TITLE_ROWS = 20
_LONGEST_TITLE = 80
_LONGEST_ABBREVIATED = 24  # A heading such as "Order no."
_MOST_BYTES_KEPT_TOGETHER = 600
_NUMBER = re.compile(r"\W{0,3}\d[\d\W]*")


def read_table(table: Table) -> Iterator[Heading | Paragraph | Entry | Note]:
    for rows in _stacked_tables([row for row in table.rows if row.cells]):
        if _are_bare_questions(rows):
            names = dict(zip(rows[0].cells, ("question", "answer"), strict=True))
            yield from read_entries(table, Row(0, names), rows)
            continue
        at = _header_position(rows)
        if at is None:
            yield from (Paragraph(_as_line(row), row.page) for row in rows)
            continue
        header, body = rows[at], rows[at + 1 :]
        if len(body) > 1 and _is_second_tier(header, body[0]):
            header = _join_tiers(header, body.pop(0))
        body = [row for row in body if row.cells != header.cells]
        above = [(_as_line(row), row.page) for row in rows[:at]]
        yield from (Paragraph(*line) for line in above if len(line[0]) > _LONGEST_TITLE)
        if _holds_entries(header):
            yield from read_entries(table, header, body)
            continue
        if title := " ".join(text for text, _ in above if len(text) <= _LONGEST_TITLE):
            yield Heading(_TITLE, title, header.page)
        yield from _write_rows(header, body)
        yield Heading(_TITLE)


def _stacked_tables(rows: list[Row]) -> Iterator[list[Row]]:
    """A sheet may hold several tables. An empty row alone does not start one."""
    start = 0
    for at in range(2, len(rows) - 1):
        if rows[at].number == rows[at - 1].number + 1:
            continue
        has_title = _is_lone(rows[at])
        header = rows[at + has_title]
        is_new = is_faq_header(header.cells.values()) or (
            has_title
            and at + 2 < len(rows)
            and not (_is_lone(header) or _has_number(header))
            and _has_number(rows[at + 2])
        )
        if is_new and sum(not _is_lone(row) for row in rows[start:at][-_MOST_TITLE_ROWS:]) > 1:
            yield rows[start:at]
            start = at
    yield rows[start:]


def _header_position(rows: list[Row]) -> int | None:
    top = rows[:_MOST_TITLE_ROWS]
    for at, row in enumerate(top):
        if _holds_entries(row) and sum(len(_values(r)) >= len(row.cells) for r in top[:at]) < 2:
            return at
    for at, (row, below) in enumerate(pairwise(top)):
        is_caption = max(row.cells) < max(below.cells) and not _has_number(below)
        if not _is_lone(row) and not (is_caption and len(row.cells) <= 2):
            return None if _is_definition(row) and _is_definition(below) else at
    return None


def _is_definition(row: Row) -> bool:
    """A term and its sentence. As a header, it would stand over every other term."""
    last = _values(row)[-1]
    return (
        len(row.cells) == 2 and last.endswith((".", "。")) and size_of(last) > _LONGEST_ABBREVIATED
    )


def _are_bare_questions(rows: list[Row]) -> bool:
    """Questions beside their answers, with no header above them."""
    if (
        len(rows) < 2
        or len(rows[0].cells) != 2
        or any(row.cells.keys() != rows[0].cells.keys() for row in rows)
    ):
        return False
    asked = [[cell.rstrip().endswith(("?", "？")) for cell in row.cells.values()] for row in rows]
    return asked[0] == [True, False] and asked.count([True, False]) > len(rows) / 2


def _holds_entries(header: Row) -> bool:
    return is_faq_header(header.cells.values()) or is_passage_header(header.cells.values())


def _is_second_tier(header: Row, below: Row) -> bool:
    if not header.is_merged_across or (_has_number(below) and not below.from_above):
        return False
    return any(
        header.cells[left] == header.cells[right]
        and below.cells.get(left) != below.cells.get(right)
        for left, right in pairwise(header.cells)
    ) and (bool(below.from_above) or not _holds_entries(header))


def _join_tiers(upper: Row, lower: Row) -> Row:
    cells = {
        column: " ".join(
            dict.fromkeys(r.cells[column] for r in (upper, lower) if column in r.cells)
        )
        for column in sorted(upper.cells | lower.cells)
    }
    if _holds_entries(upper):
        cells |= upper.cells
    return Row(lower.number, cells, upper.page)


def _write_rows(header: Row, body: list[Row]) -> Iterator[Heading | Paragraph]:
    if not body:
        yield Paragraph(_as_line(header), header.page)
        return
    columns = sorted(set(header.cells).union(*(row.cells for row in body)))
    head = _as_markdown(header, columns)
    rule = "|" + " --- |" * len(columns)
    is_narrow = max(len(head), len(rule)) <= MAX_HEAD_LENGTH

    def line_of(row: Row) -> str:
        """Empty for a row that cannot stand in a Markdown table."""
        if not is_narrow or _is_banner(row, columns):
            return ""
        line = _as_markdown(row, columns)
        return line if size_of(line) < MAX_PIECE_BYTES - 2 else ""

    lines = [(line_of(row), row) for row in body]
    # Among many rows in one chunk, the one asked about counts for too little, and a shorter chunk
    # with the same header wins the search.
    is_small = sum(size_of(line) for line, _ in lines) <= _MOST_BYTES_KEPT_TOGETHER
    for (fits, page), run in groupby(lines, lambda item: (bool(item[0]), item[1].page)):
        if fits:
            texts = [line for line, _ in run]
            for text in ["\n".join(texts)] if is_small else texts:
                yield Paragraph(f"{head}\n{rule}\n{text}", page, stands_alone=not is_small)
            continue
        for _, row in run:
            if _is_banner(row, columns):
                yield Heading(_GROUP, _as_line(row), page)
            else:
                yield from _write_fields(header, row)


def _write_fields(header: Row, row: Row) -> Iterator[Heading | Paragraph]:
    """A row too long for one line becomes a section, named after its first cells."""
    names = [value for value in _values(row)[:3] if len(value) <= _LONGEST_TITLE]
    yield Heading(_ROW, " ".join(names), row.page)
    fields = (
        ": ".join(filter(None, [one_line(header.cells.get(column, "")), tidy(cell).strip()]))
        for column, cell in row.cells.items()
    )
    yield Paragraph("\n".join(f"- {field}" for field in fields), row.page)
    yield Heading(_ROW)


def _as_markdown(row: Row, columns: list[int]) -> str:
    cells = (one_line(row.cells.get(column, "")).replace("|", "\\|") for column in columns)
    return f"| {' | '.join(cells)} |"


def _as_line(row: Row) -> str:
    return tidy(" | ".join(_values(row)))


def _values(row: Row) -> list[str]:
    return [cell.strip() for cell, _ in groupby(row.cells.values())]


def _is_lone(row: Row) -> bool:
    return len(set(row.cells.values())) == 1


def _is_banner(row: Row, columns: list[int]) -> bool:
    return row.is_merged_across and len(row.cells) == len(columns) and _is_lone(row)


def _has_number(row: Row) -> bool:
    return any(map(_NUMBER.fullmatch, row.cells.values()))
