"""A bot's nodes in SQL. A chunk never changes, so any process may write its row, once or twice."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from sqlalchemy import delete, select

from agent.knowledge.chunk_rows import pages_by_size
from agent.knowledge.graph.arrays import Keys
from agent.knowledge.graph.nodes import FORMAT, Nodes, Row
from storage.bulk import Bulk
from storage.database import Database
from storage.graph_tables import nodes
from storage.paging import PAGE_ROWS, pages


class NodeRows:
    def __init__(self, database: Database, bot_id: str) -> None:
        self._database = database
        self._bot_id = bot_id
        self._is_own = nodes.c.bot_id == bot_id
        self._transaction = database.brief_transaction

    async def read(self, ids: Keys) -> Nodes:
        """Those that have a row."""
        query = select(*nodes.c[Row._fields]).where(self._is_own, nodes.c.format == FORMAT)
        parts = [Nodes.of([])]
        for start in range(0, len(ids), PAGE_ROWS):
            page = ids[start : start + PAGE_ROWS].tolist()
            rows = await self._database.rows(query.where(nodes.c.chunk_id.in_(page)))
            parts.append(Nodes.of([Row(*row) for row in rows]))
        return await asyncio.to_thread(Nodes.joined, parts)

    async def ids(self) -> Keys:
        query = select(nodes.c.chunk_id).where(self._is_own).order_by(nodes.c.chunk_id)
        found = [0]
        while rows := await self._database.rows(
            query.where(nodes.c.chunk_id > found[-1]).limit(4 * PAGE_ROWS)
        ):
            found += (chunk_id for (chunk_id,) in rows)
        return np.array(found[1:], np.int64)

    async def write(self, rows: Sequence[Row]) -> None:
        whole = [(self._bot_id, row.chunk_id, FORMAT, *row[1:]) for row in sorted(rows)]
        for page in pages_by_size(whole):
            async with self._transaction() as connection:
                await Bulk(connection).insert(nodes, page, replace=True)

    async def erase(self, ids: Keys) -> None:
        for page in pages(ids.tolist()):
            async with self._transaction() as connection:
                await connection.execute(
                    delete(nodes).where(self._is_own, nodes.c.chunk_id.in_(page))
                )


def in_order(manifests: Iterable[Sequence[int]]) -> Keys:
    return np.fromiter(chain.from_iterable(manifests), np.int64)
