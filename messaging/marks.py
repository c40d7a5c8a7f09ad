"""How far each device has really been served.

The old clients move their cursor before they hold the messages, so a first pull starts from the
lower of the cursor and the mark. Marks are saved late: a stale one only repeats a few messages and
recalls, which clients drop.
"""

from typing import TypeAlias

from sqlalchemy import select

from storage.bulk import Bulk
from storage.database import Database
from storage.tables import sync_marks

DeviceKey: TypeAlias = tuple[str, str]
"""A user id and a client id."""
Mark: TypeAlias = tuple[int, int]
"""The last inbox sequence served, and a time up to which the device has heard of recalls."""


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.unsaved: dict[DeviceKey, Mark] = {}

    async def of(self, device: DeviceKey) -> Mark | None:
        if device in self.unsaved:
            return self.unsaved[device]
        user_id, client_id = device
        for row in await self._database.rows(
            select(sync_marks).filter_by(user_id=user_id, client_id=client_id)
        ):
            return row.covered, row.heard_at
        return None

    async def save(self) -> None:
        saving = self.unsaved.copy()
        if not saving:
            return
        rows = sorted((*device, *mark) for device, mark in saving.items())
        async with self._database.transaction() as connection:
            await Bulk(connection).insert(sync_marks, rows, replace=True)
        for device, mark in saving.items():
            if self.unsaved.get(device) == mark:
                del self.unsaved[device]
