"""aiomysql's connections, made to fail as database errors and never to hang unnoticed."""

import asyncio
from typing import Any
from weakref import WeakSet

import aiomysql
from pymysql import OperationalError
from pymysql.constants import CR

_CONNECT_SECONDS = 5


class _Connection(aiomysql.Connection):  # type: ignore[misc]
    def cut(self) -> None:
        if self._writer:
            self._writer.transport.abort()

    async def ensure_closed(self) -> None:
        if self._writer and self._writer.is_closing():
            self.close()
        await super().ensure_closed()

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
            async with asyncio.timeout(_CONNECT_SECONDS):
                await connection._connect()
        except TimeoutError:
            connection.close()
            raise OperationalError(CR.CR_CONN_HOST_ERROR, "MySQL does not answer") from None
        self._open.add(connection)
        return connection

    def cut_all(self) -> None:
        for connection in self._open:
            connection.cut()
