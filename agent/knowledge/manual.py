"""Keeps the guide's knowledge equal to the manual that Feida ships.

In a cluster it is the manual of one node, which keeps a lease for as long as it runs. So during a
rolling upgrade or rollback the manual changes once, when a node of the new version gets the lease.
"""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from agent.knowledge.ingest import ingest_manual
from agent.knowledge.store import KnowledgeStore
from storage.cluster.leases import leased
from storage.cluster.membership import Cluster
from storage.cluster.seats import LIVE_NODES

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
