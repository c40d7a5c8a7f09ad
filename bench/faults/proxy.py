"""A loopback proxy between the nodes and MySQL, which can step in at a chosen COMMIT."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

Moment: TypeAlias = Literal["before", "after", "late", "lock"]
"""Cut the connection before MySQL gets the COMMIT, or once it has answered, or cut first and
deliver it later. `lock` cuts nothing, and springs as the transaction takes its locks."""

_LATE_SECONDS = 0.7
_READ_BYTES = 2**18


class Trap(NamedTuple):
    marker: bytes
    """It springs at the COMMIT of the next transaction that inserts this, or as it locks this."""
    moment: Moment
    on_sprung: Callable[[], None]
    node: int | None = None
    """The index of the only node that it is for."""

    def is_meant_for(self, node: int, sql: bytes) -> bool:
        verb = b"FOR UPDATE" if self.moment == "lock" else b"INSERT"
        return self.node in (None, node) and self.marker in sql and verb in sql


class Proxy:
    def __init__(self, mysql_port: int) -> None:
        self.trap: Trap | None = None
        self._mysql_port = mysql_port
        self._listeners: list[asyncio.Server] = []

    async def listen(self, index: int) -> int:
        """Returns the port for that node."""
        listener = await asyncio.start_server(partial(self._serve, index), "127.0.0.1", 0)
        self._listeners.append(listener)
        return int(listener.sockets[0].getsockname()[1])

    def close(self) -> None:
        for listener in self._listeners:
            listener.close()

    async def _serve(
        self, index: int, from_node: asyncio.StreamReader, to_node: asyncio.StreamWriter
    ) -> None:
        with suppress(OSError, asyncio.CancelledError):
            from_mysql, to_mysql = await asyncio.open_connection("127.0.0.1", self._mysql_port)
            replies = asyncio.create_task(_relay(from_mysql, to_node))
            try:
                marked = None
                while data := await from_node.read(_READ_BYTES):
                    if (trap := self.trap) and trap.is_meant_for(index, data):
                        marked = trap
                    if trap and marked is trap and trap.moment == "lock":
                        self.trap = None
                        trap.on_sprung()
                    elif trap and marked is trap and data.endswith(b"COMMIT"):
                        self.trap = None
                        replies.cancel()
                        await asyncio.wait([replies])
                        await _cut(trap.moment, data, to_node, from_mysql, to_mysql)
                        trap.on_sprung()
                        break
                    if to_mysql.is_closing():
                        break
                    to_mysql.write(data)
            finally:
                replies.cancel()
                to_mysql.close()
        to_node.close()


async def _relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while (data := await source.read(_READ_BYTES)) and not sink.is_closing():
            sink.write(data)
    sink.close()


async def _cut(
    moment: Moment,
    commit: bytes,
    to_node: asyncio.StreamWriter,
    from_mysql: asyncio.StreamReader,
    to_mysql: asyncio.StreamWriter,
) -> None:
    if moment == "late":
        to_node.close()
        await asyncio.sleep(_LATE_SECONDS)
    if moment != "before":
        to_mysql.write(commit)
        await from_mysql.read(1)
