"""Restores a backup, under running servers too.

What disturbs nobody comes first. Then the servers are told to keep out, what they had is saved,
and a mark keeps every Feida off the database until it is whole again.
"""

import asyncio
import secrets
import shutil
import sqlite3
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    closing,
    contextmanager,
)
from pathlib import Path
from tempfile import TemporaryFile

from msgspec import Struct
from sqlalchemy import Connection, func, select

from feida.backups import files, rows, saving, targets
from feida.backups.archive import CHUNK_BYTES, Archive
from feida.backups.erased import erase_again
from feida.console import note
from feida.data_folder import DataFolder
from feida.databases import database_of
from feida.media_settings import open_store
from feida.server_key import settle_restored
from feida.settings import Settings
from storage import schema_copies
from storage.database import Database, driver_error
from storage.errors import OperatorError
from storage.files import FileStore
from storage.locks import Lock
from storage.restores import RESTORED, Restored, mark, set_mark, unfinished
from storage.schema import REVISIONS, database_errors, live_servers, revision_of, upgrade
from storage.tables import messages
from storage.team_tables import team_settings

_LOOK_SECONDS = 0.1
_LEAVING_SECONDS = 20
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Report(Struct, rename="camel"):
    made_at: int
    backup_schema: str
    schema: str = ""
    """Empty after a dry run."""
    database: str = ""
    rows: int = 0
    files: int = 0
    missing_files: int = 0
    """Those that were not found when the backup was made."""
    left_out: list[str] = []
    erased_again: int = 0
    way_back: str = ""


async def restore(
    settings: Settings, name: str, *, replace: bool, keep_schema: bool, dry_run: bool
) -> Report:
    with saving.failing_as("The restore failed"), _opened(name, settings) as archive:
        report = Report(archive.header.made_at, archive.header.schema)
        report.missing_files = files.missing_in(archive)
        if dry_run:
            return report
        folder = DataFolder(settings.data)
        database = database_of(settings, folder)
        try:
            store = await open_store(settings, folder.path)
            job = _Restore(settings, archive, report, database, store, keep_schema=keep_schema)
            await job.run(replace=replace)
        finally:
            await database.close()
    return report


@contextmanager
def _opened(name: str, settings: Settings) -> Iterator[Archive]:
    is_piped = name == saving.STANDARD_STREAM
    if is_piped and sys.stdin.isatty():
        raise OperatorError("Send it a file: feida restore - < FILE")
    with open(
        sys.stdin.fileno() if is_piped else Path(name).expanduser(), "rb", closefd=not is_piped
    ) as given:
        label = "What was piped in" if is_piped else name
        if given.seekable():
            yield _known(Archive(given, label), label)
            return
        # It is read more than once.
        with TemporaryFile(dir=DataFolder(settings.data).path) as file:
            shutil.copyfileobj(given, file, CHUNK_BYTES)
            yield _known(Archive(file, label), label)


def _known(archive: Archive, label: str) -> Archive:
    if archive.header.schema not in REVISIONS:
        raise OperatorError(
            f"{label} has schema {archive.header.schema}, from a newer Feida, and this one knows "
            f"up to {REVISIONS[-1]}. Upgrade Feida to restore it."
        )
    return archive


