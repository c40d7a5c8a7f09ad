"""Finds the tables on a PDF page: those with ruled cells, and those with aligned columns."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from msgspec import Struct

from agent.knowledge.reading.blocks import Row
from agent.knowledge.reading.columns import is_faq_header
from agent.knowledge.reading.grid import Merge, rows_of
from agent.knowledge.reading.parsers.pdf_lines import Line, lines_of, text_in_cell
from agent.knowledge.reading.parsers.pdf_page import Box, Character, Page
from agent.knowledge.reading.parsers.wrapping import unwrap

_TOLERANCE = 3
_LONGEST_ALIGNED_CELL = 40


class Grid(Struct):
    rows: list[Row]
    columns: list[float]
    """Where each starts."""
    order: int
    header: Line | None = None
    """Of a table without rules, by which its rows on the next page are known."""


def lay_out(page: Page, number: int, page_before: list[Line | Grid]) -> list[Line | Grid]:
    unfinished = next((item for item in page_before[:-4:-1] if isinstance(item, Grid)), None)
    header = unfinished.header if unfinished else None
    loose = list(enumerate(page.characters))
    grids = []
    for cells in _ruled_tables(page.rules):
        grid, rest = _fill(cells, loose, number)
        is_rest = unfinished and grid.rows and same_columns(unfinished, grid)
        if is_rest or any(len(set(row.cells.values())) > 1 for row in grid.rows):
            grids.append(grid)
            loose = rest
    return sorted(
        [*grids, *_find_aligned(lines_of(loose), number, header)], key=lambda item: item.order
    )


def same_columns(first: Grid, second: Grid) -> bool:
    """Facing pages may have different margins, so widths are compared."""
    widths = [[b - a for a, b in pairwise(grid.columns)] for grid in (first, second)]
    return len(widths[0]) == len(widths[1]) and all(
        abs(a - b) < 12 for a, b in zip(*widths, strict=True)
    )


def _ruled_tables(rules: list[Box]) -> list[list[Box]]:
    edges = list(map(_edge, rules))
    if sum(edge["orientation"] == "v" for edge in edges) < 3:
        return []
    # Only its geometry is used: pdfium takes the text out many times faster.
    from pdfplumber import table

    edges = table.merge_edges(edges, *[_TOLERANCE] * 4)
    edges = table.merge_edges([*edges, *map(_edge, _closing_rules(edges))], *[_TOLERANCE] * 4)
    crossings = table.edges_to_intersections(edges, _TOLERANCE, _TOLERANCE)
    return table.cells_to_tables(table.intersections_to_cells(crossings))


def _edge(rule: Box) -> dict[str, Any]:
    x0, top, x1, bottom = rule
    width, height = x1 - x0, bottom - top
    place = {"x0": x0, "x1": x1, "top": top, "bottom": bottom, "width": width, "height": height}
    return place | {"orientation": "h" if width > height else "v"}


def _closing_rules(edges: list[dict[str, Any]]) -> Iterator[Box]:
    """A row that a page break cuts may have no rule there, only sides that end together."""
    ends: defaultdict[int, list[float]] = defaultdict(list)
    for edge in edges:
        for end in ("top", "bottom") if edge["orientation"] == "v" else ():
            ends[round(edge[end])].append(edge["x0"])
    return ((min(xs), y, max(xs), y) for y, xs in ends.items() if len(xs) > 2)


def _fill(
    cells: list[Box], characters: list[tuple[int, Character]], page: int
) -> tuple[Grid, list[tuple[int, Character]]]:
    """The table, and the characters outside it."""
    xs = sorted({x for cell in cells for x in cell[0::2]})
    ys = sorted({y for cell in cells for y in cell[1::2]})
    places = {
        cell: Merge(
            bisect_right(ys, cell[1]), bisect_right(xs, cell[0]),
            bisect_left(ys, cell[3]), bisect_left(xs, cell[2]),
        )
        for cell in cells
    }  # fmt: skip
    owners = {
        (row, column): cell
        for cell, place in places.items()
        for row in range(place.top, place.bottom + 1)
        for column in range(place.left, place.right + 1)
    }
    held: defaultdict[Box | None, list[tuple[int, Character]]] = defaultdict(list)
    for item in characters:
        left, top, right, bottom = item[1][1]
        at = bisect_left(ys, (top + bottom) / 2), bisect_left(xs, (left + right) / 2)
        held[owners.get(at)].append(item)
    texts: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for cell in sorted(cells):
        if cell in held:
            place = places[cell]
            texts[place.top][place.left] = text_in_cell(lines_of(held[cell]), cell[0], cell[2])
    merges = (place for place in places.values() if place[:2] != place[2:])
    order = min((items[0][0] for cell, items in held.items() if cell), default=0)
    return Grid(rows_of(texts, merges, page), xs[:-1], order), held[None]


def _find_aligned(lines: list[Line], page: int, open_header: Line | None) -> Iterator[Line | Grid]:
    start = 0
    while start < len(lines):
        run = _aligned_run(lines, start)
        full = [line for line in run if len(line.spans) == len(run[0].spans)]
        # Two columns of prose also line up, but both hold long lines.
        is_prose = all(
            len(span.text.encode()) > _LONGEST_ALIGNED_CELL
            for line in full[:2]
            for span in line.spans
        )
        is_faq = is_faq_header(span.text for span in run[0].spans)
        enough = 2 if is_faq or run[0].is_bold else 3
        header = run[0]
        if (
            open_header
            and start < 3
            and len(_columns(open_header, header)) == len(open_header.spans)
        ):
            header, enough = open_header, 1
        if len(header.spans) > 1 and len(full) >= enough and not is_prose:
            yield _aligned_grid(run, page, header)
            start += len(run)
        else:
            yield lines[start]
            start += 1


def _aligned_run(lines: list[Line], start: int) -> list[Line]:
    run = [first := lines[start]]
    for at in range(start + 1, len(lines) if len(first.spans) > 1 else 0):
        line = lines[at]
        columns = _columns(first, line)
        if not columns or line.top - max(above.bottom for above in run[-5:]) > 2.5 * line.size:
            break
        if line.size > first.size + 1 or line.bottom < first.top:
            break
        run.append(line)
    # A short line after the last row starts the text below, unless it is inside a column.
    while len(run) > 1 and _columns(first, run[-1]) == [0]:
        run.pop()
    return run


def _columns(header: Line, line: Line) -> list[int]:
    """The column of each span, or nothing if one reaches across two."""
    columns = []
    for span in line.spans:
        overlaps = [min(span.right, top.right) - max(span.left, top.left) for top in header.spans]
        if sum(overlap > 0 for overlap in overlaps) > 1:
            return []
        columns.append(overlaps.index(max(overlaps)))
    return columns if all(a < b for a, b in pairwise(columns)) else []


def _aligned_grid(run: list[Line], page: int, header: Line) -> Grid:
    """A cell that wraps is drawn whole before the next, so going back to the left starts a row."""
    rows: list[Row] = []
    last, bottom = 0, 0.0
    for line in run:
        columns = _columns(run[0], line)
        is_below = not rows or line.top > bottom - line.size / 2
        is_wrap = len(columns) < len(run[0].spans) and columns[0] == last
        if not rows or (is_below and not is_wrap and columns[0] <= last) or columns[0] < last:
            rows.append(Row(len(rows) + 1, {}, page))
        for column, span in zip(columns, line.spans, strict=True):
            rows[-1].cells[column] = unwrap(rows[-1].cells.get(column, ""), span.text)
        last, bottom = columns[-1], line.bottom
    return Grid(rows, [span.left for span in header.spans], run[0].order, header)
