"""Makes rows of cells and merged ranges. Its cost follows the cells that hold something."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from agent.knowledge.reading.blocks import Row


class Merge(NamedTuple):
    """Its edges are included."""

    top: int
    left: int
    bottom: int
    right: int


def rows_of(cells: dict[int, dict[int, str]], merges: Iterable[Merge], page: int = 0) -> list[Row]:
    """`cells` are by row number, then by column."""
    rows = {number: Row(number, cells[number], page) for number in sorted(cells) if cells[number]}
    numbers = list(rows)
    columns = sorted(set().union(*cells.values()))
    from_above: defaultdict[int, set[int]] = defaultdict(set)
    for top, left, bottom, right in merges:
        if not (value := cells.get(top, {}).get(left)):
            continue
        covered = columns[bisect_left(columns, left) : bisect_right(columns, right)]
        for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
            rows[number].cells.update(dict.fromkeys(covered, value))
            rows[number].is_merged_across |= len(covered) > 1
            from_above[number].update(covered if number > top else ())
    for number, inherited in from_above.items():
        rows[number].cells = dict(sorted(rows[number].cells.items()))
        rows[number].from_above = frozenset(inherited)
    return list(rows.values())


def filled(cells: Iterable[str]) -> dict[int, str]:
    return {column: cell for column, cell in enumerate(cells) if cell and not cell.isspace()}
