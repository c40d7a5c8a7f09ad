"""Closes HTTP connections that never finish a first request, which aiohttp would keep for good."""

from aiohttp import web
from aiohttp.typedefs import Handler


class SilenceWatch:
    def __init__(self) -> None:
        self._seen: set[object] = set()
        self._heard: set[object] = set()

    @web.middleware
    async def note_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._heard.add(request.protocol)
        return await handler(request)

    async def close_silent(self, server: web.Server) -> None:
        """Closes those that were already open at the last call."""
        connections = server.connections
        for connection in connections:
            if connection in self._seen and connection not in self._heard:
                connection.force_close()
        self._seen = set(connections)
        self._heard &= self._seen
