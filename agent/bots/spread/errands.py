"""Work done by another node, waited for as long as that node shows signs of life.

A node replies within a second, if only to say that it is still at work, and is then asked again
under the same id. So a busy node is told from a frozen one, and nothing is done twice.
"""

import asyncio
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, TypeVar

from cachetools import TTLCache
from msgspec import Raw, Struct
from msgspec.msgpack import decode, encode

from protocol.errors import Refused, Status
from storage.cluster.bus import Unreachable
from storage.cluster.membership import Cluster
from storage.cluster.seats import Node

_Errand = TypeVar("_Errand", bound=Struct)
_Result = TypeVar("_Result")

_REPLY_SECONDS = 1.0
_SILENT_SECONDS = 3.0
_SHUNNED_SECONDS = 10.0
_UNCLAIMED_SECONDS = 30
_MAX_SLOW = 10_000


class _Sent(Struct, array_like=True):
    id: int
    kind: str
    body: Raw


class Errands:
    def __init__(self, cluster: Cluster) -> None:
        self.under_way: Counter[int] = Counter()
        """This node's, by the number of the node that does them."""
        self._cluster = cluster
        self._doers: dict[str, tuple[type, Callable[[Any], Awaitable[object]]]] = {}
        self._working: set[asyncio.Task[object]] = set()
        self._slow: TTLCache[int, asyncio.Task[object]] = TTLCache(_MAX_SLOW, _UNCLAIMED_SECONDS)
        self._waits: dict[asyncio.Timeout, int] = {}
        self._shunned_until: dict[int, float] = {}
        cluster.bus.answer(_Sent, self._reply_to)
        cluster.watchers.append(self._give_up_on_the_gone)

    def serve(self, kind: type[_Errand], doer: Callable[[_Errand], Awaitable[object]]) -> None:
        self._doers[kind.__name__] = kind, doer

    def can_reach(self, node: Node) -> bool:
        """Not for a while after it was silent."""
        is_shunned = monotonic() < self._shunned_until.get(node.run, 0)
        return node.run in self._cluster.nodes and not (is_shunned or self._cluster.bus.is_down)

    def note_alive(self, run: int) -> None:
        self._shunned_until.pop(run, None)

    async def send(self, node: Node, errand: Struct, kind: type[_Result]) -> _Result:
        """Raises Unreachable, or the other node's Refused."""
        sent = _Sent(secrets.randbits(63), type(errand).__name__, Raw(encode(errand)))
        self.under_way[node.number] += 1
        try:
            while not (packed := await self._ask(node, sent)):
                pass
        finally:
            self.under_way[node.number] -= 1
        return decode(packed, type=kind)

    async def close(self) -> None:
        self._doers.clear()
        for task in self._working:
            task.cancel()
        await asyncio.gather(*self._working, return_exceptions=True)

    async def _ask(self, node: Node, sent: _Sent) -> bytes:
        if not self.can_reach(node):
            raise Unreachable
        wait = asyncio.timeout(None)
        try:
            async with wait:
                self._waits[wait] = node.run
                return await self._cluster.bus.ask(node.number, sent, bytes, _SILENT_SECONDS)
        except (TimeoutError, Unreachable):
            self._shunned_until[node.run] = monotonic() + _SHUNNED_SECONDS
            raise Unreachable from None
        finally:
            self._waits.pop(wait, None)

    def _give_up_on_the_gone(self) -> None:
        live = self._cluster.nodes
        self._shunned_until = {run: at for run, at in self._shunned_until.items() if run in live}
        for wait in [wait for wait, run in self._waits.items() if run not in live]:
            del self._waits[wait]
            wait.reschedule(0)

    async def _reply_to(self, sent: _Sent) -> bytes:
        """Empty while it is still at work."""
        task = self._slow.pop(sent.id, None) or self._begin(sent)
        await asyncio.wait([task], timeout=_REPLY_SECONDS)
        if task.done():
            return encode(task.result())
        self._slow[sent.id] = task
        return b""

    def _begin(self, sent: _Sent) -> "asyncio.Task[object]":
        if sent.kind not in self._doers:
            raise Refused(Status.NOT_IMPLEMENTED, "This node is stopping, or is an older Feida.")
        kind, doer = self._doers[sent.kind]
        self._working.add(task := asyncio.ensure_future(doer(decode(sent.body, type=kind))))
        task.add_done_callback(self._note_done)
        return task

    def _note_done(self, task: "asyncio.Task[object]") -> None:
        self._working.discard(task)
        if not task.cancelled():
            task.exception()  # Its sender may have gone.
