"""Which nodes are alive, and which of them a piece of work belongs to.

A process that has not joined, such as a command or a server on SQLite, is a cluster of one. A node
that seems dead may only be frozen, so whatever is taken from it must be fenced in SQL.
"""

import asyncio
import logging
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import blake2b
from time import monotonic
from typing import TypeVar

from msgspec import Struct, structs

from protocol.errors import Refused
from storage.cluster.bus import Bus, Unreachable
from storage.cluster.seats import Node, Seat
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.errors import OperatorError

log = logging.getLogger(__name__)

_Answer = TypeVar("_Answer")
_BEAT_SECONDS = 0.5
_ASK_ALL_SECONDS = 5
_FAILURES = (*DATABASE_ERRORS, OSError)


class _Moved(Struct):
    """A node has come, or is about to go."""


class Cluster:
    def __init__(self) -> None:
        self.node = Node(0, secrets.randbits(63))
        self.nodes = {self.node.run: self.node}
        """The live ones by run, this one included."""
        self.watchers: list[Callable[[], None]] = []
        """Called after `nodes` has changed."""
        self.bus = Bus()
        self.refusal: asyncio.Future[OperatorError] = asyncio.Future()
        """Set if the lease was lost, and a server that this one cannot work with has come."""
        self._keeper: asyncio.Task[None] | None = None
        self._seat: Seat | None = None
        self._lease_seconds = 0
        self._on_silence: Callable[[], None] = lambda: None
        self._trusts_until = 0.0
        self._reading = asyncio.Lock()
        self._has_news = asyncio.Event()
        self.bus.on(_Moved, lambda note, sender: self._has_news.set())

    @property
    def is_shared(self) -> bool:
        """Whether other nodes may run beside this one, now or later."""
        return self.node.has_bus

    def holders(self, key: str, count: int = 1) -> list[Node]:
        """By rendezvous hashing: when a node comes or goes, only its own share of keys moves."""

        def rank(node: Node) -> bytes:
            return blake2b(f"{node.number} {key}".encode(), digest_size=8).digest()

        staying = [node for node in self.nodes.values() if not node.is_leaving]
        return sorted(staying or self.nodes.values(), key=rank)[:count]

    def holds(self, key: str, count: int = 1) -> bool:
        """For a moment after a change, two nodes may both think so, or none."""
        return any(node.run == self.node.run for node in self.holders(key, count))

    async def gone(self, runs: Iterable[int]) -> set[int]:
        """Those that have lost their lease. Read the runs from SQL first, then call this."""
        unknown = set(runs) - self.nodes.keys()
        if unknown and self._seat:
            await self._read()  # One may have joined since the last read.
            if monotonic() < self._trusts_until:
                return set()
        return unknown - self.nodes.keys()

    async def ask_others(
        self, question: Struct, kind: type[_Answer], seconds: float
    ) -> list[_Answer | None]:
        """Each other node's answer, or None if it refused or gave none."""

        async def ask(node: Node) -> _Answer | None:
            with suppress(Unreachable, Refused):
                return await self.bus.ask(node.number, question, kind, seconds)
            return None

        others = [node for node in self.nodes.values() if node.run != self.node.run]
        return await asyncio.gather(*map(ask, others))

    async def ask_all(self, question: Struct, kind: type[_Answer]) -> list[_Answer]:
        """Raises Unreachable unless every other live node answers."""
        answers = await self.ask_others(question, kind, _ASK_ALL_SECONDS)
        if None in answers:
            raise Unreachable
        return [answer for answer in answers if answer is not None]

    async def join(
        self, database: Database, label: str, redis_url: str, lease_seconds: int
    ) -> None:
        """Raises OperatorError. Always follow with `leave`."""
        if database.is_sqlite:
            return  # The data folder's lock keeps a second server out.
        self.node = structs.replace(self.node, label=label[:255], has_bus=bool(redis_url))
        self._on_silence = database.cut_connections
        if redis_url:
            await database.limit_silence(lease_seconds)
        self._seat, self._lease_seconds = Seat(database, lease_seconds), lease_seconds
        try:
            await self._read()
        except _FAILURES as error:
            raise OperatorError(f"Cannot use {database.label}: {driver_error(error)}.") from error
        self._trusts_until = 0
        self._keeper = asyncio.create_task(self._keep_lease())
        if redis_url:
            await self.bus.open(redis_url, database.engine.url.database or "")
            self.bus.broadcast(_Moved())

    async def begin_leaving(self) -> None:
        """The others stop giving this node work. What is leased to it stays so."""
        self.node = structs.replace(self.node, is_leaving=True)
        self._put([self.node, *(node for node in self.nodes.values() if node.run != self.node.run)])
        if self._seat:
            with suppress(*_FAILURES):
                await self._read()
            self.bus.broadcast(_Moved())

    async def leave(self) -> None:
        if self._keeper:
            self._keeper.cancel()
            await asyncio.wait([self._keeper])
        async with self._reading:
            seat, self._seat = self._seat, None
            if seat:
                await seat.leave()
        self.bus.broadcast(_Moved())
        await self.bus.close()

    async def _keep_lease(self) -> None:
        is_warned = False
        while not self.refusal.done():
            with suppress(TimeoutError):
                async with asyncio.timeout(_BEAT_SECONDS):
                    await self._has_news.wait()
            self._has_news.clear()
            try:
                await self._read()
                is_warned = False
            except OperatorError as error:
                self.refusal.set_result(error)
            except _FAILURES as error:
                if not is_warned:
                    log.warning("This node has lost its lease: %s", driver_error(error))
                is_warned = True
            except Exception:
                log.exception("Reading the nodes failed")

    async def _read(self) -> None:
        # A caller that is cancelled must not take the lease's connection with it.
        reading = asyncio.create_task(self._read_or_let_go())
        reading.add_done_callback(lambda done: done.cancelled() or done.exception())
        await asyncio.shield(reading)

    async def _read_or_let_go(self) -> None:
        async with self._reading:
            if (seat := self._seat) is None:
                return
            deadline = asyncio.timeout(2 * self._lease_seconds)
            try:
                async with deadline:
                    if not seat.is_taken:
                        number = (await seat.take(self.node)).number
                        self.node = structs.replace(self.node, number=number)
                        self.bus.renumber(number)
                        self.bus.note_gap()  # The others may have taken this node for dead.
                        # If MySQL restarted, the others are only now coming back too.
                        self._trusts_until = monotonic() + self._lease_seconds
                    live = await seat.read()
                    if self.node not in live:
                        await seat.write(self.node)
            except BaseException:
                if deadline.expired():
                    self._on_silence()  # The other connections are most likely hung too.
                await seat.leave()
                raise
        trusted = self.nodes.values() if monotonic() < self._trusts_until else ()
        self._put({node.number: node for node in (*trusted, *live, self.node)}.values())

    def _put(self, nodes: Iterable[Node]) -> None:
        before, self.nodes = self.nodes, {node.run: node for node in nodes}
        if before != self.nodes:
            for watcher in self.watchers:
                watcher()
        if before.keys() - self.nodes.keys():
            self.bus.note_gap()  # It may have committed something, and died before telling.
