"""Where restored tables go. SQLite is built aside and swapped in, and MySQL is filled in place."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, Connection

from feida.backups import rows
from feida.backups.files import put_in_place
from storage.new_schema import every_table
from storage.schema import REVISIONS, VERSION_TABLE, revision_of

_FORMER_TABLES = ("sources", "chunks")
"""Those that a migration has dropped."""


def open_aside(url: URL) -> Connection:
    """A new SQLite file, which is thrown away unless it is finished."""
    connection = rows.connect(url)
    for setting in ("journal_mode = OFF", "synchronous = OFF", "cache_size = -65536"):
        connection.exec_driver_sql(f"PRAGMA {setting}")
    return connection


def is_open_elsewhere(file: Path) -> bool:
    """If not, the file now holds all that was in its log. Raises sqlite3.Error."""
    with closing(sqlite3.connect(file, timeout=0)) as connection:
        try:
            connection.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                return True
            raise
    return False


def swap_in(built: Path, file: Path) -> None:
    for ending in ("-wal", "-shm", "-journal"):
        Path(f"{file}{ending}").unlink(missing_ok=True)
    put_in_place(built, file)


def drop_tables(connection: Connection) -> None:
    """Feida's own. Of a newer schema it cannot tell which those are, so all go."""
    names = set(rows.table_names(connection))
    if revision_of(connection) in (None, *REVISIONS):
        names &= {VERSION_TABLE, *_FORMER_TABLES, *(table.name for table in every_table())}
    if names:
        connection.exec_driver_sql(f"DROP TABLE {','.join(map(rows.quoted, sorted(names)))}")
