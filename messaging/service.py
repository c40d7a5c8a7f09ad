"""The messaging layer, assembled."""

import asyncio

from sqlalchemy import func, select

from messaging.archive import Archive
from messaging.clock import MessageIds
from messaging.hub import Hub
from messaging.logins import Logins
from messaging.marks import Marks
from messaging.periodic import repeat
from messaging.sending import Sending
from messaging.turns import Turns
from messaging.users import Users
from storage.database import Database
from storage.tables import messages

_SAVE_MARKS_SECONDS = 5
_RECHECK_HEADS_SECONDS = 30


class Messaging:
    def __init__(self, database: Database, last_message_id: int, *, rate_limits: bool) -> None:
        self._marks = Marks(database)
        self.users = Users(database)
        self.logins = Logins(database, self.users)
        self.archive = Archive(database)
        self.hub = Hub(self.archive, self._marks)
        self.turns = Turns(database, self.archive)
        self.sending = Sending(
            database, self.users, self.hub, MessageIds(last_message_id), rate_limits=rate_limits
        )

    @classmethod
    async def open(cls, database: Database, *, rate_limits: bool) -> "Messaging":
        last_id = await database.value(select(func.max(messages.c.id)))
        return cls(database, last_id or 0, rate_limits=rate_limits)

    async def keep_house(self) -> None:
        """Runs until cancelled."""
        await asyncio.gather(
            repeat(self._marks.save, _SAVE_MARKS_SECONDS),
            repeat(self.hub.recheck_heads, _RECHECK_HEADS_SECONDS),
        )

    async def close(self) -> None:
        await self.sending.drain()
        await self._marks.save()
