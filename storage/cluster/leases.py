"""Work that one node at a time may do. Its lease ends with the work, or with that node's own.

No clock is read. A holder that was only frozen finds out in its next transaction, which is refused.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import URL, Executable, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.cluster.membership import Cluster
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.lease_tables import leases

log = logging.getLogger(__name__)

_RELEASE_SECONDS = 1
_CHILD_SILENT_SECONDS = 30  # It runs at low priority, so it can be slow.
_releasing: set[asyncio.Task[None]] = set()


class LeaseLost(Exception):
    """The work is no longer this holder's. The transaction wrote nothing."""


@dataclass
class Lease:
    """It can be sent to a child process, and `fence` given to `Database.fenced` there."""

    name: str
    token: int = 0
    """0 on a server that has no other beside it, whose leases need no row."""
    is_inherited: bool = False
    """Its last holder is gone, and may have left something half done."""
    is_kept: bool = False
    """Set it, and the lease lasts as long as this node."""

    async def fence(self, connection: AsyncConnection) -> None:
        held = select(leases.c.token).filter_by(name=self.name).with_for_update(read=True)
        if self.token and await connection.scalar(held) != self.token:
            raise LeaseLost


async def open_in_child(url: URL) -> Database:
    """If the process freezes in a transaction, its locks must not hold up a takeover for good."""
    database = Database(url)
    if not database.is_sqlite:
        await database.limit_silence(_CHILD_SILENT_SECONDS)
    return database


def takes_on(cluster: Cluster, key: str) -> bool:
    """Whether this node is the one to try for such work, so that they do not all race for it."""
    return cluster.holds(key) and not cluster.node.is_leaving


@asynccontextmanager
async def leased(database: Database, cluster: Cluster, name: str) -> AsyncIterator[Lease | None]:
    """None if it is held.

    It fences this task's transactions, and if one is refused the block is left quietly.
    """
    if not cluster.is_shared:
        yield Lease(name)
        return
    lease = Lease(name, secrets.randbits(62) + 1)
    if (taking := await _taking(database, cluster, lease)) is None:
        yield None
        return
    try:
        if await _write(database, taking):
            with database.fenced(lease.fence):
                yield lease
        else:
            yield None
    except LeaseLost:
        log.warning("Work was taken from this node: %s.", name)
    finally:
        if not lease.is_kept:
            # Apart, since nobody can have the work until this has succeeded.
            _releasing.add(releasing := asyncio.create_task(_release(database, lease)))
            releasing.add_done_callback(_releasing.discard)
            await asyncio.wait([releasing], timeout=_RELEASE_SECONDS)


async def _taking(database: Database, cluster: Cluster, lease: Lease) -> Executable | None:
    ours = {"run": cluster.node.run, "token": lease.token}
    for row in await database.rows(select(leases).filter_by(name=lease.name)):
        if not await cluster.gone([row.run]):
            return None
        lease.is_inherited = True
        return update(leases).filter_by(name=lease.name, token=row.token).values(ours)
    return insert(leases).values(name=lease.name, **ours)


async def _write(database: Database, statement: Executable) -> bool:
    """False if another node was first."""
    try:
        with database.fenced(None):
            async with database.transaction() as connection:
                return bool((await connection.execute(statement)).rowcount)
    except DATABASE_ERRORS as error:
        if is_conflict(error):
            return False
        raise


async def _release(database: Database, lease: Lease) -> None:
    while True:
        with suppress(*DATABASE_ERRORS, OSError):
            async with database.transaction() as connection:
                await connection.execute(
                    delete(leases).filter_by(name=lease.name, token=lease.token)
                )
            return
        await asyncio.sleep(_RELEASE_SECONDS)
