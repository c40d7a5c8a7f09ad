"""The way to the worker. A data folder has one: whoever first needs it starts it, and others join.

Nothing here raises when the worker is away. It says so, and search goes on by keywords.
"""

import asyncio
import logging
import shutil
from contextlib import AsyncExitStack, suppress
from functools import cache
from importlib.util import find_spec
from itertools import accumulate, count
from time import monotonic

from msgspec import msgpack

from agent.knowledge.meaning.crowd import Crowd
from agent.knowledge.meaning.vectors import Meanings, unpack
from agent.knowledge.meaning.wire import Order, Reply, Request, Vectors, VectorStatus, receive, send
from agent.knowledge.processes import child_process

log = logging.getLogger(__name__)

NO_ENCODER = "off"
_WORKER = "agent.knowledge.meaning.worker"
_FIND_SECONDS = 1.0
_STATUS_SECONDS = 2.0
_HUNG_SECONDS = 60
_STEADY_SECONDS = 60
_MAX_PAUSE_SECONDS = 60
_MAX_WAITING = 256
_MAX_REPLY_BYTES = 2**26
_decode_reply = msgpack.Decoder(Reply).decode


def why_off(encoder: str) -> str:
    """Empty if search by meaning is to be tried."""
    if encoder == NO_ENCODER:
        return "the encoder is set to off"
    return "" if _has_extra() else "the semantic extra is not installed"


@cache
def _has_extra() -> bool:
    return all(map(find_spec, ("chromadb", "onnx", "sentence_transformers")))


