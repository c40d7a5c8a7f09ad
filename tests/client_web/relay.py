"""A proxy that serves the server under a path prefix, and whose line a test can break."""

import asyncio
import re
from contextlib import suppress

PREFIX = "/support"
_REQUEST_LINE = re.compile(rb"\A(GET|POST|PUT) (%s)?/" % PREFIX.encode())


class Relay:
    def __init__(self, server_port):
        self.is_down = False
        self.loses_replies = False
        self._server_port = server_port
        self._writers = []

    async def start(self):
        self._listener = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port = self._listener.sockets[0].getsockname()[1]
        return self

    def cut(self):
        """Drop every connection, and new ones too until `mend`."""
        self.is_down = True
        while self._writers:
            self._writers.pop().transport.abort()

    def mend(self):
        self.is_down = self.loses_replies = False

    def stop(self):
        self.cut()
        self._listener.close()

    async def _serve(self, from_browser, to_browser):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._server_port)
        self._writers += [to_browser, to_server]
        if self.is_down:
            self.cut()
        await asyncio.gather(
            _copy(from_browser, to_server, _strip_prefix),
            _copy(from_server, to_browser, lambda data: b"" if self.loses_replies else data),
        )


def _strip_prefix(data):
    return _REQUEST_LINE.sub(lambda line: line[1] + (b" /" if line[2] else b" /unprefixed/"), data)


async def _copy(reader, writer, change):
    with suppress(ConnectionError):
        while (data := await reader.read(2**16)) and not writer.is_closing():
            writer.write(change(data))
    writer.close()
