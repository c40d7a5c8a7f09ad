"""aiosqlite's connection, made to visit its thread once for a query.

It would go four times: to make a cursor, to execute, to fetch and to close.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import aiosqlite

from storage.trips import Driver, Rows, Statement


class SqliteConnection(aiosqlite.Connection, Driver):
    mark = "?"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(partial(sqlite3.connect, *arguments, **options), iter_chunk_size=64)
        self._thread.daemon = True

    def cursor(self) -> Any:
        return _Cursor(self)

    def stop(self) -> asyncio.Future[Any] | None:
        """The thread ends at the first. A `close` that waited for a second would never return."""
        return super().stop() if self._running else None

    async def visit(self, work: Callable[[sqlite3.Cursor], Any]) -> Any:
        def with_cursor() -> Any:
            with closing(self._conn.cursor()) as cursor:
                return work(cursor)

        return await self._execute(with_cursor)  # type: ignore[no-untyped-call]

    async def _run(self, statements: Sequence[Statement]) -> list[Rows]:
        return list(await self.visit(lambda on: [on.execute(*s).fetchall() for s in statements]))


class _Cursor:
    """What SQLAlchemy needs of one."""

    description: Any = None
    rowcount = -1
    lastrowid: int | None = None

    def __init__(self, connection: SqliteConnection) -> None:
        self._connection = connection
        self._rows: Rows = ()

    async def __aenter__(self) -> "_Cursor":
        return self

    async def execute(self, sql: str, parameters: Sequence[Any] = ()) -> None:
        await self._fill(lambda cursor: cursor.execute(sql, parameters))

    async def executemany(self, sql: str, rows: Rows) -> None:
        await self._fill(lambda cursor: cursor.executemany(sql, rows))

    async def fetchall(self) -> Rows:
        return self._rows

    async def close(self) -> None:
        self._rows = ()

    async def _fill(self, execute: Callable[[sqlite3.Cursor], sqlite3.Cursor]) -> None:
        def work(cursor: sqlite3.Cursor) -> None:
            self._rows = execute(cursor).fetchall()
            self.description, self.rowcount = cursor.description, cursor.rowcount
            self.lastrowid = cursor.lastrowid

        if self._connection.held:
            await self._connection.read()
        await self._connection.visit(work)
