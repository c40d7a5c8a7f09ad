"""Knowledge as SQL holds it.

A source's chunks are written under a new revision, in short transactions. One last transaction
points the source at them, so readers see the old version or the new and a failure keeps the old.
"""

import hashlib
import uuid
from collections.abc import AsyncIterator, Collection, Sequence
from enum import StrEnum

import msgspec
from sqlalchemy import delete, select, update

from agent.knowledge.chunks import Chunk
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import bots, chunks, sources

_PAGE_CHUNKS = 250


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"


class KnowledgeStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def version(self, bot_id: str) -> int:
        query = select(bots.c.knowledge_version).where(bots.c.id == bot_id)
        return int(await self._database.value(query))

    async def revisions(self, bot_id: str) -> dict[str, int]:
        """The live revisions, each with its number of chunks."""
        query = select(sources.c.revision, sources.c.chunk_count).where(sources.c.bot_id == bot_id)
        return {row.revision: row.chunk_count for row in await self._database.rows(query)}

    async def read(self, revision: str, count: int) -> AsyncIterator[list[Chunk]]:
        """In pages. Yields fewer than `count` chunks if the revision is replaced meanwhile."""
        for start in range(0, count, _PAGE_CHUNKS):
            rows = await self._database.rows(
                select(chunks.c.document_id, chunks.c.title, chunks.c.text, chunks.c.phrasings)
                .where(chunks.c.revision == revision)
                .where(chunks.c.position.between(start, start + _PAGE_CHUNKS - 1))
                .order_by(chunks.c.position)
            )
            yield [Chunk(*row) for row in rows]

    async def put(self, bot_id: str, location: str, content: Sequence[Chunk]) -> Change:
        """Make `content` all that the bot knows from `location`."""
        key, digest = _digest(location), _digest(content)
        stored_digest = await self._database.value(
            select(sources.c.content_digest).where(
                sources.c.bot_id == bot_id, sources.c.location_digest == key
            )
        )
        if stored_digest == digest:
            return Change.UNCHANGED
        revision = uuid.uuid4().hex
        for start in range(0, len(content), _PAGE_CHUNKS):
            page = enumerate(content[start : start + _PAGE_CHUNKS], start)
            rows = [(revision, at, *msgspec.structs.astuple(chunk)[:4]) for at, chunk in page]
            async with self._database.transaction() as connection:
                await Bulk(connection).insert(chunks, rows)
        await self._flip(bot_id, key, (bot_id, key, location, digest, revision, len(content)))
        return Change.ADDED if stored_digest is None else Change.REPLACED

    async def prune(self, bot_id: str, prefix: str, keep: Collection[str]) -> None:
        """Remove the sources whose location starts with `prefix`, except those in `keep`."""
        for row in await self._database.rows(select(sources).where(sources.c.bot_id == bot_id)):
            if row.location.startswith(prefix) and row.location not in keep:
                await self._flip(bot_id, row.location_digest, None)

    async def _flip(self, bot_id: str, key: str, source: tuple[object, ...] | None) -> None:
        is_this = (sources.c.bot_id == bot_id) & (sources.c.location_digest == key)
        async with self._database.transaction() as connection:
            # First, because the bot's row is the lock that orders concurrent imports.
            await connection.execute(
                update(bots)
                .where(bots.c.id == bot_id)
                .values(knowledge_version=bots.c.knowledge_version + 1)
            )
            old = (await connection.execute(select(sources).where(is_this))).first()
            if old:
                await connection.execute(delete(sources).where(is_this))
            if source:
                await Bulk(connection).insert(sources, [source])
        if old:
            await self._erase(old.revision, old.chunk_count)

    async def _erase(self, revision: str, count: int) -> None:
        for end in range(_PAGE_CHUNKS, count + _PAGE_CHUNKS, _PAGE_CHUNKS):
            async with self._database.transaction() as connection:
                await connection.execute(
                    delete(chunks).where(chunks.c.revision == revision, chunks.c.position < end)
                )


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()
