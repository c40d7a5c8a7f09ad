"""Removes a PDF's table of contents, which has every heading's words and none of the answers."""

import re

from agent.knowledge.reading.parsers.pdf_lines import Line
from agent.knowledge.reading.parsers.pdf_tables import Grid

_TITLE = re.compile(r"(?:table of )?contents|list of (?:tables|figures)|目 ?[录錄]", re.IGNORECASE)
_LEADER = re.compile(r"(?:[.·…] ?){3} ?(\d{1,4})$")
_FEWEST_ENTRIES = 3


def remove_contents(pages: list[list[Line | Grid]]) -> None:
    """Price lists and the contents of a box have dotted lines too.

    So this needs a title, numbers that rise, and entries that are found again as headings.
    """
    undotted = {
        _start_of(item.text)
        for items in pages
        for item in items
        if isinstance(item, Line) and not _LEADER.search(item.text[-20:])
    }
    reached = 0
    for items in pages:
        titles = (at for at, item in enumerate(items) if _TITLE.fullmatch(_lines(item)[0]))
        start = next(titles, None)
        if start is None and not reached:
            continue
        entries = [
            (at, int(leader[1]), _start_of(line))
            for at, item in enumerate(items)
            for line in _lines(item)
            if at >= (start or 0) and (leader := _LEADER.search(line[-20:]))
        ]
        numbers = [number for _, number, _ in entries]
        if start is None:
            is_listing = bool(numbers) and reached <= numbers[0] and entries[0][0] < 5
        else:
            is_listing = len(numbers) >= _FEWEST_ENTRIES
        is_listing = is_listing and numbers == sorted(numbers) and numbers[-1] <= 2 * len(pages)
        found = sum(name in undotted for _, _, name in entries)
        is_listing = is_listing and found >= len(entries) / 4
        reached = numbers[-1] if is_listing else 0
        if is_listing:
            del items[start or 0 : entries[-1][0] + 1]


def _start_of(text: str) -> str:
    """Only the start, since a heading wraps sooner than its entry."""
    return "".join(filter(str.isalpha, text))[:20].casefold()


def _lines(item: Line | Grid) -> list[str]:
    if isinstance(item, Line):
        return [item.text]
    return [" ".join(row.cells.values()) for row in item.rows] or [""]
