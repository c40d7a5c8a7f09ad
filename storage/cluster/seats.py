"""A node's lease: a named lock in MySQL, on a connection of its own.

MySQL frees the lock at once if the process dies, and after `wait_timeout` if it falls silent. So no
clock is compared, and a node that was killed can start again without waiting.
"""

from typing import Any

from msgspec import Struct, structs
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.bulk import Bulk
from storage.database import Database
from storage.errors import OperatorError
from storage.node_tables import nodes

MAX_NODES = 1024


class Node(Struct, frozen=True):
    """A row of `nodes`."""

    number: int
    """Its address on the bus. No two live nodes share one, and a later node may get it."""
    run: int
    """Random, and never used again. Work is leased to a run."""
    label: str = ""
    has_bus: bool = False
    is_leaving: bool = False


def _lock(name: object) -> Any:
    """Locks belong to the whole MySQL server, and their names are short."""
    return func.concat("feida-", func.left(func.database(), 48), "-", name)


LIVE_NODES = select(nodes).where(func.is_used_lock(_lock(nodes.c.number)).is_not(None))


class Seat:
    """After a database error, `leave` and then `take` again."""

    def __init__(self, database: Database, lease_seconds: int) -> None:
        self._database = Database(database.engine.url)
        self._lease_seconds = lease_seconds
        self._connection: AsyncConnection | None = None

    @property
    def is_taken(self) -> bool:
        return self._connection is not None

    async def take(self, node: Node) -> Node:
        """Under its own number if that is free, or else the lowest. Raises OperatorError."""
        self._connection = connection = await self._database.engine.connect()
        await connection.exec_driver_sql(f"SET SESSION wait_timeout = {self._lease_seconds}")
        # One at a time, so that of two which may not run together, exactly one does.
        if not await connection.scalar(select(func.get_lock(_lock("door"), self._lease_seconds))):
            raise TimeoutError("another node is joining")
        others = [other for other in await self.read() if other.run != node.run]
        if rival := next((o for o in others if not (o.has_bus and node.has_bus)), None):
            raise OperatorError(
                f"Another Feida server ({rival.label}) is using {self._database.label}. "
                "Stop it, or give every server the same FEIDA_REDIS_URL to run them together."
            )
        for number in (node.number, *range(MAX_NODES)):
            if await connection.scalar(select(func.get_lock(_lock(number), 0))):
                await self.write(node := structs.replace(node, number=number))
                await connection.execute(select(func.release_lock(_lock("door"))))
                return node
        raise OperatorError(f"A cluster has at most {MAX_NODES} nodes.")

    async def write(self, node: Node) -> None:
        assert self._connection
        await Bulk(self._connection).insert(nodes, [structs.astuple(node)], replace=True)

    async def read(self) -> list[Node]:
        """The live nodes. Reading is also what keeps the lease."""
        assert self._connection
        return [Node(*row) for row in await self._connection.execute(LIVE_NODES)]

    async def leave(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.invalidate()
            await connection.close()
