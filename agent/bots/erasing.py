"""Erases what a removed bot had, in short transactions. Cut short, it can be run again."""

import asyncio
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

from sqlalchemy import Column, ColumnElement, delete, select

from agent.bots import Bot
from agent.bots.store import BotStore
from agent.knowledge.chunk_rows import ChunkRows
from agent.knowledge.imports.uploads import Uploads
from agent.knowledge.keys import unpack_ids
from agent.knowledge.library import Library
from messaging.periodic import rest
from storage.database import Database
from storage.desk_tool_tables import desk_lessons
from storage.graph_tables import blocks
from storage.import_tables import import_results, imports, site_pages, sites
from storage.knowledge_tables import edits, examples, sources
from storage.learning_tables import voted_questions, weight_heads, weight_parts, weight_sets
from storage.paging import delete_in_pages, pages
from storage.report_tables import miss_lessons, misses
from storage.tables import api_rounds
from storage.vote_tables import vote_heads, votes
from storage.widget_tables import widget_settings, widget_visitors

_SWEEP_SECONDS = 60
# An answer or an upload that was under way at the removal can still leave a row this much later.
_WATCH_SECONDS = 900
_SOURCES_AT_ONCE = 100
# The tables that need no step of their own, each as a column to page by.
_PAGED_BY = (
    api_rounds.c.id,
    votes.c.slot,
    vote_heads.c.bot_id,
    blocks.c.document,
    weight_heads.c.bot_id,
    weight_sets.c.version,
    weight_parts.c.part,
    voted_questions.c.vote,
    desk_lessons.c.message_id,
    misses.c.id,
    miss_lessons.c.id,
    widget_settings.c.bot_id,
    widget_visitors.c.user_id,
)


class Eraser:
    def __init__(
        self, database: Database, uploads: Uploads, open_library: Callable[[str], Library]
    ) -> None:
        self._database = database
        self._rows = ChunkRows(database)
        self._uploads = uploads
        self._open_library = open_library
        self._watched_until: dict[str, float] = {}
        self._has_work = asyncio.Event()
        self._has_work.set()

    async def erase(self, bot_id: str) -> None:
        """Call once the store has removed the bot. People's chats are left as they are."""
        await self._erase_sites(bot_id)
        for job_id in await self._values(imports.c.id, imports.c.bot_id == bot_id):
            await self._uploads.discard(job_id)
            async with self._database.brief_transaction() as connection:
                await connection.execute(delete(imports).where(imports.c.id == job_id))
                await connection.execute(delete(import_results).filter_by(import_id=job_id))
        keys = await self._values(sources.c.id, sources.c.bot_id == bot_id)
        for some in pages(keys, _SOURCES_AT_ONCE):
            await self._erase_sources(some)
        await self._rows.sweep()
        for key in _PAGED_BY:
            await delete_in_pages(self._database, key, key.table.c.bot_id == bot_id)
        await self._open_library(bot_id).erase()

    def note_change(self, _before: Bot | None, after: Bot | None) -> None:
        if after is None:
            self._has_work.set()

    async def finish_removals(self) -> None:
        """A server repeats this, for what only it can reach and what a killed command left."""
        await rest(self._has_work, _SWEEP_SECONDS)
        for bot_id in await BotStore(self._database).removed():
            now = monotonic()
            if now < self._watched_until.setdefault(bot_id, now + _WATCH_SECONDS):
                await self.erase(bot_id)

    async def _erase_sites(self, bot_id: str) -> None:
        """A sync under way stops when it finds its site gone."""
        for site_id in await self._values(sites.c.id, sites.c.bot_id == bot_id):
            async with self._database.brief_transaction() as connection:
                await connection.execute(delete(sites).filter_by(id=site_id))
                await connection.execute(delete(site_pages).filter_by(site_id=site_id))

    async def _erase_sources(self, keys: Sequence[str]) -> None:
        for table in (edits, examples):
            await delete_in_pages(self._database, table.c.id, table.c.source.in_(keys))
        are_these = sources.c.id.in_(keys)
        manifests = await self._values(sources.c.manifest, are_these)
        chunk_ids = [chunk_id for packed in manifests for chunk_id in unpack_ids(packed)]
        async with self._database.brief_transaction() as connection:
            await connection.execute(delete(sources).where(are_these))
            await self._rows.drop(connection, chunk_ids)

    async def _values(self, column: Column[Any], condition: ColumnElement[bool]) -> list[Any]:
        return [value for (value,) in await self._database.rows(select(column).where(condition))]
