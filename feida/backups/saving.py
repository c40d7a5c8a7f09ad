"""Takes a backup: the tables as of one moment, and then the files that they name."""

import sys
from collections.abc import Container, Iterator
from contextlib import AsyncExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from msgspec import Struct
from sqlalchemy import Connection, select

from feida.backups import rows
from feida.backups.archive import FORMAT, Header, Writer, header_of
from feida.backups.files import FileList, dump_local, dump_media, note_missing, put_in_place
from feida.backups.other_nodes import OtherNodes
from feida.data_folder import DataFolder
from feida.databases import database_of
from feida.media_settings import open_store
from feida.settings import Settings
from messaging.clock import now_ms
from storage.database import DATABASE_ERRORS
from storage.errors import OperatorError
from storage.files import DiskStore, FileSource, StoreError
from storage.locks import Lock
from storage.media_tables import uploads
from storage.schema import database_errors, live_servers, reason_of, revision_of, usable_revision

STANDARD_STREAM = "-"
_STORED = select(uploads.c.id, uploads.c.size).where(uploads.c.content_type.is_not(None))
_FILES_AT_ONCE = 5000


class Saved(Struct, rename="camel"):
    schema: str
    rows: int = 0
    files: int = 0
    missing_files: int = 0
    bytes: int = 0
    file: str = ""


async def back_up(settings: Settings, name: str) -> Saved:
    """It migrates nothing, so a new Feida can back up what an old one is serving."""
    if not settings.data.expanduser().is_dir() and settings.database_url is None:
        raise OperatorError(f"There is no folder {settings.data}. Give the server's --data.")
    folder = DataFolder(settings.data)
    database = database_of(settings, folder)
    nothing_there = OperatorError(f"{database.label} holds nothing to back up.")
    async with AsyncExitStack() as stack:
        stack.push_async_callback(database.close)
        if database.is_sqlite and not folder.database.exists():
            raise nothing_there
        store: FileSource = await open_store(settings, folder.path)
        with database_errors(database):
            async with Lock(database, "schema").held():
                connection = rows.connect(database.engine.url)
                if usable_revision(connection) is None:
                    connection.close()
                    raise nothing_there
                is_served = bool(live_servers(connection))
                header = begin(connection)
        if is_served and settings.redis_url and isinstance(store, DiskStore):
            store = OtherNodes(store, database, settings.redis_url.get_secret_value())
            stack.push_async_callback(store.close)
        with connection, failing_as("The backup failed"), new_file(name) as target:
            saved = await write(connection, header, folder, store, target.file)
            if saved.missing_files:
                target.spare_earlier_backup()
        saved.file = target.name
        return saved


def begin(connection: Connection) -> Header:
    """Call while holding the schema's lock."""
    made_at, (columns, next_ids) = now_ms(), rows.begin_snapshot(connection)
    return Header(FORMAT, revision_of(connection) or "", made_at, columns, next_ids)


async def write(
    connection: Connection,
    header: Header,
    folder: DataFolder,
    store: FileSource,
    file: IO[bytes],
    without: Container[str] = (),
) -> Saved:
    writer, saved = Writer(file, header), Saved(header.schema)
    dump_local(folder, writer)  # First, since an import removes its files as it ends.
    saved.rows = rows.dump(connection, header, writer)
    with closing(FileList()) as stored:
        if uploads.name in header.columns:
            _list_files(connection, stored)
        connection.exec_driver_sql("COMMIT")
        for file_id, size in stored:
            if file_id in without:
                continue
            if await dump_media(store, file_id, size, writer):
                saved.files += 1
            elif connection.scalar(_STORED.filter_by(id=file_id)):  # Else it was just erased.
                saved.missing_files += 1
    note_missing(saved.missing_files, writer)
    writer.finish()
    saved.bytes = writer.size
    return saved


def _list_files(connection: Connection, stored: FileList) -> None:
    query = rest = _STORED.order_by(uploads.c.id).limit(_FILES_AT_ONCE)
    while page := connection.execute(rest).all():
        stored.add((row.id, row.size) for row in page)
        rest = query.where(uploads.c.id > page[-1].id)


@dataclass
class NewFile:
    file: IO[bytes]
    name: str

    def spare_earlier_backup(self) -> None:
        """It may hold the only copy of what this one lacks."""
        if self.name != STANDARD_STREAM and (path := _place_for(self.name)).exists():
            self.name += ".incomplete" if path.stat().st_size else ""


@contextmanager
def new_file(name: str) -> Iterator[NewFile]:
    """It appears whole or not at all, for its owner only. It replaces nothing but a backup."""
    if name == STANDARD_STREAM:
        if sys.stdout.isatty():
            raise OperatorError("Send it to a file or a pipe: feida backup - > FILE")
        with open(sys.stdout.fileno(), "wb", closefd=False) as output:
            yield NewFile(output, name)
        return
    path = _place_for(name)
    with NamedTemporaryFile(
        dir=path.parent, prefix=f"{path.name[:50]}.", suffix=".partial", delete=False
    ) as file:
        try:
            yield (target := NewFile(file, str(path)))
            put_in_place(Path(file.name), _place_for(target.name))
        finally:
            Path(file.name).unlink(missing_ok=True)


def _place_for(name: str) -> Path:
    path = Path(name).expanduser().resolve()
    if path.exists() and not _is_replaceable(path):
        raise OperatorError(f"{name} is there already, and is not a backup. Name a new file.")
    if not path.parent.is_dir():
        raise OperatorError(f"There is no folder {path.parent}.")
    return path


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not path.stat().st_size or header_of(file) is not None


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except (StoreError, OSError) as error:
        raise OperatorError(f"{what}: {error}.") from error
    except DATABASE_ERRORS as error:
        raise OperatorError(f"{what}: {reason_of(error)}.") from error
