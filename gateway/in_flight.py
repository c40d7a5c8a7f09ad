"""The HTTP requests being served, for a server that is about to stop."""

from collections.abc import Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from protocol.errors import Refused, Status
from storage.cluster.membership import Cluster

NEVER_ENDS = web.RequestKey("never_ends", bool)
CUT_SHORT: web.RequestKey[Callable[[], None]] = web.RequestKey("cut_short")
"""Set by a long request, and called if there is no more time for it."""


class InFlight:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._requests: dict[int, web.Request] = {}

    @property
    def count(self) -> int:
        """Of those that will end by themselves."""
        return sum(not request.get(NEVER_ENDS) for request in self._requests.values())

    @web.middleware
    async def note_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == "/ws":
            if self._cluster.node.is_leaving:
                raise Refused(Status.SERVER_ERROR, "This server is stopping.")
            return await handler(request)
        self._requests[id(request)] = request
        try:
            return await handler(request)
        finally:
            del self._requests[id(request)]

    async def end_keep_alive(self, _request: web.Request, response: web.StreamResponse) -> None:
        """So that a proxy sends its next request elsewhere."""
        if self._cluster.node.is_leaving and not isinstance(response, web.WebSocketResponse):
            response.force_close()
            response.headers["Connection"] = "close"

    def cut_short(self) -> None:
        for request in self._requests.values():
            if cut := request.get(CUT_SHORT):
                cut()
