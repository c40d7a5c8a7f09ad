"""Word that messages lost their text, for whatever the desk has made from them.

A counter for each few hours of message ids is all that is kept. It names nobody, stays small, and
reaches every server that shares the database.
"""

from collections.abc import Collection

from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.bulk import Bulk
from storage.database import Database
from storage.desk_tool_tables import desk_lessons, message_erasures
from storage.paging import pages

_PERIOD_BITS = 45  # About five hours.


async def note_erased(connection: AsyncConnection, message_ids: Collection[int]) -> None:
    """Call in the transaction that deletes or blanks them."""
    periods = sorted({each >> _PERIOD_BITS for each in message_ids})
    await Bulk(connection).merge(message_erasures, [(period, 0) for period in periods])
    for some in pages(periods):
        await connection.execute(
            update(message_erasures)
            .where(message_erasures.c.period.in_(some))
            .values(erasures=message_erasures.c.erasures + 1)
        )
    for some in pages(sorted(message_ids)):
        await connection.execute(
            update(desk_lessons)
            .where(desk_lessons.c.message_id.in_(some))
            .values(is_withdrawn=True)
        )


class Erasures:
    """The counters at one moment."""

    def __init__(self, by_period: dict[int, int]) -> None:
        self._by_period = by_period

    @classmethod
    async def read(cls, database: Database) -> "Erasures":
        rows = await database.rows(select(message_erasures))
        return cls({row.period: row.erasures for row in rows})

    def among(self, first_id: int, last_id: int) -> int:
        """Rises whenever a message in that range is erased."""
        first, last = first_id >> _PERIOD_BITS, last_id >> _PERIOD_BITS
        return sum(count for period, count in self._by_period.items() if first <= period <= last)
