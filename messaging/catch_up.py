"""Makes good, from SQL, what this node's connections may not have been told.

A push may be lost if Redis fails, a node dies, or a COMMIT gets no reply. After any of these, and
now and then, a node reads its users' heads, and then their recalls, changes and logins.
"""

import asyncio
from collections.abc import Awaitable, Callable
from math import inf
from time import monotonic

from msgspec import Struct

from messaging.clock import now_ms
from messaging.hub import Hub
from messaging.hub_notes import LoginsEnded
from messaging.logins import Logins
from messaging.marks import Marks
from messaging.missed import Missed
from messaging.periodic import repeat, rest
from storage.cluster.bus import Bus
from storage.cluster.membership import Cluster
from storage.database import Database
from storage.paging import pages

_USERS_A_QUERY = 500
_LOOK_SECONDS = 0.5
_QUIET_HEADS_SECONDS = 30
_QUIET_NOTICES_SECONDS = 300
_CLOCKS_AGREE_MS = 300_000
_PAUSE_PER_SECOND_OF_WORK = 3
_MAX_PAUSE_SECONDS = 3


class _CommitInDoubt(Struct):
    """The sender may have stored something, and told nobody."""


class _Check:
    """Runs after a gap, all the time while the bus is down, and otherwise seldom."""

    def __init__(self, job: Callable[[], Awaitable[None]], bus: Bus, quiet_seconds: float) -> None:
        self._rounds_owed = 0
        self._job = job
        self._bus = bus
        self._quiet_seconds = quiet_seconds
        self._ran_at = monotonic()
        self._has_gap = asyncio.Event()

    def note_gap(self) -> None:
        self._rounds_owed = 2  # A commit may still be on its way when the first one reads.
        self._has_gap.set()

    async def run_when_due(self) -> None:
        await rest(self._has_gap, _LOOK_SECONDS)
        started = monotonic()
        if self._rounds_owed or self._bus.is_down or started > self._ran_at + self._quiet_seconds:
            owed, self._rounds_owed = self._rounds_owed, 0
            try:
                await self._job()
                owed, self._ran_at = owed - 1, started
            finally:
                self._rounds_owed = max(self._rounds_owed, owed)
            pause = _LOOK_SECONDS + _PAUSE_PER_SECOND_OF_WORK * (monotonic() - started)
            await asyncio.sleep(min(pause, _MAX_PAUSE_SECONDS))


class CatchUp:
    def __init__(
        self, database: Database, cluster: Cluster, hub: Hub, logins: Logins, marks: Marks
    ) -> None:
        self._bus = bus = cluster.bus
        self._is_shared = cluster.is_shared
        self._hub = hub
        self._logins = logins
        self._marks = marks
        self._missed = Missed(database, hub)
        self._heads = _Check(self._check_heads, bus, _QUIET_HEADS_SECONDS)
        quiet_seconds = _QUIET_NOTICES_SECONDS if self._is_shared else inf
        self._notices = _Check(self._check_notices, bus, quiet_seconds)
        self._doubted: set[str] = set()
        self._has_doubts = asyncio.Event()
        if self._is_shared:
            marks.recalls_known_until = now_ms() - _CLOCKS_AGREE_MS
            hub.on_notice = self._missed.note_told
        database.doubt_watchers.append(self._note_doubt)
        bus.gap_watchers.append(self._note_gap)
        bus.on(_CommitInDoubt, lambda note, sender: self._note_gap())
        bus.on(LoginsEnded, self._hear_logins_ended)

    async def run(self) -> None:
        """Until cancelled."""
        jobs = self._heads.run_when_due, self._notices.run_when_due, self._end_doubted_logins
        await asyncio.gather(*(repeat(job, 0) for job in jobs))

    def _note_gap(self) -> None:
        self._forget_fresh()
        self._heads.note_gap()
        self._notices.note_gap()

    def _note_doubt(self) -> None:
        self._bus.broadcast(_CommitInDoubt())
        self._note_gap()

    def _forget_fresh(self) -> None:
        self._hub.forget_fresh_here(self._hub.users_here())  # Some may have been recalled.

    async def _check_heads(self) -> None:
        if self._bus.is_down:
            self._forget_fresh()
        await self._hub.recheck_heads()

    async def _check_notices(self) -> None:
        sure_until, user_ids = now_ms() - _CLOCKS_AGREE_MS, self._hub.users_here()
        since = min(self._marks.recalls_known_until, sure_until)
        for page in pages(user_ids, _USERS_A_QUERY):
            await self._missed.tell(some := list(page), since)
            await self._end_void_logins(some)
        if self._is_shared:
            self._marks.recalls_known_until = sure_until

    async def _end_doubted_logins(self) -> None:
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
