"""Removes a PDF's table of contents, which has every heading's words and none of the answers."""

import re

from agent.knowledge.reading.parsers.pdf_lines import Line
from agent.knowledge.reading.parsers.pdf_tables import Grid

_TITLE = re.compile(r"(?:table of )?contents|list of (?:tables|figures)|目 ?[录錄]", re.IGNORECASE)
_LEADER = re.compile(r"(?:[.·…] ?){3} ?(\d{1,4})$")
_FEWEST_ENTRIES = 3


def remove_contents(pages: list[list[Line | Grid]]) -> None:
    """A price list has dotted lines too, so this needs a title, and page numbers that rise."""
    reached = 0
    for items in pages:
        titles = (at for at, item in enumerate(items) if _TITLE.fullmatch(_lines(item)[0]))
        start = next(titles, None)
        if start is None and not reached:
            continue
        entries = [
            (at, int(leader[1]))
            for at, item in enumerate(items)
            for line in _lines(item)
            if at >= (start or 0) and (leader := _LEADER.search(line[-20:]))
        ]
        numbers = [number for _, number in entries]
        if start is None:
            is_listing = bool(numbers) and reached <= numbers[0] and entries[0][0] < 5
        else:
            is_listing = len(numbers) >= _FEWEST_ENTRIES
        is_listing = is_listing and numbers == sorted(numbers) and numbers[-1] <= 2 * len(pages)
        reached = numbers[-1] if is_listing else 0
        if is_listing:
            del items[start or 0 : entries[-1][0] + 1]


def _lines(item: Line | Grid) -> list[str]:
    if isinstance(item, Line):
        return [item.text]
    return [" ".join(row.cells.values()) for row in item.rows] or [""]
