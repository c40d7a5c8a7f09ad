"""How far each device has really been served.

The old clients move their cursor before they hold the messages, so a first pull starts from the
lower of the cursor and the mark. Marks are saved late: a stale one only repeats a few messages and
recalls, which clients drop.
"""

import asyncio
from collections.abc import Iterable
from typing import TypeAlias

from sqlalchemy import select

from messaging.logins import DeviceKey, of_devices
from protocol.model import MAX_INT64
from storage.bulk import Bulk
from storage.database import Database
from storage.lookups import Lookup
from storage.tables import sync_marks

Mark: TypeAlias = tuple[int, int]
"""The last inbox sequence served, and a time up to which the device has heard of recalls."""


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.unsaved: dict[DeviceKey, Mark] = {}
        self.recalls_known_until = MAX_INT64
        """This node may not have heard of a later one."""
        self._stored = Lookup(self._read)
        self._hurried: set[DeviceKey] = set()
        self._has_hurried = asyncio.Event()

    async def of(self, device: DeviceKey) -> Mark | None:
        return self.unsaved.get(device) or await self._stored(device)

    def hurry(self, device: DeviceKey) -> None:
        """For a mark that another node may need in a moment."""
        self._hurried.add(device)
        self._has_hurried.set()

    async def save_hurried(self) -> None:
        """Waits for some."""
        await self._has_hurried.wait()
        self._has_hurried.clear()
        devices, self._hurried = self._hurried, set()
        await self._save(devices & self.unsaved.keys())

    async def save(self) -> None:
        await self._save(self.unsaved)

    async def _save(self, devices: Iterable[DeviceKey]) -> None:
        saving = {device: self.unsaved[device] for device in devices}
        if not saving:
            return
        rows = sorted((*device, *mark) for device, mark in saving.items())
        async with self._database.transaction() as connection:
            await Bulk(connection).insert(sync_marks, rows, replace=True)
        for device, mark in saving.items():
            if self.unsaved.get(device) == mark:
                del self.unsaved[device]

    async def _read(self, devices: list[DeviceKey]) -> dict[DeviceKey, Mark]:
        rows = await self._database.rows(select(sync_marks).where(of_devices(sync_marks, devices)))
        return {(row.user_id, row.client_id): (row.covered, row.heard_at) for row in rows}
