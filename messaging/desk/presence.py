"""Keeps `desk_staff.is_connected` true for whoever has a stream open on any node.

Each node lists its own in `desk_streams`. A person's rows change only while their row in
`desk_staff` is locked, so of two tabs that close at once, the second sees that it is the last.
"""

import asyncio
from collections.abc import Collection

from sqlalchemy import delete, select, update

from messaging.clock import now_ms
from messaging.desk.team import HEARTBEAT_MS, note_gone, note_seen
from messaging.periodic import rest
from storage.bulk import Bulk
from storage.cluster.membership import Cluster
from storage.database import Database
from storage.desk_tables import desk_staff, desk_streams

_STREAM = desk_streams.c
_LOOK_SECONDS = 10


class Presence:
    def __init__(self, database: Database, cluster: Cluster) -> None:
        self.saved: set[str] = set()
        """Whom SQL has as connected here."""
        self._database = database
        self._cluster = cluster
        self._beat_at = 0
        self._has_news = asyncio.Event()

    def doubt(self) -> None:
        """A node may have died, or this one may have been taken for dead."""
        self._beat_at = 0
        self._has_news.set()

    async def save(self, here: set[str], returning: Collection[str]) -> None:
        """Those `returning` stay online while they reconnect, or until their lease runs out."""
        now, run = now_ms(), self._cluster.node.run
        if here == self.saved and not (here and abs(now - self._beat_at) > HEARTBEAT_MS):
            return
        listed = await self._database.rows(select(_STREAM.user_id).filter_by(run=run))
        await self._write(run, here, {row.user_id for row in listed} - here, returning)
        self.saved, self._beat_at = here, now

    async def forget_last_start(self) -> None:
        await self._forget_dead_nodes()
        is_left = desk_staff.c.is_connected
        if len(self._cluster.nodes) == 1 and await self._database.rows(
            select(desk_staff).where(is_left)
        ):
            async with self._database.transaction() as connection:
                await connection.execute(update(desk_staff).values(is_connected=False))

    async def watch_nodes(self) -> None:
        """Waits for a doubt, or a while."""
        await rest(self._has_news, _LOOK_SECONDS)
        await self._forget_dead_nodes()

    async def _forget_dead_nodes(self) -> None:
        rows = await self._database.rows(select(desk_streams))
        for run in await self._cluster.gone(row.run for row in rows):
            await self._write(run, set(), {row.user_id for row in rows if row.run == run})

    async def _write(
        self, run: int, here: set[str], ended: set[str], returning: Collection[str] = ()
    ) -> None:
        now = now_ms()
        async with self._database.transaction() as connection:
            if ended:
                await Bulk(connection).lock_rows(desk_staff, sorted(here | ended))
            await note_seen(connection, here, now, connected=True)
            await Bulk(connection).merge(desk_streams, [(each, run) for each in sorted(here)])
            if not ended:
                return
            listed = select(desk_streams).where(_STREAM.user_id.in_(ended))
            gone = ended.difference(returning)
            for row in await connection.execute(listed):
                if row.run == run:
                    await connection.execute(delete(desk_streams).filter_by(**row._asdict()))
                else:
                    gone.discard(row.user_id)
            await note_gone(connection, gone, now)
