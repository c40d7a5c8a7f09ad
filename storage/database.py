"""One interface to SQLite and MySQL: reads, write transactions and their failures."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from pathlib import Path
from time import monotonic
from typing import Any, TypeAlias

import pymysql
from pymysql.constants import CR, ER
from sqlalchemy import URL, Executable, Row, event, exc, make_url
from sqlalchemy.exc import DBAPIError, DisconnectionError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from protocol.errors import Refused
from storage.mysql_sockets import MysqlSockets
from storage.sqlite_threads import SqliteConnection
from storage.trips import Statement, driver_of

DATABASE_ERRORS = (SQLAlchemyError, sqlite3.Error, pymysql.MySQLError)
POOL_SIZE = 10
_IDLE_SECONDS = 0.25
_BUSY_SECONDS = 30
_MAX_REWRITTEN_BYTES = 64 * 2**20
_READ_LATEST: Statement = ("SET TRANSACTION ISOLATION LEVEL READ COMMITTED", ())
_SQLITE_FULL = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
_MYSQL_AWAY = (
    CR.CR_CONN_HOST_ERROR,
    CR.CR_SERVER_GONE_ERROR,
    CR.CR_SERVER_LOST,
    ER.SERVER_SHUTDOWN,
)
_MYSQL_FULL = (ER.DISK_FULL, ER.RECORD_FILE_FULL, ER.ERROR_ON_WRITE)

Fence: TypeAlias = Callable[[AsyncConnection], Awaitable[None]]
"""Raises unless the work is still the caller's, and keeps it so until the transaction ends."""


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.label = (
            f"SQLite at {url.database}"
            if self.is_sqlite
            else f"MySQL at {url.host}:{url.port or 3306}/{url.database}"
        )
        self.patience: float | None = None if self.is_sqlite else _BUSY_SECONDS
        """How long a short write may take before its connection counts as lost."""
        self.doubt_watchers: list[Callable[[], None]] = []
        """Called when a COMMIT failed that may have taken effect."""
        self._sockets = MysqlSockets()
        # Autocommit spares each read a rollback; `transaction` begins explicitly.
        self.engine = create_async_engine(
            url,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            pool_size=POOL_SIZE,
            max_overflow=0,
            pool_use_lifo=True,  # The last one used has SQLite's pages cached, and needs no ping.
            hide_parameters=True,
            connect_args={"async_creator_fn": SqliteConnection, "timeout": _BUSY_SECONDS}
            if self.is_sqlite
            else {"async_creator_fn": self._sockets.connect},
        )
        # SQLite has one writer, and makes the others poll unless they queue here.
        self._write_turn: AbstractAsyncContextManager[None] = (
            asyncio.Lock() if self.is_sqlite else nullcontext()
        )
        self._fences: dict[asyncio.Task[Any] | None, Fence] = {}
        self._watcher: sqlite3.Connection | None = None
        self._is_watchable = self.is_sqlite
        if self.is_sqlite:
            event.listen(self.engine.sync_engine, "connect", _make_durable)
        else:
            event.listen(self.engine.sync_engine, "checkout", _check_alive)

    @classmethod
    def sqlite(cls, path: Path) -> "Database":
        return cls(URL.create("sqlite+aiosqlite", database=str(path)))

    @classmethod
    def mysql(cls, address: str, password: str | None = None) -> "Database":
        url = make_url(address).set(drivername="mysql+aiomysql", password=password)
        return cls(url.update_query_dict({"charset": "utf8mb4"}))

    async def limit_silence(self, seconds: int) -> None:
        """Has MySQL drop this process's connections if it freezes, and so free its row locks."""
        self._sockets.silent_seconds = seconds
        self.patience = max(_BUSY_SECONDS, 3 * seconds)
        await self.engine.dispose()

    def cut_connections(self) -> None:
        """Whatever is waiting for MySQL fails now. TCP would take a quarter of an hour."""
        self._sockets.cut_all()

    async def rows(self, query: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        async with self.engine.connect() as connection:
            return (await connection.execute(query)).all()

    async def value(self, query: Executable) -> Any:
        """The first column of the first row, or None."""
        found = await self.rows(query)
        return found[0][0] if found else None

    def commit_mark(self) -> int | None:
        """Differs after any commit by any process. None if only a query could tell.

        SQLite keeps it in shared memory, so this takes microseconds and waits for no lock.
        """
        if not self._is_watchable:
            return None
        try:
            if self._watcher is None:
                address = f"{Path(self.engine.url.database or '').absolute().as_uri()}?mode=rw"
                self._watcher = sqlite3.connect(address, 0, check_same_thread=False, uri=True)
            return int(self._watcher.execute("PRAGMA data_version").fetchall()[0][0])
        except sqlite3.Error:
            return None

    @asynccontextmanager
    async def transaction(
        self, *, reads_latest: bool = False, holds_writes: bool = False
    ) -> AsyncIterator[AsyncConnection]:
        """Commit on leaving. If leaving raises, the commit may still have taken effect.

        With `reads_latest`, each read sees every earlier commit, and no gap between rows is locked.
        With `holds_writes`, BEGIN and `Bulk`'s writes go with the next read or with the COMMIT,
        so that is where they lock and fail.
        """
        begin: list[Statement] = [_READ_LATEST] if reads_latest and not self.is_sqlite else []
        begin.append(("BEGIN IMMEDIATE" if self.is_sqlite else "BEGIN", ()))
        async with self._write_turn, self.engine.connect() as connection:
            driver, is_committing = driver_of(connection), False
            driver.held = [] if holds_writes else None
            try:
                if not holds_writes:
                    await connection.begin()  # Or Alembic would begin and commit one of its own.
                await driver.write(*begin)
                if self._fences and (fence := self._fences.get(asyncio.current_task())):
                    await fence(connection)
                yield connection
                is_committing = True
                await driver.read(("COMMIT", ()))
            except BaseException as error:
                driver.held = None
                if isinstance(error, Refused) or is_conflict(error):
                    await _roll_back(connection)
                else:
                    if is_committing and not is_disk_full(error):
                        for watcher in self.doubt_watchers:
                            watcher()
                    # Its state is unknown, and closing it rolls back.
                    await connection.invalidate()
                raise
            driver.held = None

    @contextmanager
    def fenced(self, fence: Fence | None) -> Iterator[None]:
        """Each transaction of this task begins with it, in place of any outer one."""
        task = asyncio.current_task()
        outer = self._fences.pop(task, None)
        if fence:
            self._fences[task] = fence
        try:
            yield
        finally:
            self._fences.pop(task, None)
            if outer:
                self._fences[task] = outer

    @asynccontextmanager
    async def brief_transaction(self) -> AsyncIterator[AsyncConnection]:
        """One of a long run. SQLite's other processes poll for the lock, so they need gaps."""
        async with self.transaction() as connection:
            started = monotonic()
            yield connection
        if self.is_sqlite:
            await asyncio.sleep(monotonic() - started)

    async def scrub(self) -> bool:
        """Takes deleted text out of SQLite's files. False if a long read is in the way.

        Deleted rows are zeroed, but a page that was split can keep a stale copy in its unused
        part. Only a rewrite removes those, and only a small file can be rewritten unnoticed.
        """
        if not self.is_sqlite:
            return True
        async with self._write_turn, self.engine.connect() as connection:
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            if (await connection.exec_driver_sql(size)).scalar_one() <= _MAX_REWRITTEN_BYTES:
                await connection.exec_driver_sql("VACUUM")
            await connection.exec_driver_sql("PRAGMA busy_timeout = 500")
            try:
                emptied = await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                return not emptied.one().busy
            finally:
                await connection.exec_driver_sql(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    async def close(self) -> None:
        self._is_watchable = False
        if self._watcher is not None:
            self._watcher.close()
        await self.engine.dispose()


@asynccontextmanager
async def in_time() -> AsyncIterator[None]:
    """For short work that others queue behind, which one dead connection would hold up for good."""
    try:
        async with asyncio.timeout(_BUSY_SECONDS):
            yield
    except TimeoutError:
        raise exc.TimeoutError("the database did not answer") from None


async def _roll_back(connection: AsyncConnection) -> None:
    try:
        await driver_of(connection).rollback()
    except BaseException:
        await connection.invalidate()
        raise


def _check_alive(connection: Any, record: Any, _proxy: object) -> None:
    """MySQL may have restarted or timed it out. Pinging at every use would double a read's cost."""
    if connection.driver_connection.closed:  # It was lost in a trip, which SQLAlchemy never saw.
        raise DisconnectionError
    last, record.info["used_at"] = record.info.get("used_at"), monotonic()
    if last and monotonic() - last > _IDLE_SECONDS:
        try:
            connection.ping(False)
        except pymysql.MySQLError as error:
            raise DisconnectionError from error


def _make_durable(connection: Any, _record: object) -> None:
    cursor = connection.cursor()
    cursor.execute("PRAGMA journal_mode = WAL")
    cursor.execute("PRAGMA synchronous = FULL")
    cursor.execute("PRAGMA secure_delete = ON")
    cursor.close()


def driver_error(error: BaseException) -> BaseException:
    """The driver's own error, whose message holds no SQL."""
    if isinstance(error, DBAPIError) and error.orig is not None:
        return error.orig
    return error


def is_conflict(error: BaseException) -> bool:
    """A unique key was taken, or a deadlock chose this transaction. Nothing was written."""
    cause = driver_error(error)
    if isinstance(cause, pymysql.MySQLError):
        return cause.args[:1] in ((ER.DUP_ENTRY,), (ER.LOCK_DEADLOCK,))
    return isinstance(cause, sqlite3.IntegrityError)


def is_locked_out(error: BaseException) -> bool:
    """Another process kept SQLite's write lock for too long."""
    return getattr(driver_error(error), "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY


def is_unreachable(error: BaseException) -> bool:
    """The statement was not at fault, and may work once MySQL is back."""
    cause = driver_error(error)
    return isinstance(cause, pymysql.MySQLError) and any(c in _MYSQL_AWAY for c in cause.args[:1])


def is_disk_full(error: BaseException) -> bool:
    cause = driver_error(error)
    if isinstance(cause, pymysql.MySQLError):
        return any(code in _MYSQL_FULL for code in cause.args[:1])
    return getattr(cause, "sqlite_errorcode", None) in _SQLITE_FULL
