"""Locks on a whole database, between processes. One ends with its holder, however that ends."""

import asyncio
import fcntl
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Any

from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Database

log = logging.getLogger(__name__)

WEEK_SECONDS = 7 * 86_400
_SILENT_SECONDS = 60
_RETRY_SECONDS = 0.1
_TRIES_IN_SILENCE = 50
# Names belong to the whole MySQL server, and are short.
_NAMES = {
    "schema": "CONCAT('feida-', LEFT(DATABASE(), 58))",
    "restore": "CONCAT('feida-', LEFT(DATABASE(), 48), '-restore')",
    "pause": "CONCAT('feida-', LEFT(DATABASE(), 48), '-pause')",
}


class Lock:
    """A named lock in MySQL, or a file beside SQLite's.

    `schema` is held while tables are checked, made or dropped, `restore` throughout a restore, and
    `pause` while a restore needs the servers to keep out.
    """

    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._name = _NAMES[name]
        self.holder = f"IS_USED_LOCK({self._name})"
        """SQL for MySQL, which is NULL while it is free."""
        self._file = Path(f"{database.engine.url.database}.{name}-lock")

    @asynccontextmanager
    async def held(self, *, for_long: bool = False) -> AsyncIterator[AsyncConnection | None]:
        """Waits for as long as it takes. On MySQL, yields the connection that holds it.

        Unless it is `for_long`, MySQL takes it from a holder that is frozen or has vanished.
        """
        if self._database.is_sqlite:
            with self._file.open("a") as file:
                tries = 0
                while not _take(file, fcntl.LOCK_EX):
                    await self._rest(tries := tries + 1)
                yield None
            return
        async with self._database.engine.connect() as connection:
            try:
                seconds = WEEK_SECONDS if for_long else _SILENT_SECONDS
                await connection.exec_driver_sql(f"SET SESSION wait_timeout = {seconds}")
                take, tries = f"SELECT GET_LOCK({self._name}, 0)", 0
                while not (await connection.exec_driver_sql(take)).scalar():
                    await self._rest(tries := tries + 1)
                yield connection
                await connection.exec_driver_sql(f"DO RELEASE_LOCK({self._name})")
            finally:
                await connection.invalidate()

    def is_held(self, cursor: Any) -> bool:
        """Takes a driver's cursor, which SQLite does without."""
        if self._database.is_sqlite:
            if not self._file.exists():
                return False
            with self._file.open() as file:
                return not _take(file, fcntl.LOCK_SH)
        cursor.execute(f"SELECT {self.holder}")
        return cursor.fetchall()[0][0] is not None

    async def is_taken(self) -> bool:
        if self._database.is_sqlite:
            return self.is_held(None)  # Without opening a file that may be about to be replaced.
        async with self._database.engine.connect() as connection:
            return await connection.run_sync(lambda sync: self.is_held(sync.connection.cursor()))

    async def _rest(self, tries: int) -> None:
        if tries == _TRIES_IN_SILENCE:
            log.warning(
                "Waiting while another Feida migrates or restores %s.", self._database.label
            )
        await asyncio.sleep(_RETRY_SECONDS)


def _take(file: IO[str], how: int) -> bool:
    try:
        fcntl.flock(file, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
