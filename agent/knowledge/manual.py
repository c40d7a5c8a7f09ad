"""Keeps the guide's knowledge equal to the manual that Feida ships.

In a cluster it is the manual of one node, which keeps a lease for as long as it runs. So during a
rolling upgrade or rollback the manual changes once, when a node of the new version gets the lease.
"""

import asyncio
import logging
from dataclasses import dataclass
from pathlib import Path

from agent.knowledge.files import File, list_folder
from agent.knowledge.ingest import FAILED, Ingester
from agent.knowledge.reading.reader import FileReader, is_readable
from agent.knowledge.store import KnowledgeStore
from storage.cluster.leases import leased
from storage.cluster.membership import Cluster
from storage.cluster.seats import LIVE_NODES

log = logging.getLogger(__name__)

_PREFIX = "manual:"
_LOOK_SECONDS = 0.1
_LOOKS = 300


@dataclass
class Manual:
    store: KnowledgeStore
    cluster: Cluster
    bot_id: str
    folder: Path

    async def load(self) -> None:
        """At start. If another node is reading it for the first time, it waits a while."""
        database = self.store.database
        if self.cluster.is_shared:
            for _ in range(_LOOKS):
                if await self._take() or await self.store.version(self.bot_id):
                    return
                await asyncio.sleep(_LOOK_SECONDS)
        elif database.is_sqlite or not any(n.has_bus for n in await database.rows(LIVE_NODES)):
            await self._take()

    async def take_over(self) -> None:
        """A server repeats this."""
        if self.cluster.is_shared and not self.cluster.node.is_leaving:
            await self._take()

    async def _take(self) -> bool:
        async with leased(self.store.database, self.cluster, "manual") as lease:
            if lease:
                await ingest_manual(self.store, self.bot_id, self.folder)
                lease.is_kept = True
        return bool(lease and lease.is_kept)


async def ingest_manual(store: KnowledgeStore, bot_id: str, folder: Path) -> None:
    """Its sources are named apart from the folder, which differs between installations."""
    found = (await asyncio.to_thread(list_folder, folder)).files
    files = [File(f.path, f.name, _PREFIX + f.name) for f in found if is_readable(f.path)]
    async with FileReader() as reader:
        async for report in Ingester(store, reader, bot_id).load(files):
            if report.status == FAILED:
                log.warning("The manual's %s was not read: %s", report.source, report.reason)
    gone = {each.location for each in await store.sources(bot_id)} - {f.location for f in files}
    await store.retire(bot_id, [old for old in gone if old.startswith(_PREFIX)])
