"""Indexes the messages that no slice covers, newest first. It runs as a child process."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, func, select

from agent.desk.erasures import Erasures
from agent.desk.search.matching import index_terms, searchable_text
from agent.desk.search.rows import SUPPORT_MESSAGES, rows_in
from agent.desk.search.slices import Shelf, Slice, Span, gaps_between
from agent.knowledge.child_database import database_for
from agent.knowledge.processes import take_order
from messaging.clock import first_id_at, now_ms, time_of
from storage.database import Database
from storage.tables import messages

SLICE_ROWS = 25_000
WORTH_INDEXING = 1000
"""Fewer messages are quicker to read at each search."""

_PAGE_ROWS = 1000
# Another node's newest message may not be visible yet. One that is later still costs a rebuild.
_SETTLING_MS = 60_000


class Order(NamedTuple):
    database_url: URL
    folder: Path


async def next_gap(database: Database, slices: Sequence[Slice]) -> Span | None:
    """The newest that is worth indexing."""
    # A node whose clock is fast draws every node's ids ahead with it.
    newest = await database.value(select(func.max(messages.c.id))) or 0
    settled = first_id_at(max(now_ms(), time_of(newest)) - _SETTLING_MS)
    for first, last in gaps_between(slices):
        gap = Span(first, min(last, settled))
        if await rows_in(database, gap, WORTH_INDEXING) == WORTH_INDEXING:
            return gap
    return None


async def build(database: Database, shelf: Shelf) -> None:
    shelf.clear_leftovers()
    while gap := await next_gap(database, slices := shelf.slices()):
        erasures = await Erasures.read(database)
        span = await _next_span(database, gap, slices)
        rows = await rows_in(database, span, 2 * SLICE_ROWS)
        terms = [each async for page in _pages(database, span) for each in _terms(page)]
        shelf.write(Slice(*span, rows, erasures.among(*span)), terms)


async def _next_span(database: Database, gap: Span, slices: Sequence[Slice]) -> Span:
    """The end of a long gap. A short one takes in the slice before it, so that slices stay few."""
    newest = select(messages.c.id).where(messages.c.id.between(*gap)).order_by(messages.c.id.desc())
    # A slice that reached past its last message would be dropped for later messages' erasures.
    last = gap.last if any(each.first > gap.last for each in slices) else None
    last = last or await database.value(newest.limit(1)) or gap.last
    if older := await database.value(newest.offset(SLICE_ROWS).limit(1)):
        return Span(older + 1, last)
    room = SLICE_ROWS - await rows_in(database, gap, SLICE_ROWS)
    joined = [each for each in slices if each.last + 1 == gap.first and each.rows <= room]
    return Span(joined[0].first if joined else gap.first, last)


async def _pages(database: Database, span: Span) -> AsyncIterator[Sequence[Any]]:
    first, oldest = span.first, SUPPORT_MESSAGES.order_by(messages.c.id).limit(_PAGE_ROWS)
    while page := await database.rows(oldest.where(messages.c.id.between(first, span.last))):
        yield page
        first = page[-1].id + 1


def _terms(page: Sequence[Any]) -> Iterator[tuple[int, list[str]]]:
    return ((row.id, index_terms(searchable_text(row.body))) for row in page)


async def _work(order: Order) -> None:
    async with database_for("index conversations", order.database_url) as database:
        await build(database, Shelf(order.folder))


if __name__ == "__main__":
    asyncio.run(_work(take_order()))
