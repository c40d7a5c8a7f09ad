"""One writer at a time for a bot's vectors, so that its holders never encode a text twice."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import func, select

from agent.knowledge.keys import digest
from storage.database import Database

_TRY_SECONDS = 1
_FROZEN_SECONDS = 30


class WritingTurns:
    """A turn is one short step. It is a named lock in MySQL, and SQLite has only one worker."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # A turn keeps a connection while its work needs others.
        self._one_connection = asyncio.Lock()

    @asynccontextmanager
    async def take(self, bot_id: str) -> AsyncIterator[None]:
        if self._database.is_sqlite:
            yield
            return
        name = f"feida-vectors-{digest((self._database.engine.url.database, bot_id))}"
        while True:
            async with self._one_connection, self._database.engine.connect() as connection:
                try:
                    await connection.exec_driver_sql(f"SET wait_timeout = {_FROZEN_SECONDS}")
                    if await connection.scalar(select(func.get_lock(name, _TRY_SECONDS))):
                        yield
                        return
                finally:
                    await connection.invalidate()  # Which frees the lock, whatever went wrong.
