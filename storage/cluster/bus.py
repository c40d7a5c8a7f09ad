"""Notes between nodes: typed, packed as MessagePack, and sent only to the nodes that need them.

A note arrives at most once, and those from one node to another keep their order, broadcasts apart.
Any may be lost, so none carries what SQL does not hold or cannot do without. After a possible loss
`gap_watchers` are called. On a node with no Redis, nothing is sent and sending costs nothing.
"""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Raw, Struct
from msgspec.msgpack import Decoder, decode, encode

from protocol.errors import Refused, Status

if TYPE_CHECKING:
    from storage.cluster.redis_link import RedisLink

log = logging.getLogger(__name__)

_Note = TypeVar("_Note", bound=Struct)
_Answer = TypeVar("_Answer")
_MAX_ANSWERING = 10_000
_decode_bundle = Decoder(tuple[int, list[tuple[str, Raw]]]).decode


class Unreachable(Exception):
    """The node did not answer. It may still have done what it was asked."""


class _Gap(Struct):
    """The sender may have dropped some notes."""


class _Question(Struct, array_like=True):
    id: int
    kind: str
    body: Raw


class _Reply(Struct, array_like=True):
    id: int
    status: int
    body: Raw
    """The reason, unless the status is OK."""


class Bus:
    def __init__(self) -> None:
        self.number = 0
        self.gap_watchers: list[Callable[[], None]] = []
        """They may be called many times in a row, and must not wait."""
        self._link: RedisLink | None = None
        self._handlers: dict[str, tuple[Callable[[Raw], Any], Callable[[Any, int], None]]] = {}
        self._answerers: dict[str, tuple[type, Callable[[Any], Awaitable[object]]]] = {}
        self._asked: dict[int, asyncio.Future[_Reply]] = {}
        self._answering: set[asyncio.Task[None]] = set()
        self.on(_Gap, lambda note, sender: self.note_gap())
        self.on(_Question, self._hear_question)
        self.on(_Reply, self._hear_reply)

    @property
    def is_open(self) -> bool:
        """Whether this node has a Redis. Check it before building a costly note."""
        return self._link is not None

    @property
    def is_down(self) -> bool:
        return self._link is not None and not self._link.is_up

    def on(self, kind: type[_Note], handler: Callable[[_Note, int], None]) -> None:
        """The handler gets each such note and its sender's number, and must not wait."""
        assert kind.__name__ not in self._handlers, "a class's name is its name on the bus"
        self._handlers[kind.__name__] = Decoder(kind).decode, handler

    def answer(self, kind: type[_Note], answerer: Callable[[_Note], Awaitable[object]]) -> None:
        """Serve `ask`. If the answerer raises Refused, so does the asker."""
        assert kind.__name__ not in self._answerers, "a class's name is its name on the bus"
        self._answerers[kind.__name__] = kind, answerer

    def send(self, number: int, note: Struct) -> None:
        if self._link:
            self._link.put(number, _pack(note))

    def send_to_users(self, user_ids: Collection[str], note: Struct) -> None:
        """Once to each other node on which any of them is attached."""
        if self._link and user_ids:
            self._link.put(tuple(user_ids), _pack(note))

    def broadcast(self, note: Struct) -> None:
        """To every other node. For what is rare, or what any node may need."""
        if self._link:
            self._link.put(None, _pack(note))

    async def ask(
        self, number: int, question: Struct, kind: type[_Answer], seconds: float
    ) -> _Answer:
        """Raises Unreachable, or the other node's Refused."""
        if not self._link or self.is_down:
            raise Unreachable
        asked = _Question(secrets.randbits(63), type(question).__name__, Raw(encode(question)))
        self._asked[asked.id] = waiting = asyncio.get_running_loop().create_future()
        try:
            self.send(number, asked)
            async with asyncio.timeout(seconds):
                reply = await waiting
        except TimeoutError:
            raise Unreachable from None
        finally:
            del self._asked[asked.id]
        if reply.status != Status.OK:
            raise Refused(Status(reply.status), decode(reply.body, type=str))
        return decode(reply.body, type=kind)

    async def evaluate(self, script: str, keys: Sequence[str], numbers: Sequence[int]) -> Any:
        """Runs Lua on keys of this cluster's own. None if Redis does not answer at once."""
        return await self._link.evaluate(script, keys, numbers) if self._link else None

    async def attach(self, user_id: str) -> None:
        """Notes sent to this user after it returns come here, or else a gap is reported."""
        if self._link:
            await self._link.attach(user_id)

    def detach(self, user_id: str) -> None:
        if self._link:
            self._link.detach(user_id)

    async def forget(self, user_id: str) -> None:
        """For one who is attached nowhere, but was on a node that died. Or else it expires."""
        if self._link:
            await self._link.forget(user_id)

    def note_gap(self) -> None:
        for watcher in self.gap_watchers:
            watcher()

    def renumber(self, number: int) -> None:
        self.number = number
        if self._link:
            self._link.renumber(number)

    async def open(self, url: str, database_name: str) -> None:
        """Returns after the first try. A Redis that is away is tried again until `close`."""
        from storage.cluster.redis_link import RedisLink  # It is slow to import.

        self._link = RedisLink(url, database_name, self.number, self._hear, self._come_back)
        await self._link.first_try.wait()

    async def close(self) -> None:
        for task in self._answering:
            task.cancel()
        await asyncio.gather(*self._answering, return_exceptions=True)
        if link := self._link:
            self._link = None
            await link.close()

    def _come_back(self) -> None:
        self.broadcast(_Gap())
        self.note_gap()

    def _hear(self, bundle: bytes, is_broadcast: bool) -> None:
        sender, notes = _decode_bundle(bundle)
        if is_broadcast and sender == self.number:
            return
        for kind, body in notes:
            # A newer Feida may send kinds that this one does not know.
            if known := self._handlers.get(kind):
                try:
                    known[1](known[0](body), sender)
                except Exception:
                    log.exception("A %s from node %d failed", kind, sender)

    def _hear_question(self, question: _Question, sender: int) -> None:
        if question.kind in self._answerers and len(self._answering) < _MAX_ANSWERING:
            self._answering.add(task := asyncio.create_task(self._reply_to(question, sender)))
            task.add_done_callback(self._answering.discard)

    async def _reply_to(self, question: _Question, sender: int) -> None:
        kind, answerer = self._answerers[question.kind]
        try:
            status, body = Status.OK, encode(await answerer(decode(question.body, type=kind)))
        except Refused as refusal:
            status, body = refusal.status, encode(str(refusal))
        except Exception:
            log.exception("A %s from node %d failed", question.kind, sender)
            status, body = Status.SERVER_ERROR, encode("another node failed")
        self.send(sender, _Reply(question.id, status, Raw(body)))

    def _hear_reply(self, reply: _Reply, sender: int) -> None:
        if (waiting := self._asked.get(reply.id)) and not waiting.done():
            waiting.set_result(reply)


def _pack(note: Struct) -> Raw:
    return Raw(encode((type(note).__name__, note)))