class _Restore:
    def __init__(
        self,
        settings: Settings,
        archive: Archive,
        report: Report,
        database: Database,
        store: FileStore,
        *,
        keep_schema: bool,
    ) -> None:
        self._archive = archive
        self._report = report
        self._settings = settings
        self._folder = DataFolder(settings.data)
        self._database = database
        self._store = store
        self._keeps_schema = keep_schema
        self._is_marked = False
        report.database = database.label

    async def run(self, *, replace: bool) -> None:
        try:
            async with AsyncExitStack() as stack:
                with database_errors(self._database):
                    await stack.enter_async_context(self._lock("restore"))
                    async with self._lock("schema"):
                        with self._connect() as connection:
                            self._claim(connection, replace=replace)
                with saving.failing_as("The restore failed"):
                    aside = stack.enter_context(files.scratch(self._folder.path))
                    loaded = stack.enter_context(closing(files.FileList()))
                    await self._fill(aside, loaded)
        except OperatorError as error:
            raise OperatorError(f"{error}{self._advice(error)}") from error

    def _claim(self, connection: Connection, *, replace: bool) -> None:
        label, way_back = self._database.label, unfinished(connection)
        self._is_marked, self._report.way_back = way_back is not None, way_back or ""
        if self._is_marked:
            return
        is_in_use = revision_of(connection) is not None
        if not is_in_use and rows.table_names(connection):
            raise OperatorError(
                f"{label} holds tables, but no installation. Use an empty database."
            )
        if is_in_use and not replace:
            raise OperatorError(
                f"{label} already holds an installation. Add --replace to put the backup in its "
                "place, or restore into an empty database or another --data."
            )
        running = live_servers(connection) or self._folder.other_servers()
        if running and (self._keeps_schema or not is_in_use):
            raise OperatorError(f"Feida is running ({', '.join(running)}). Stop it first.")
        if not is_in_use:
            set_mark(connection, "")
            self._is_marked = True

    async def _fill(self, aside: Path, loaded: files.FileList) -> None:
        files.unpack_local(self._archive, aside)
        await files.load_media(self._archive, self._store, aside, loaded)
        self._report.files = len(loaded)
        built = aside / self._folder.database.name
        new = Database.sqlite(built) if self._database.is_sqlite else self._database
        if self._database.is_sqlite:
            with targets.open_aside(new.engine.url) as connection:
                self._load(connection)
        async with self._alone():
            if not self._is_marked:
                await self._save_way_back(loaded)
            if not self._database.is_sqlite:
                with self._connect() as connection:
                    targets.drop_tables(connection)
                    self._load(connection)
            with self._way_back() as replaced:
                await self._settle(new, aside, replaced)
            self._place(aside)
            if self._database.is_sqlite:
                targets.swap_in(built, self._folder.database)
            else:
                with self._connect() as connection:
                    mark.drop(connection)
            self._is_marked = False
        with self._way_back() as replaced:
            for file_id, _ in files.media_in(replaced) if replaced else ():
                if file_id not in loaded:  # No row names it now, so no erasure would find it.
                    await self._store.remove(file_id)

    def _load(self, connection: Connection) -> None:
        self._report.rows, self._report.left_out = rows.load(connection, self._archive)
        if not self._keeps_schema and self._archive.header.schema != REVISIONS[-1]:
            upgrade(connection)
        self._report.schema = revision_of(connection) or ""

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Servers see the pause, start over, and wait for it to end."""
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self._lock("pause"))
            deadline = time.monotonic() + _LEAVING_SECONDS + self._settings.lease_seconds
            await self._wait_until_unused(deadline)
            stack.enter_context(self._folder.held_by_server())
            await stack.enter_async_context(self._lock("schema"))
            await self._wait_until_unused(deadline)  # A command may have begun just now.
            yield

    async def _wait_until_unused(self, deadline: float) -> None:
        while users := self._users():
            if time.monotonic() > deadline:
                raise OperatorError(
                    f"The database is still in use ({', '.join(users)}). Stop that first."
                )
            await asyncio.sleep(_LOOK_SECONDS)

    def _users(self) -> list[str]:
        if servers := self._folder.other_servers():
            return servers
        if self._database.is_sqlite:
            is_open = targets.is_open_elsewhere(self._folder.database)
            return [f"a program has {self._folder.database} open"] if is_open else []
        with self._connect() as connection:
            return live_servers(connection)

    async def _save_way_back(self, loaded: files.FileList) -> None:
        """Without the media that stays where it is."""
        path = self._copy_named("before-restore", ".tar.zst")
        with self._connect() as connection:
            failure = "Nothing was replaced, since what is there could not be saved"
            with saving.failing_as(failure), saving.new_file(str(path)) as new:
                header = saving.begin(connection)
                await saving.write(connection, header, self._folder, self._store, new.file, loaded)
            set_mark(connection, str(path))
        self._is_marked, self._report.way_back = True, str(path)

    @contextmanager
    def _way_back(self) -> Iterator[Archive | None]:
        path = Path(self._report.way_back)
        if not path.is_file():  # There was nothing, or a restore that was cut short ran elsewhere.
            yield None
            return
        with path.open("rb") as file:
            yield Archive(file, str(path))

    async def _settle(self, new: Database, aside: Path, replaced: Archive | None) -> None:
        try:
            if replaced:
                self._report.erased_again = await erase_again(new, self._archive, replaced)
            if team_settings.name in self._archive.header.columns or not self._keeps_schema:
                last_id = await new.value(select(func.max(messages.c.id))) or 0
                await RESTORED.write(new, Restored(secrets.token_hex(16), last_id))
                folder = DataFolder(aside, makes=False)
                await settle_restored(new, folder, is_shared=bool(self._settings.redis_url))
        finally:
            if new is not self._database:
                await new.close()

    def _place(self, aside: Path) -> None:
        key = self._folder.api_key_file
        is_key_at_risk = not self._report.way_back and key.exists() and (aside / key.name).exists()
        if is_key_at_risk and key.read_bytes() != (aside / key.name).read_bytes():
            shutil.copy(key, kept := self._copy_named(key.name, ""))
            note(f"The API key that this folder had is now in {kept}.")
        (digest := self._folder.shared_key_file).unlink(missing_ok=True)
        for place in files.local_files(aside):
            files.put_in_place(aside / place, self._folder.path / place)
        if (aside / digest.name).exists():
            files.put_in_place(aside / digest.name, digest)
        self._folder.drop_indexes()  # An older Feida would not think of it.

    def _copy_named(self, start: str, ending: str) -> Path:
        (copies := self._folder.path / schema_copies.FOLDER).mkdir(exist_ok=True)
        moment = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
        return copies / f"{start}-{moment}-{secrets.token_hex(2)}{ending}"

    def _lock(self, name: str) -> AbstractAsyncContextManager[object]:
        return Lock(self._database, name).held(for_long=True)

    def _connect(self) -> Connection:
        return rows.connect(self._database.engine.url)

    def _advice(self, error: OperatorError) -> str:
        if getattr(driver_error(error.__cause__ or error), "sqlite_errorcode", None) in _DAMAGED:
            return f" Move {self._folder.database}* out of the folder, and restore again."
        if not self._is_marked:
            return ""
        way_back = self._report.way_back
        return " Feida will not start on this database until a restore has finished." + (
            f" To go back, restore {way_back}." if way_back else ""
        )
