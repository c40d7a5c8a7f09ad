"""aiomysql's connections, made to share trips, to fail as database errors and never to hang."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import aiomysql
from pymysql import OperationalError
from pymysql.constants import CR
from pymysql.constants.SERVER_STATUS import SERVER_STATUS_NO_BACKSLASH_ESCAPES

from storage.trips import Driver, Rows, Statement

_REPLY_SECONDS = 5
_MAX_TRIP_LENGTH = 200_000  # Far below `max_allowed_packet`. A longer statement goes alone.


class _Connection(aiomysql.Connection, Driver):  # type: ignore[misc]
    mark = "%s"

    async def query(self, sql: str, unbuffered: bool = False) -> Any:
        if self.held:
            await self.read()
        return await super().query(sql, unbuffered)

    def escape(self, value: Any) -> Any:
        """Nothing else is special between single quotes, and the driver's way is slow."""
        if not isinstance(value, str):
            return super().escape(value)
        if "\\" in value and not self.server_status & SERVER_STATUS_NO_BACKSLASH_ESCAPES:
            value = value.replace("\\", "\\\\")
        return "'" + value.replace("'", "''") + "'"

    async def _run(self, statements: Sequence[Statement]) -> list[Rows]:
        found = []
        for trip in self._trips(statements):
            await super().query(trip)
            found.append(self._result.rows)
            while self._result.has_next:
                await self.next_result()
                found.append(self._result.rows)
        return found

    def _trips(self, statements: Sequence[Statement]) -> Iterator[str]:
        trip, escape = "", self.escape
        for sql, values in statements:
            sql %= tuple([value if type(value) is int else escape(value) for value in values])
            if trip and len(trip) + len(sql) > _MAX_TRIP_LENGTH:
                yield trip
                trip = ""
            trip = f"{trip};{sql}" if trip else sql
        if trip:
            yield trip

    def cut(self) -> None:
        if self._writer:
            self._writer.transport.abort()

    async def ping(self, reconnect: bool = True) -> None:
        """A firewall may have dropped an idle connection without a word."""
        giving_up = asyncio.get_running_loop().call_later(_REPLY_SECONDS, self.cut)
        try:
            await super().ping(reconnect)
        finally:
            giving_up.cancel()

    async def ensure_closed(self) -> None:
        """Says goodbye only if that needs no waiting."""
        writer = self._writer
        if writer and not (writer.is_closing() or writer.transport.get_write_buffer_size()):
            with suppress(OSError):
                await super().ensure_closed()
        self.cut()
        self.close()

    def _write_bytes(self, data: bytes) -> None:
        # After a reset uvloop would raise RuntimeError, which nobody takes for a lost connection.
        if self._writer.is_closing():
            self.close()
            raise OperationalError(CR.CR_SERVER_LOST, "Lost connection to MySQL server")
        super()._write_bytes(data)


class MysqlSockets:
    def __init__(self) -> None:
        self.silent_seconds = 0
        """If set, MySQL closes a new connection once its client has been silent for so long."""
        self._open: WeakSet[_Connection] = WeakSet()

    async def connect(self, **arguments: Any) -> _Connection:
        if seconds := self.silent_seconds:
            waits = ("wait_timeout", "net_read_timeout", "net_write_timeout")
            arguments["init_command"] = f"SET {', '.join(f'{w} = {seconds}' for w in waits)}"
        connection = _Connection(**arguments)
        try:
            # The driver's own limit ends before the greeting, which a hung server never sends.
            async with asyncio.timeout(_REPLY_SECONDS):
                await connection._connect()
        except TimeoutError:
            connection.close()
            raise OperationalError(CR.CR_CONN_HOST_ERROR, "MySQL does not answer") from None
        self._open.add(connection)
        return connection

    def cut_all(self) -> None:
        for connection in self._open:
            connection.cut()