class WorkerLink:
    def __init__(self, order: Order) -> None:
        self.crowd = Crowd()
        self._order = order
        self._keeper: asyncio.Task[None] | None = None
        self._writer: asyncio.StreamWriter | None = None
        self._is_owner = False
        self._numbers = count()
        self._waiting: dict[int, asyncio.Future[Reply | None]] = {}
        self._statuses: dict[tuple[str, str], VectorStatus] = {}
        """By bot and encoder."""
        self._while_away = VectorStatus("loading")
        self._silent_since: float | None = None

    def last_status(self, bot_id: str, encoder: str) -> VectorStatus:
        if reason := why_off(encoder):
            return VectorStatus("off", reason)
        return self._statuses.get((bot_id, encoder), self._while_away)

    async def status(self, bot_id: str, encoder: str) -> VectorStatus:
        if (known := self.last_status(bot_id, encoder)).state == "off":
            return known
        if self._keeper is None:
            self._keeper = asyncio.create_task(self._keep_connected())
        request = Request(next(self._numbers), bot_id, encoder, self._is_owner)
        await self._ask(request, _STATUS_SECONDS)
        return self.last_status(bot_id, encoder)

    async def find(
        self,
        bot_id: str,
        encoder: str,
        texts: list[str],
        weights: tuple[float, ...],
        views: list[int],
    ) -> Meanings | None:
        """None unless all of `views` have vectors."""
        if self.last_status(bot_id, encoder).state != "serving":
            return None
        number = next(self._numbers)
        request = Request(number, bot_id, encoder, self._is_owner, texts, weights, views)
        reply = await self._ask(request, _FIND_SECONDS)
        return _meanings(reply.vectors) if reply and reply.vectors else None

    async def drop(self, bot_id: str) -> None:
        """Have the worker forget a bot. If it is away, it does so when it next starts."""
        await self._ask(Request(next(self._numbers), bot_id, "", self._is_owner), _STATUS_SECONDS)
        self._forget_bot(bot_id)

    async def close(self) -> None:
        """Stops a worker that this process started. The next `status` starts another."""
        if keeper := self._keeper:
            keeper.cancel()
            await asyncio.wait([keeper])
            self._keeper, self._while_away = None, VectorStatus("loading")

    async def clear(self) -> None:
        """Close, and delete the folder's vectors."""
        await self.close()
        await asyncio.to_thread(shutil.rmtree, self._order.vectors, True)

    async def _ask(self, request: Request, seconds: float) -> Reply | None:
        if (writer := self._writer) is None or len(self._waiting) >= _MAX_WAITING:
            return None
        answered = self._waiting[request.number] = asyncio.Future[Reply | None]()
        try:
            send(writer, request)
            async with asyncio.timeout(seconds):
                reply = await answered
        except TimeoutError:
            self._note_silence(request, writer)
            return None
        finally:
            del self._waiting[request.number]
        if reply:
            self._note_status(request, reply.status)
        return reply

    def _note_status(self, request: Request, status: VectorStatus) -> None:
        known = self._statuses.get(key := (request.bot_id, request.encoder))
        if status.state == "unavailable" and (known is None or known.reason != status.reason):
            log.warning("%s searches by keywords alone: %s", request.bot_id, status.reason)
        if known is None:
            self._forget_bot(request.bot_id)  # What was true of its last encoder.
        self._statuses[key], self._silent_since = status, None

    def _forget_bot(self, bot_id: str) -> None:
        self._statuses = {key: s for key, s in self._statuses.items() if key[0] != bot_id}

    def _note_silence(self, request: Request, writer: asyncio.StreamWriter) -> None:
        """Searches stop waiting for it until it answers a status request."""
        slow = VectorStatus("loading", "the worker is slow to answer")
        self._statuses[request.bot_id, request.encoder] = slow
        self._silent_since = self._silent_since or monotonic()
        if monotonic() - self._silent_since > _HUNG_SECONDS:
            writer.transport.abort()

    async def _keep_connected(self) -> None:
        losses = 0
        while True:
            started = monotonic()
            with suppress(OSError, EOFError):
                await self._use_worker()
            losses = losses + 1 if monotonic() - started < _STEADY_SECONDS else 1
            if self._is_owner:
                self._while_away = VectorStatus("unavailable", "the worker stopped, and restarts")
                log.warning("The encoder's worker stopped. Keywords serve until it is back.")
                # ChromaDB can crash on files that a kill left half written. SQL has the vectors.
                if losses == 3:
                    await asyncio.to_thread(shutil.rmtree, self._order.vectors, True)
            await asyncio.sleep(min(0.25 * 2**losses, _MAX_PAUSE_SECONDS))

    async def _use_worker(self) -> None:
        async with AsyncExitStack() as stack:
            self._is_owner = False
            try:
                reader, writer = await self._connect()
            except OSError:
                self._is_owner = True
                process = await stack.enter_async_context(child_process(_WORKER, self._order))
                assert process.stdout
                # It says whether it serves, or another process was quicker to start one.
                self._is_owner = await process.stdout.readline() != b"taken\n"
                if self._is_owner:
                    stack.callback(self._order.remove_socket)
                reader, writer = await self._connect()
            stack.callback(self._forget, writer)
            self._writer, self._while_away = writer, VectorStatus("loading")
            while True:
                reply = _decode_reply(await receive(reader))
                if (answered := self._waiting.get(reply.number)) and not answered.done():
                    answered.set_result(reply)

    async def _connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        address = await asyncio.to_thread(self._order.address_file.read_text)
        return await asyncio.open_unix_connection(address, limit=_MAX_REPLY_BYTES)

    def _forget(self, writer: asyncio.StreamWriter) -> None:
        writer.close()
        self._writer = self._silent_since = None
        self._statuses.clear()
        for answered in self._waiting.values():
            if not answered.done():
                answered.set_result(None)


def _meanings(vectors: Vectors) -> Meanings:
    size = vectors.dimensions
    rows = unpack(b"".join(vectors.lines.values()), size)
    counts = [len(packed) // size for packed in vectors.lines.values()]
    spans = zip(vectors.lines, counts, accumulate(counts), strict=True)
    lines = {view: rows[end - length : end] for view, length, end in spans}
    return Meanings(unpack(vectors.asked, size), lines, vectors.unrelated)
