"""Tables out of a snapshot and into a database. They are found by asking it, and not by name."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from msgspec import Raw, msgpack
from pymysql.constants import CR, ER
from pymysql.cursors import SSCursor
from sqlalchemy import URL, Connection, NullPool, create_engine, inspect

from feida.backups.archive import Archive, Header, Writer
from storage import new_schema
from storage.database import DATABASE_ERRORS
from storage.errors import OperatorError
from storage.locks import WEEK_SECONDS
from storage.restores import mark
from storage.schema import REVISIONS, VERSION_TABLE, reason_of, upgrade

_TRANSIENT = ("nodes", "leases", "desk_streams")
"""Their rows say which servers are running, and what each is doing."""
_PAGE_BYTES = 2**21
_STATEMENT_BYTES = 2**20
_TOO_LARGE = (ER.NET_PACKET_TOO_LARGE, CR.CR_SERVER_GONE_ERROR, CR.CR_SERVER_LOST)
_MYSQL_SESSION = (
    # Nothing may be cut to fit, and an id of 0 is an id.
    "SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',"
    f" net_write_timeout = {WEEK_SECONDS}, wait_timeout = {WEEK_SECONDS}"
)


def connect(url: URL) -> Connection:
    """Through the blocking drivers, which are quicker and can send bytes."""
    is_sqlite = url.get_backend_name() == "sqlite"
    engine = create_engine(
        url.set(drivername="sqlite" if is_sqlite else "mysql+pymysql"),
        poolclass=NullPool,
        isolation_level="AUTOCOMMIT",
        skip_autocommit_rollback=True,
        hide_parameters=True,
        connect_args={"timeout": 30}
        if is_sqlite
        else {"connect_timeout": 5, "binary_prefix": True, "init_command": _MYSQL_SESSION},
    )
    return engine.connect()


def table_names(connection: Connection) -> list[str]:
    return [name for name in inspect(connection).get_table_names() if name != mark.name]


def begin_snapshot(connection: Connection) -> tuple[dict[str, list[str]], dict[str, int]]:
    """Returns each table's columns, and the next ids. It holds up no reader and no writer."""
    run = connection.exec_driver_sql
    if _is_mysql(connection):
        run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        run("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
    else:
        run("BEGIN")
    columns, next_ids = {}, {}
    for table in table_names(connection):
        # Once read, a table cannot be altered or dropped until the snapshot ends.
        with run(f"SELECT * FROM {quoted(table)} LIMIT 0") as nothing:
            columns[table] = list(nothing.keys())
        if _is_mysql(connection):  # information_schema would give a cached number.
            definition = run(f"SHOW CREATE TABLE {quoted(table)}").one()[1]
            if found := re.search(r"^\).* AUTO_INCREMENT=(\d+)", definition, re.MULTILINE):
                next_ids[table] = int(found[1])
    for table in (VERSION_TABLE, *_TRANSIENT):
        columns.pop(table, None)
    return columns, next_ids


def dump(connection: Connection, header: Header, writer: Writer) -> int:
    """Returns the number of rows."""
    driver: Any = connection.connection.driver_connection
    count = 0
    for table in header.columns:
        with closing(SSCursor(driver) if _is_mysql(connection) else driver.cursor()) as cursor:
            cursor.execute(f"SELECT * FROM {quoted(table)}")
            for number, page in enumerate(_pages(cursor), 1):
                writer.add(f"tables/{table}/{number}.msgpack", msgpack.encode(page))
                count += len(page)
    return count


def _pages(cursor: Any) -> Iterator[list[Raw]]:
    page, size = [], 0
    for row in map(msgpack.Encoder().encode, cursor):
        page.append(Raw(row))
        size += len(row) + 100  # Short rows cost more in memory than in the file.
        if size > _PAGE_BYTES:
            yield page
            page, size = [], 0
    if page:
        yield page


def pages_in(archive: Archive, table: str = "") -> Iterator[tuple[str, list[tuple[Any, ...]]]]:
    decode = msgpack.Decoder(list[tuple[Any, ...]]).decode
    for name, content in archive.members(f"tables/{table}/" if table else "tables/"):
        yield name.split("/")[1], decode(content.read())


def load(connection: Connection, archive: Archive) -> tuple[int, list[str]]:
    """At the backup's schema, into a database that has none of Feida's tables.

    Returns the number of rows, and what that schema has no place for: someone else's tables, or
    the start of a migration that was killed.
    """
    header, run = archive.header, connection.exec_driver_sql
    others = table_names(connection)
    if header.schema == REVISIONS[-1]:
        new_schema.create(connection, header.schema)
    else:
        upgrade(connection, header.schema)
    targets = {
        table: _Target(connection, table, header.columns.get(table, []))
        for table in table_names(connection)
        if table not in (VERSION_TABLE, *_TRANSIENT, *others)
    }
    for table in targets:
        run(f"DELETE FROM {quoted(table)}")  # A migration may have put first rows in.
    count = 0
    for table, rows in pages_in(archive):
        if table in targets:
            targets[table].insert(rows)
            count += len(rows)
    for table in header.next_ids.keys() & targets.keys() if _is_mysql(connection) else ():
        run(f"ALTER TABLE {quoted(table)} AUTO_INCREMENT = {header.next_ids[table]:d}")
    left_out = sorted(header.columns.keys() - targets.keys())
    return count, left_out + [name for target in targets.values() for name in target.left_out]


class _Target:
    def __init__(self, connection: Connection, table: str, given: list[str]) -> None:
        self._table = table
        driver: Any = connection.connection.driver_connection
        self._cursor = driver.cursor()
        columns = {column["name"] for column in inspect(connection).get_columns(table)}
        if lacking := columns.difference(given):
            raise OperatorError(f"The backup lacks {table}.{min(lacking)}, which its schema has.")
        self.left_out = [f"{table}.{name}" for name in given if name not in columns]
        self._places = [place for place, name in enumerate(given) if name in columns]
        names = ",".join(quoted(given[place]) for place in self._places)
        marks = ",".join(["%s" if _is_mysql(connection) else "?"] * len(columns))
        self._insert = f"INSERT INTO {quoted(table)} ({names}) VALUES ({marks})"
        self._packet = 0
        if _is_mysql(connection):
            self._packet = connection.exec_driver_sql("SELECT @@max_allowed_packet").scalar_one()
            self._cursor.max_stmt_length = min(_STATEMENT_BYTES, self._packet // 2)

    def insert(self, rows: list[tuple[Any, ...]]) -> None:
        if self.left_out:
            rows = [tuple(row[place] for place in self._places) for row in rows]
        try:
            self._cursor.execute("BEGIN")
            self._cursor.executemany(self._insert, rows)
            self._cursor.execute("COMMIT")
        except DATABASE_ERRORS as error:
            hint = f" A row may be over MySQL's max_allowed_packet of {self._packet:,} bytes."
            raise OperatorError(
                f"Cannot restore the table {self._table}: {reason_of(error)}."
                + (hint if error.args[0] in _TOO_LARGE else "")
            ) from error


def quoted(name: str) -> str:
    """Both databases take backticks."""
    return f"`{name.replace('`', '``')}`"


def _is_mysql(connection: Connection) -> bool:
    return connection.dialect.name == "mysql"
