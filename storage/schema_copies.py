"""Copies of a SQLite database from before its migrations."""

import asyncio
import logging
import shutil
import time
from pathlib import Path

from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.errors import OperatorError
from storage.files import move_durably

log = logging.getLogger(__name__)

FOLDER = "copies"
_KEPT = 2
# An erasure cannot reach into a copy, so none stays for long.
_KEPT_DAYS = 14


async def copy_before_migrating(database: Database, revision: str) -> None:
    """Call while holding the schema's lock. Raises OperatorError."""
    folder = Path(database.engine.url.database or "").with_name(FOLDER)
    copy, partial = folder / f"schema-{revision}.db", folder / "schema.partial"
    try:
        await asyncio.to_thread(folder.mkdir, exist_ok=True)
        await asyncio.to_thread(partial.unlink, missing_ok=True)
        async with database.engine.connect() as connection:
            await connection.exec_driver_sql("VACUUM INTO ?", (str(partial),))
        await asyncio.to_thread(move_durably, partial, copy)
    except (*DATABASE_ERRORS, OSError) as error:
        raise await asyncio.to_thread(_give_up, database, partial, error) from error
    log.warning("Upgrading the database. A copy stays in %s for %d days.", copy, _KEPT_DAYS)
    await asyncio.to_thread(sweep_copies, folder.parent)


def sweep_copies(data_folder: Path) -> None:
    """Blocks. A server that has moved to MySQL may have some too."""
    made = {copy: copy.stat().st_mtime for copy in data_folder.glob(f"{FOLDER}/schema-????.db")}
    for rank, copy in enumerate(sorted(made, key=made.__getitem__, reverse=True)):
        if rank >= _KEPT or made[copy] < time.time() - _KEPT_DAYS * 86_400:
            copy.unlink(missing_ok=True)


def _give_up(database: Database, partial: Path, error: Exception) -> OperatorError:
    if partial.is_file():
        partial.unlink()
    file = Path(database.engine.url.database or "")
    size, free = file.stat().st_size, shutil.disk_usage(file.parent).free
    return OperatorError(
        f"Cannot copy {file} to {partial.parent} before upgrading it: {driver_error(error)}. "
        f"It holds {size / 2**20:,.1f} MB, and {free / 2**20:,.1f} MB are free. "
        "Nothing was changed."
    )
