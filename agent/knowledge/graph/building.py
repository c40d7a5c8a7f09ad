"""Makes the nodes of new chunks. Run as a module, it does so in its own process."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from filelock import AsyncFileLock
from sqlalchemy import URL, select

from agent.knowledge.child_database import database_for
from agent.knowledge.graph.arrays import Keys
from agent.knowledge.graph.nodes import Row, describe
from agent.knowledge.graph.rows import NodeRows
from agent.knowledge.keyword_index import KeywordIndex, Snapshot
from agent.knowledge.processes import LOW_PRIORITY, child_process, take_order
from agent.knowledge.store import KnowledgeStore
from storage.knowledge_tables import chunks, sources
from storage.paging import pages, rows_among


@dataclass(frozen=True)
class Order:
    database_url: URL
    bot_id: str
    index_folder: Path
    ids: Keys


async def make_rows(store: KnowledgeStore, index: Snapshot, ids: list[int]) -> list[Row]:
    """For those of the chunks that have not been erased."""
    query = select(chunks.c.id, sources.c.location).join(sources, sources.c.id == chunks.c.source)
    locations = await rows_among(store.database, query, chunks.c.id, ids)
    found = await store.read(ids)
    return await asyncio.to_thread(
        lambda: [describe(index, at, found[at], place) for at, place in locations if at in found]
    )


async def build_apart(order: Order) -> None:
    """Rows are written as they are made, so work that is cut short is not done again."""
    # One at a time in a data folder, however many bots and commands have work to do.
    async with (
        AsyncFileLock(order.index_folder.parent / "graph.lock", poll_interval=0.25),
        child_process("agent.knowledge.graph.building", order, LOW_PRIORITY) as process,
    ):
        if code := await process.wait():
            raise ChildProcessError(f"the graph's process ended with code {code}")


async def _work(order: Order) -> None:
    async with database_for(f"build {order.bot_id}'s graph", order.database_url) as database:
        store, rows = KnowledgeStore(database), NodeRows(database, order.bot_id)
        async with AsyncFileLock(f"{order.index_folder}.lock"):
            index = KeywordIndex(order.index_folder).snapshot()
        # Another process may have made them while this one waited for its turn.
        missing = order.ids[~np.isin(order.ids, (await rows.read(order.ids)).ids)]
        for page in pages(missing.tolist()):
            await rows.write(await make_rows(store, index, list(page)))


if __name__ == "__main__":
    asyncio.run(_work(take_order()))
