"""Brings a keyword index up to date with SQL. Run as a module, it does so in its own process."""

import asyncio
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from filelock import AsyncFileLock, FileLock, Timeout
from sqlalchemy import URL

from agent.knowledge.child_database import database_for
from agent.knowledge.keyword_index import KeywordIndex, Snapshot
from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.processes import LOW_PRIORITY, child_process, take_order
from agent.knowledge.store import KnowledgeStore
from storage.paging import pages

_SMALL_CHANGE = 300


@dataclass(frozen=True)
class Order:
    database_url: URL
    bot_id: str
    folder: Path


async def catch_up(live: LiveChunks, folder: Path, on_long_work: Callable[[int], None]) -> Snapshot:
    """The index as of `live.version`. A large change is indexed apart, so chat keeps its pace."""
    # With no earlier version to serve, questions are waiting for this one.
    niceness = LOW_PRIORITY if live.version >= 0 else 0
    if live.version >= 0 and await asyncio.to_thread(_is_locked, folder):
        # Another process is indexing, and searches should wait for it only if that is quick.
        known = set(chain.from_iterable(live.manifests.values()))
        if (new := len(await asyncio.to_thread(_absent, await live.read(), known))) > _SMALL_CHANGE:
            on_long_work(new)
    while isinstance(outcome := await _apply(live, folder, _SMALL_CHANGE), int):
        on_long_work(outcome)
        order = Order(live.store.database.engine.url, live.bot_id, folder)
        async with child_process(__name__, order, niceness) as process:
            assert process.stdout
            async for line in process.stdout:
                on_long_work(int(line))
            if code := await process.wait():
                raise ChildProcessError(f"the indexing process ended with code {code}")
    return outcome


async def erase_index(folder: Path) -> None:
    async with AsyncFileLock(f"{folder}.lock"):
        await asyncio.to_thread(shutil.rmtree, folder, True)


async def _apply(live: LiveChunks, folder: Path, limit: int | None) -> Snapshot | int:
    """With over `limit` chunks to add, only returns their number."""
    # Servers and commands share the index, and take turns as its writer.
    async with AsyncFileLock(f"{folder}.lock"):
        index = await asyncio.to_thread(KeywordIndex, folder)
        try:
            held = await asyncio.to_thread(lambda: index.snapshot().chunk_ids())
            while True:
                wanted = await live.read()
                missing = await asyncio.to_thread(_absent, wanted, held)
                if limit is not None and len(missing) > limit:
                    return len(missing)
                left = len(missing)
                for page in pages(missing):
                    found = await live.store.read(page)
                    await asyncio.to_thread(index.add, found)
                    held.update(found)
                    left -= len(found)
                    if limit is None:
                        print(left, flush=True)
                # Chunks go missing when their source is replaced, and half of it must not show.
                if not left or await live.is_current():
                    break
            await asyncio.to_thread(lambda: index.remove(held.difference(wanted)))
            await asyncio.to_thread(index.commit)
        finally:
            await asyncio.to_thread(index.close)
        return await asyncio.to_thread(index.snapshot)


def _is_locked(folder: Path) -> bool:
    try:
        with FileLock(f"{folder}.lock", blocking=False):
            return False
    except Timeout:
        return True


def _absent(wanted: list[int], held: set[int]) -> list[int]:
    return [chunk_id for chunk_id in wanted if chunk_id not in held]


async def _work(order: Order) -> None:
    async with database_for(f"index {order.bot_id}'s knowledge", order.database_url) as database:
        await _apply(LiveChunks(KnowledgeStore(database), order.bot_id), order.folder, None)


if __name__ == "__main__":
    asyncio.run(_work(take_order()))
