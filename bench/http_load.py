"""A load generator that costs little, since it shares its cores with what it measures."""

import asyncio
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import cast

_LENGTH = re.compile(rb"(?i)content-length: (\d+)")
_DRAIN_SECONDS = 60


@dataclass(slots=True)
class Call:
    request: bytes
    due: float = 0
    """Seconds from the start."""
    waited: float = 0
    """From when it was due, however late it was sent, to the end of its reply."""
    status: int = 0
    body: bytes = b""


def post(path: str, key: str, body: bytes) -> bytes:
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n"
    return b"%sContent-Length: %d\r\n\r\n%s" % (head.encode(), len(body), body)


class _Line(asyncio.Protocol):
    def __init__(self, load: "_Load") -> None:
        self._load = load
        self._received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        if not self._load.done.done():
            self._load.done.set_exception(ConnectionError("the server closed a connection"))

    def send(self, call: Call) -> None:
        self._call = call
        self.transport.write(call.request)

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, _, body = self._received.partition(b"\r\n\r\n")
        if body and (length := _LENGTH.search(head)) and len(body) == int(length[1]):
            self._call.status, self._call.body, self._received = int(head[9:12]), body, b""
            self._load.finish(self, self._call)


class _Load:
    def __init__(self, count: int) -> None:
        self.done = asyncio.Future[None]()
        self.idle: deque[_Line] = deque()
        """Used in turn, since the server closes one that stays silent."""
        self.started = 0.0
        self._late: deque[Call] = deque()
        self._left = count

    def send(self, call: Call) -> None:
        if self.idle:
            self.idle.popleft().send(call)
        else:
            self._late.append(call)

    def finish(self, line: _Line, call: Call) -> None:
        call.waited = perf_counter() - self.started - call.due
        self._left -= 1
        if self._late:
            line.send(self._late.popleft())
        else:
            self.idle.append(line)
        if not self._left:
            self.done.set_result(None)


async def offer(port: int, calls: Sequence[Call], connections: int) -> float:
    """Sends each call when it is due, whatever became of the others. Returns the time of all."""
    loop, load = asyncio.get_running_loop(), _Load(len(calls))
    for _ in range(connections):
        load.idle.append((await loop.create_connection(lambda: _Line(load), "127.0.0.1", port))[1])
    lines, load.started = list(load.idle), perf_counter()
    try:
        for call in calls:
            while (early := load.started + call.due - perf_counter()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(max(early, 0.001))
            load.send(call)
        await asyncio.wait_for(load.done, _DRAIN_SECONDS)
        return perf_counter() - load.started
    finally:
        for line in lines:
            line.transport.close()
