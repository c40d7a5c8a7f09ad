"""The rows that hold chunks: reading, writing and erasing them in short transactions.

A row that no manifest names is listed as loose, by the transaction that made it so. Erasing rows
and adopting them both start by deleting that listing, and only one of the two can succeed.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.knowledge.chunks import Chunk
from agent.knowledge.keys import new_id, pack_ids, unpack_ids
from messaging.clock import now_ms
from storage.bulk import Bulk
from storage.database import Database
from storage.knowledge_tables import chunks, loose_chunks
from storage.paging import PAGE_ROWS, pages, rows_among

# At four bytes a character and with every byte escaped, half of MariaDB's default packet.
PAGE_CHARACTERS = 1_000_000
ABANDONED_AFTER_MS = 15 * 60_000

NewRow: TypeAlias = tuple[Any, ...]
_CONTENT = [chunks.c[name] for name in Chunk.__struct_fields__]


def characters(row: NewRow) -> int:
    return sum(len(value) for value in row if isinstance(value, str))


def pages_by_size(rows: Sequence[NewRow]) -> list[list[NewRow]]:
    found: list[list[NewRow]] = []
    room = 0
    for row in rows:
        size = characters(row)
        if size > room or len(found[-1]) == PAGE_ROWS:
            found.append([])
            room = PAGE_CHARACTERS
        found[-1].append(row)
        room -= size
    return found


class ChunkRows:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self, ids: Sequence[int]) -> dict[int, Chunk]:
        rows = await rows_among(self._database, select(chunks.c.id, *_CONTENT), chunks.c.id, ids)
        return {row[0]: Chunk(*row[1:]) for row in rows}

    async def stage(self, page: Sequence[NewRow], listing: int) -> None:
        """Write rows that are erased in time, unless `adopt` takes their listing."""
        ids = pack_ids(row[0] for row in page)
        async with self._database.brief_transaction() as connection:
            await Bulk(connection).insert(chunks, page)
            await Bulk(connection).insert(
                loose_chunks, [(listing, now_ms() + ABANDONED_AFTER_MS, ids)]
            )

    async def adopt(self, connection: AsyncConnection, listings: Sequence[int]) -> bool:
        """False if some were swept, and then the transaction must not commit."""
        if not listings:
            return True
        taken = await connection.execute(
            delete(loose_chunks).where(loose_chunks.c.id.in_(listings))
        )
        return taken.rowcount == len(listings)

    async def drop(self, connection: AsyncConnection, ids: Sequence[int]) -> list[int]:
        """Erase a few rows now. Many are listed as loose, and their listings returned."""
        if len(ids) <= PAGE_ROWS:
            if ids:
                await connection.execute(delete(chunks).where(chunks.c.id.in_(ids)))
            return []
        listed = [(at, 0, pack_ids(page)) for at, page in enumerate(pages(ids), new_id())]
        await Bulk(connection).insert(loose_chunks, listed)
        return [row[0] for row in listed]

    async def sweep(self) -> None:
        """Erase what killed writers left behind."""
        due = select(loose_chunks.c.id).where(loose_chunks.c.erase_at <= now_ms())
        await self.erase([row.id for row in await self._database.rows(due)])

    async def erase(self, listings: Sequence[int]) -> None:
        for listing in listings:
            is_it: ColumnElement[bool] = loose_chunks.c.id == listing
            ids = await self._database.value(select(loose_chunks.c.chunk_ids).where(is_it))
            async with self._database.brief_transaction() as connection:
                if ids and await self.adopt(connection, [listing]):
                    await self.drop(connection, unpack_ids(ids).tolist())
