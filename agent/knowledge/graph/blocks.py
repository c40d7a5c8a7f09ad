"""Entries and documents that an operator has blocked. They stay stored, and are never found."""

import asyncio
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import delete, select

from agent.knowledge import keys
from agent.knowledge.documents import find_documents, unknown_id
from agent.knowledge.drafts import Attempt, raise_version
from agent.knowledge.keyword_index import Snapshot
from agent.knowledge.store import KnowledgeStore
from messaging.clock import now_ms
from protocol.errors import Refused, Status
from storage.bulk import Bulk
from storage.graph_tables import blocks
from storage.knowledge_tables import chunks


class Block(Struct, rename="camel"):
    id: str
    blocked_at: int
    title: str | None
    """That of its first chunk. None if no source has the id now."""


async def block(store: KnowledgeStore, bot_id: str, document_ids: Sequence[str]) -> None:
    """In every source that has the id, now or later. If an id is unknown, none is blocked."""
    names = {keys.document_key(bot_id, name): name for name in document_ids}

    async def look(attempt: Attempt) -> None:
        found = await find_documents(store, attempt, list(names))
        if unknown := [key for key in names if not found[key]]:
            raise unknown_id(names[unknown[0]])

    await store.amend(bot_id, look)
    rows = [(bot_id, key, name, now_ms()) for key, name in names.items()]
    async with store.database.transaction() as connection:
        await raise_version(connection, bot_id)
        await Bulk(connection).insert(blocks, rows, replace=True)


async def unblock(store: KnowledgeStore, bot_id: str, document_ids: Sequence[str]) -> None:
    async with store.database.transaction() as connection:
        await raise_version(connection, bot_id)
        for name in dict.fromkeys(document_ids):
            key = keys.document_key(bot_id, name)
            gone = await connection.execute(delete(blocks).filter_by(bot_id=bot_id, document=key))
            if not gone.rowcount:
                raise Refused(Status.NOT_FOUND, f"{name[:200]!r} is not blocked.")


async def list_blocks(store: KnowledgeStore, bot_id: str) -> list[Block]:
    titles = select(chunks.c.title).where(chunks.c.document == blocks.c.document)
    title = titles.order_by(chunks.c.id).limit(1).scalar_subquery()
    query = select(blocks.c.document_id, blocks.c.blocked_at, title).filter_by(bot_id=bot_id)
    return [Block(*row) for row in sorted(map(tuple, await store.database.rows(query)))]


class Blocking:
    """Takes a bot's blocked documents out of its index."""

    def __init__(self, store: KnowledgeStore, bot_id: str) -> None:
        self._database = store.database
        is_own = blocks.c.bot_id == bot_id
        self._documents = select(blocks.c.document_id).where(is_own)
        self._chunks = (
            select(chunks.c.id).join(blocks, blocks.c.document == chunks.c.document).where(is_own)
        )
        self._last: tuple[int, Snapshot, Snapshot] | None = None
        self._turn = asyncio.Lock()

    async def apply(self, index: Snapshot, version: int) -> Snapshot:
        async with self._turn:
            if self._last is None or self._last[:2] != (version, index):
                shown = index
                if documents := {name for (name,) in await self._database.rows(self._documents)}:
                    ids = {chunk_id for (chunk_id,) in await self._database.rows(self._chunks)}
                    shown = index.without(ids, documents)
                self._last = version, index, shown
            return self._last[2]
