"""A server's side of restores and migrations: it starts over, and waits for them to end."""

import asyncio
import logging
import os
import sys
from contextlib import suppress
from typing import NoReturn

from feida.data_folder import DataFolder
from feida.databases import database_of
from feida.settings import Settings
from messaging.periodic import repeat
from storage.database import DATABASE_ERRORS, Database
from storage.locks import Lock
from storage.lookout import LOOK_SECONDS
from storage.schema import database_errors
from storage.schema_copies import sweep_copies
from storage.schema_watch import SchemaWatch

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.2
_SWEEP_SECONDS = 3600


async def wait_for_restore(settings: Settings, folder: DataFolder) -> None:
    """Call before holding the folder, which the restore needs."""
    database = database_of(settings, folder)
    pause = Lock(database, "pause")
    try:
        with suppress(*DATABASE_ERRORS, OSError):  # Opening the database will say what is wrong.
            if await pause.is_taken():
                log.warning("Waiting until the restore has finished.")
                while await pause.is_taken():  # noqa: ASYNC110  (Another process holds it.)
                    await asyncio.sleep(_RETRY_SECONDS)
    finally:
        await database.close()


async def start_watching(database: Database, folder: DataFolder) -> SchemaWatch:
    watch = SchemaWatch(database, await asyncio.to_thread(folder.restore_id), _start_over)
    with database_errors(database):
        await watch.start()
    return watch


async def keep_watching(watch: SchemaWatch, folder: DataFolder) -> None:
    await asyncio.gather(
        repeat(watch.check, LOOK_SECONDS),
        repeat(lambda: asyncio.to_thread(sweep_copies, folder.path), _SWEEP_SECONDS),
    )


def _start_over(reason: str) -> NoReturn:
    """As abruptly as a crash, since an orderly stop would write from memory that is now wrong.

    The process keeps its id, so a container or a supervisor sees no exit.
    """
    log.warning("%s, so this server is starting over.", reason)
    try:
        os.dup2(sys.stderr.fileno(), 2)  # The log has moved it out of native code's reach.
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    finally:
        os._exit(1)
