"""Lets a backup read the media that lies on other nodes' disks, as a node would."""

import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing

from storage.cluster.membership import Cluster
from storage.cluster.peer_files import PeerStore
from storage.cluster.seats import LIVE_NODES, MAX_NODES, Node
from storage.database import Database
from storage.files import DiskStore, FileMissing, StoreError


class OtherNodes:
    """It listens on the bus under a number that no node can have, and takes no lease or work."""

    def __init__(self, disk: DiskStore, database: Database, redis_url: str) -> None:
        self._disk = disk
        self._database = database
        self._redis_url = redis_url
        self._cluster = Cluster()
        self._peers = PeerStore(disk, database, self._cluster)
        self._knows_nodes = False

    async def read(self, file_id: str, span: range) -> AsyncGenerator[bytes, None]:
        """A file whose node does not answer is missing, so that the rest is still saved."""
        if not (self._knows_nodes or await self._disk.has(file_id)):
            await self._find_nodes()
        has_begun = False
        try:
            async with aclosing(self._peers.read(file_id, span)) as chunks:
                async for chunk in chunks:
                    has_begun = True
                    yield chunk
        except StoreError as error:
            if has_begun or await self._disk.has(file_id):
                raise
            self._knows_nodes = False  # One may have gone or come back.
            raise FileMissing(str(error)) from error

    async def close(self) -> None:
        await self._cluster.bus.close()

    async def _find_nodes(self) -> None:
        if not (bus := self._cluster.bus).is_open:
            bus.renumber(MAX_NODES + secrets.randbits(48))
            await bus.open(self._redis_url, self._database.engine.url.database or "")
        live = [Node(*row) for row in await self._database.rows(LIVE_NODES)]
        self._cluster.nodes = {node.run: node for node in live}
        self._knows_nodes = True
