"""The worker's bots: for each, fetching its encoder, loading its vectors, then following SQL."""

import asyncio
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from cachetools import TTLCache
from sqlalchemy import select

from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.meaning.encoder import Encoder
from agent.knowledge.meaning.encoders import EncoderUnavailable, fetch, is_converted, locate
from agent.knowledge.meaning.vector_follower import VectorFollower
from agent.knowledge.meaning.vector_index import (
    VectorIndex,
    drop_vectors,
    keep_only,
    open_chroma,
    remove_leftovers,
)
from agent.knowledge.meaning.wire import Order, Request, VectorStatus
from agent.knowledge.processes import LOW_PRIORITY
from agent.knowledge.store import KnowledgeStore
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.tables import bots

_RETRY_SECONDS = 5
_RETRY_FETCH_SECONDS = 600
_MAX_FAILURES = 100


class Followed:
    def __init__(self, encoder: str, while_away: VectorStatus) -> None:
        self.encoder = encoder
        self.follower: VectorFollower | None = None
        self.while_away = while_away
        self.nudge = asyncio.Event()
        self.task: asyncio.Task[None] | None = None

    @property
    def status(self) -> VectorStatus:
        if self.follower is None:
            return self.while_away
        return VectorStatus("serving", "", len(self.follower.pending), self.follower.version)


class Shelf:
    def __init__(self, order: Order) -> None:
        self._order = order
        self._store = KnowledgeStore(Database(order.database_url))
        self._bots: dict[str, Followed] = {}
        self._chroma = open_chroma(order.vectors)
        self._encoders: WeakValueDictionary[Path, Encoder] = WeakValueDictionary()
        self._opening = threading.Lock()
        self._fetching = asyncio.Lock()
        self._failures: TTLCache[str, str] = TTLCache(_MAX_FAILURES, _RETRY_FETCH_SECONDS - 1)
        self._background = ThreadPoolExecutor(1, initializer=_lower_priority)

    @classmethod
    async def open(cls, order: Order) -> "Shelf":
        """Without the vectors of bots that were removed while no worker ran."""
        shelf = cls(order)
        with suppress(*DATABASE_ERRORS):
            rows = await shelf._store.database.rows(select(bots.c.id))
            keep_only(shelf._chroma, [bot_id for (bot_id,) in rows])
        remove_leftovers(order.vectors)
        return shelf

    def followed(self, request: Request) -> Followed:
        bot = self._bots.get(request.bot_id)
        if bot and bot.encoder == request.encoder:
            return bot
        if bot and not request.is_from_owner:
            reason = f"another Feida process is using the encoder {bot.encoder} for this bot"
            return Followed(request.encoder, VectorStatus("unavailable", reason))
        if bot and bot.task:
            bot.task.cancel()
        bot = self._bots[request.bot_id] = Followed(request.encoder, VectorStatus("loading"))
        bot.task = asyncio.create_task(self._follow(request.bot_id, bot))
        return bot

    async def drop(self, bot_id: str) -> None:
        if (bot := self._bots.pop(bot_id, None)) and bot.task:
            bot.follower = None
            bot.task.cancel()
        await asyncio.get_running_loop().run_in_executor(self._background, self._drop, bot_id)

    def _drop(self, bot_id: str) -> None:
        with self._opening:
            drop_vectors(self._chroma, bot_id)
            remove_leftovers(self._order.vectors)

    async def _fetch(self, encoder: str, folder: Path) -> None:
        """Bots that share an encoder share a failure too, so that it is tried once for all."""
        async with self._fetching:
            if reason := self._failures.get(encoder):
                raise EncoderUnavailable(reason)
            try:
                await fetch(encoder, folder)
            except EncoderUnavailable as error:
                self._failures[encoder] = str(error)
                raise

    async def _follow(self, bot_id: str, bot: Followed) -> None:
        while True:
            try:
                folder = locate(bot.encoder, self._order.encoder_cache)
                if not is_converted(folder):
                    if bot.while_away.state == "loading":
                        bot.while_away = VectorStatus("fetching", "the encoder is being fetched")
                    await self._fetch(bot.encoder, folder)
                bot.follower = follower = await asyncio.to_thread(self._open, bot_id, folder)
                while True:
                    with suppress(*DATABASE_ERRORS):  # What is indexed serves until SQL is back.
                        await follower.catch_up()
                    await bot.nudge.wait()
                    bot.nudge.clear()
            except Exception as error:
                if not self._order.vectors.exists():
                    os._exit(1)  # ChromaDB cannot open its folder anew, but the next worker can.
                reason = str(driver_error(error)).partition("\n")[0]
                bot.follower, bot.while_away = None, VectorStatus("unavailable", reason)
                is_lasting = isinstance(error, EncoderUnavailable)
                await asyncio.sleep(_RETRY_FETCH_SECONDS if is_lasting else _RETRY_SECONDS)

    def _open(self, bot_id: str, folder: Path) -> VectorFollower:
        with self._opening:
            if (encoder := self._encoders.get(folder)) is None:
                try:
                    encoder = self._encoders[folder] = Encoder(folder)
                except Exception as error:
                    raise EncoderUnavailable(f"{folder} is damaged; delete it") from error
            index = VectorIndex(self._chroma, bot_id, encoder.digest, encoder.card.dimensions)
        index.load()
        return VectorFollower(LiveChunks(self._store, bot_id), encoder, index, self._background)


def _lower_priority() -> None:
    if sys.platform == "linux":  # Where a thread has a priority of its own.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), LOW_PRIORITY)
