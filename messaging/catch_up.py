"""Makes good, from SQL, what this node's connections may not have been told."""

import asyncio

from messaging.hub import Hub
from messaging.hub_notes import LoginsEnded
from messaging.logins import Logins
from storage.cluster.membership import Cluster

_USERS_A_QUERY = 500


class CatchUp:
    def __init__(self, cluster: Cluster, hub: Hub, logins: Logins) -> None:
        self._hub = hub
        self._logins = logins
        self._doubted: set[str] = set()
        self._has_doubts = asyncio.Event()
        cluster.bus.on(LoginsEnded, self._hear_logins_ended)

    async def end_doubted_logins(self) -> None:
        """Waits for some."""
        await self._has_doubts.wait()
        user_ids = [self._doubted.pop() for _ in range(min(len(self._doubted), _USERS_A_QUERY))]
        try:
            await self._end_void_logins(user_ids)
        except Exception:
            self._doubted.update(user_ids)
            await asyncio.sleep(1)
            raise
        if not self._doubted:
            self._has_doubts.clear()

    async def _end_void_logins(self, user_ids: list[str]) -> None:
        # Listed first: one that joins during the read may have a login that the read misses.
        feeds = [feed for user_id in user_ids for feed in self._hub.feeds_of(user_id)]
        standing = await self._logins.standing(user_ids)
        for feed in feeds:
            if standing.get(feed.key) != feed.login.issued_at:
                feed.device.close(logged_out=True)

    def _hear_logins_ended(self, note: LoginsEnded, _sender: int) -> None:
        if self._hub.feeds_of(note.user_id):
            self._doubted.add(note.user_id)
            self._has_doubts.set()
