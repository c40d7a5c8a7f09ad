"""Finds what was stored behind the reports' marks, by a node that was frozen or has a wrong clock.

Each look takes in a table's newest rows and one more stretch of it, and so goes round all of it.
"""

from typing import Any

from sqlalchemy import Column, ColumnElement, exists, func, select

from agent.insights.news import TIMES, Kind, Mark, Marks, is_uncounted
from storage.database import Database
from storage.report_tables import report_turns
from storage.tables import turns

STRETCH_ROWS = 5000


class Stragglers:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._reached: dict[str, int] = {}

    async def before(self, marks: Marks) -> Marks:
        """The marks, moved back to whatever this look finds."""

        async def moved(kind: Kind) -> Mark:
            return Mark(await self._first(TIMES[kind], is_uncounted(kind), marks.since(kind)))

        is_new = ~exists().where(report_turns.c.id == turns.c.id)
        first = await self._first(turns.c.id, is_new, marks.turns + 1)
        return Marks(first - 1, await moved("hand_offs"), await moved("ratings"))

    async def _first(self, key: Column[Any], is_new: ColumnElement[bool], end: int) -> int:
        found, start = await self._look(key, is_new, end)
        if older_end := min(self._reached.get(key.name) or start, start):
            older, self._reached[key.name] = await self._look(key, is_new, older_end)
            found = older or found
        return found or end

    async def _look(
        self, key: Column[Any], is_new: ColumnElement[bool], end: int
    ) -> tuple[int, int]:
        """The first that is new in the stretch before `end`, and that stretch's start. Or 0."""
        earlier = select(key).where(key < end).order_by(key.desc())
        start = await self._database.value(earlier.offset(STRETCH_ROWS).limit(1)) or 0
        first = select(func.min(key)).where(key >= start, key < end, is_new)
        return await self._database.value(first) or 0, start
