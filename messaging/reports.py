"""Delivery and read reports: for each chat and reporter, the latest time.

Clients send one for every message they pull, so reports gather in memory and are stored together
a moment later. One lost to a crash is made good by the next.
"""

import asyncio

from sqlalchemy import exists, select

from messaging.access import Gate
from messaging.clock import now_ms
from messaging.feed import Feed
from messaging.groups import MAX_MEMBERS
from messaging.hub import Hub
from messaging.rosters import Roster
from messaging.users import Role
from protocol import replies, requests
from protocol.errors import Refused, Status
from protocol.people import Report
from protocol.replies import Changed, Topic
from storage.bulk import Bulk
from storage.database import Database
from storage.lookups import Lookup
from storage.tables import inboxes, reports

_MAX_UNSAVED = 100_000
_MAX_LISTED = 5000
_FROM_THE_START = 1


class Reports:
    def __init__(self, database: Database, gate: Gate, hub: Hub) -> None:
        self._database = database
        self._gate = gate
        self._hub = hub
        self._unsaved: dict[tuple[str, str, str, int], int] = {}
        self._arrived = asyncio.Event()
        self._has_any = Lookup(self._read_who_has_any)

    async def file(self, origin: Feed, request: requests.FileReport) -> None:
        reporter, target = origin.login.user_id, request.conversation.target
        party = await self._gate.enter(origin.login, request.conversation)
        if len(self._unsaved) > _MAX_UNSAVED:
            raise Refused(Status.RATE_LIMITED, "the database is behind")
        if isinstance(party, Roster):
            chat, told = target, set(filter(party.has, request.senders[:MAX_MEMBERS]))
            told.difference_update(party.bot_ids)
        else:
            chat, told = reporter, set() if party is Role.BOT else {target}
        date = min(request.date, now_ms())
        for user_id in told - {reporter}:
            key = (user_id, chat, reporter, int(request.type))
            self._unsaved[key] = max(date, self._unsaved.get(key, 0))
            self._arrived.set()

    async def read(self, origin: Feed, request: requests.GetReports) -> replies.Reports:
        rows = await self._database.rows(
            select(reports)
            .where(reports.c.user_id == origin.login.user_id, reports.c.updated_at >= request.since)
            .order_by(reports.c.updated_at.desc())
            .limit(_MAX_LISTED)
        )
        listed = [Report(row.type, row.reporter, row.chat, row.reported_at) for row in rows]
        return replies.Reports(listed, rows[0].updated_at if rows else 0)

    async def announce_stored(self, feed: Feed) -> None:
        """Clients keep no cursor for reports, and pull them only when told to."""
        if await self._has_any(feed.login.user_id):
            feed.device.push(Changed(Topic.REPORTS, _FROM_THE_START))

    async def save_when_any(self) -> None:
        await self._arrived.wait()
        await self.save()

    async def save(self) -> None:
        saving, now = self._unsaved.copy(), now_ms()
        if not saving:
            return
        async with self._database.transaction() as connection:
            await Bulk(connection).merge(
                reports, [(*key, date, now) for key, date in sorted(saving.items())]
            )
        self._unsaved = {
            key: date for key, date in self._unsaved.items() if saving.get(key) != date
        }
        if not self._unsaved:
            self._arrived.clear()
        for user_id in {key[0] for key in saving}:
            self._hub.push(user_id, Changed(Topic.REPORTS, now))

    async def _read_who_has_any(self, user_ids: list[str]) -> dict[str, bool]:
        user_id = inboxes.c.user_id
        query = select(user_id).where(
            user_id.in_(user_ids), exists().where(reports.c.user_id == user_id)
        )
        return {row.user_id: True for row in await self._database.rows(query)}
