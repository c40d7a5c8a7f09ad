"""Finds messages, newest first. The index only proposes ids: all that is shown comes from SQL."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement

from agent.desk.search.building import WORTH_INDEXING
from agent.desk.search.follower import SliceFollower
from agent.desk.search.matching import SnippetPart, Wanted, searchable_text
from agent.desk.search.rows import SUPPORT_MESSAGES
from agent.desk.search.slices import Slice, SliceReader, Span, gaps_between
from agent.knowledge.keyword_index import IndexDamaged
from storage.database import Database
from storage.tables import messages

_MAX_READ_UNINDEXED = 3 * WORTH_INDEXING
_MAX_PROPOSED = 2000
_PROPOSED_AT_ONCE = 100


class Match(NamedTuple):
    row: Any
    """Of `SUPPORT_MESSAGES`."""
    snippet: list[SnippetPart]


class TextSearch:
    """One page of one search."""

    def __init__(self, database: Database, follower: SliceFollower, query: str, limit: int) -> None:
        self.matches: list[Match] = []
        self.resume_before: int | None = None
        """Set if the page ended before the oldest message."""
        self.is_partial = False
        """Some messages were passed over, since they are not indexed yet."""
        self._database = database
        self._follower = follower
        self._wanted = Wanted(query)
        self._limit = limit
        self._proposed = self._read = 0

    async def run(self, last_id: int) -> None:
        if not self._wanted.terms:
            return
        readers = await self._follower.current()
        parts: list[Slice | Span] = [*readers, *gaps_between(readers)]
        for part in sorted(parts, reverse=True):
            if self.resume_before is None and part.first <= last_id:
                if isinstance(part, Slice):
                    await self._look_up(part, readers[part], last_id)
                else:
                    await self._read_through(Span(part.first, min(part.last, last_id)))

    async def _look_up(self, own: Slice, reader: SliceReader, last_id: int) -> None:
        while self.resume_before is None:
            try:
                ids = await asyncio.to_thread(
                    reader.newest, self._wanted.terms, last_id, _PROPOSED_AT_ONCE
                )
            except IndexDamaged:
                self.is_partial = True
                await self._follower.discard(own)
                return
            if ids:
                await self._keep(await self._newest_first(messages.c.id.in_(ids), len(ids)))
            if len(ids) < _PROPOSED_AT_ONCE:
                return
            last_id, self._proposed = ids[-1] - 1, self._proposed + len(ids)
            if self._proposed >= _MAX_PROPOSED and self.resume_before is None:
                self.resume_before = ids[-1]

    async def _read_through(self, gap: Span) -> None:
        # Never less than the indexer leaves unindexed, or those messages could never be found.
        allowed = max(_MAX_READ_UNINDEXED - self._read, WORTH_INDEXING)
        rows = await self._newest_first(messages.c.id.between(*gap), allowed)
        self._read += len(rows)
        await self._keep(rows)
        self.is_partial |= len(rows) == allowed and self.resume_before is None

    async def _newest_first(self, condition: ColumnElement[bool], limit: int) -> Sequence[Any]:
        query = SUPPORT_MESSAGES.where(condition).order_by(messages.c.id.desc()).limit(limit)
        return await self._database.rows(query)

    async def _keep(self, rows: Sequence[Any]) -> None:
        def check() -> None:
            for row in rows:
                if self._wanted.is_in(text := searchable_text(row.body)):
                    if len(self.matches) == self._limit:
                        self.resume_before = row.id + 1
                        return
                    self.matches.append(Match(row, self._wanted.snippet(text)))

        if rows:
            await asyncio.to_thread(check)
