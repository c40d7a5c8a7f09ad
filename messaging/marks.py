"""How far each device's inbox has really been served.

The old clients move their cursor before they hold the messages, so a first pull starts from the
lower of the cursor and this mark. Marks are saved late: a stale one only repeats a few messages,
which clients drop.
"""

from sqlalchemy import select

from messaging.logins import Login
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import sync_marks


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.unsaved: dict[Login, int] = {}

    async def of(self, login: Login) -> int | None:
        if login in self.unsaved:
            return self.unsaved[login]
        mark: int | None = await self._database.value(
            select(sync_marks.c.covered).where(
                sync_marks.c.user_id == login.user_id, sync_marks.c.client_id == login.client_id
            )
        )
        return mark

    async def save(self) -> None:
        saving = self.unsaved.copy()
        if not saving:
            return
        rows = sorted((login.user_id, login.client_id, mark) for login, mark in saving.items())
        async with self._database.transaction() as connection:
            await Bulk(connection).insert(sync_marks, rows, replace=True)
        for login, mark in saving.items():
            if self.unsaved.get(login) == mark:
                del self.unsaved[login]
