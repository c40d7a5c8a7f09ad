"""The process that holds the encoders and ChromaDB, and is a node's only writer of vectors."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import uvloop
from filelock import FileLock, Timeout
from msgspec import msgpack

from agent.knowledge.meaning.finder import Finder
from agent.knowledge.meaning.shelf import Followed, Shelf
from agent.knowledge.meaning.wire import (
    SOCKET_FOLDER,
    Order,
    Reply,
    Request,
    Vectors,
    VectorStatus,
    receive,
    send,
)
from agent.knowledge.processes import take_order

_MAX_BATCH = 32
_MAX_WAITING = 512
_decode_request = msgpack.Decoder(Request).decode


class Worker:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._finder = Finder()
        self._dropping: set[asyncio.Task[None]] = set()
        self._searches: asyncio.Queue[tuple[Request, asyncio.StreamWriter]] = asyncio.Queue(
            _MAX_WAITING
        )

    async def listen_to(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                request = _decode_request(await receive(reader))
                if not request.encoder:
                    self._shelf.forget(request.bot_id)
                    self._dropping.add(task := asyncio.create_task(self._drop(request, writer)))
                    task.add_done_callback(self._dropping.discard)
                elif request.texts and not self._searches.full():
                    self._searches.put_nowait((request, writer))
                else:
                    (bot := self._shelf.followed(request)).nudge.set()
                    send(writer, Reply(request.number, bot.status))
        writer.close()

    async def answer_searches(self) -> None:
        while True:
            batch = [await self._searches.get()]
            while len(batch) < _MAX_BATCH and not self._searches.empty():
                batch.append(self._searches.get_nowait())
            by_bot: dict[Followed, list[tuple[Request, asyncio.StreamWriter]]] = defaultdict(list)
            for request, writer in batch:
                by_bot[self._shelf.followed(request)].append((request, writer))
            for bot, own in by_bot.items():
                await self._answer(bot, own)

    async def _drop(self, request: Request, writer: asyncio.StreamWriter) -> None:
        """Apart, so that no search waits for it."""
        with suppress(Exception):  # What is left goes when a worker next starts.
            await self._shelf.drop(request.bot_id)
        if not writer.is_closing():
            send(writer, Reply(request.number, VectorStatus("off")))

    async def _answer(
        self, bot: Followed, batch: list[tuple[Request, asyncio.StreamWriter]]
    ) -> None:
        found: list[Vectors | None] = [None] * len(batch)
        try:
            if bot.follower:
                requests = [request for request, _ in batch]
                found = await asyncio.to_thread(self._finder.find, bot.follower, requests)
        except Exception as error:
            bot.note_failure(error)
        for (request, writer), vectors in zip(batch, found, strict=True):
            if not writer.is_closing():
                send(writer, Reply(request.number, bot.status, vectors))
            if vectors is None:
                bot.nudge.set()


async def _serve(order: Order) -> None:
    order.remove_socket()
    address = Path(mkdtemp(prefix=SOCKET_FOLDER), "socket")
    worker = Worker(await Shelf.open(order))
    async with await asyncio.start_unix_server(worker.listen_to, address):
        order.address_file.write_text(str(address))
        print("serving", flush=True)
        await worker.answer_searches()


def main() -> None:
    order: Order = take_order()
    try:
        with FileLock(order.index_root / "worker.lock", timeout=1):
            uvloop.run(_serve(order))
    except Timeout:
        print("taken", flush=True)


if __name__ == "__main__":
    main()
