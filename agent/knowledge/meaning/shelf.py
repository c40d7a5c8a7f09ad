"""The worker's bots: for each, fetching its encoder, loading its vectors, then following SQL."""

import asyncio
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from chromadb.api import ClientAPI

from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.meaning.encoder import Encoder
from agent.knowledge.meaning.encoders import EncoderUnavailable, fetch, is_converted, locate
from agent.knowledge.meaning.vector_follower import VectorFollower
from agent.knowledge.meaning.vector_index import VectorIndex, open_chroma
from agent.knowledge.meaning.wire import Order, Request, VectorStatus
from agent.knowledge.processes import LOW_PRIORITY
from agent.knowledge.store import KnowledgeStore
from storage.database import DATABASE_ERRORS, Database, driver_error

_RETRY_SECONDS = 5
_RETRY_FETCH_SECONDS = 600


class Followed:
    def __init__(self, encoder: str) -> None:
        self.encoder = encoder
        self.follower: VectorFollower | None = None
        self.while_away = VectorStatus("loading")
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
        self._encoders: dict[Path, Encoder] = {}
        self._opening = threading.Lock()
        self._background = ThreadPoolExecutor(1, initializer=_lower_priority)

    def followed(self, request: Request) -> Followed:
        bot = self._bots.get(request.bot_id)
        if bot is None or (bot.encoder != request.encoder and request.is_from_owner):
            if bot and bot.task:
                bot.task.cancel()
            bot = self._bots[request.bot_id] = Followed(request.encoder)
            bot.task = asyncio.create_task(self._follow(request.bot_id, bot))
        return bot

    async def _follow(self, bot_id: str, bot: Followed) -> None:
        while True:
            try:
                folder = locate(bot.encoder, self._order.encoder_cache)
                if not is_converted(folder):
                    if bot.while_away.state == "loading":
                        bot.while_away = VectorStatus("fetching", "the encoder is being fetched")
                    await fetch(bot.encoder, folder)
                bot.follower = follower = await asyncio.to_thread(self._open, bot_id, folder)
                while True:
                    with suppress(*DATABASE_ERRORS):  # What is indexed serves until SQL is back.
                        await follower.catch_up()
                    await bot.nudge.wait()
                    bot.nudge.clear()
            except Exception as error:
                reason = str(driver_error(error)).partition("\n")[0]
                bot.follower, bot.while_away = None, VectorStatus("unavailable", reason)
                is_lasting = isinstance(error, EncoderUnavailable)
                await asyncio.sleep(_RETRY_FETCH_SECONDS if is_lasting else _RETRY_SECONDS)

    def _open(self, bot_id: str, folder: Path) -> VectorFollower:
        with self._opening:
            if folder not in self._encoders:
                try:
                    self._encoders[folder] = Encoder(folder)
                except Exception as error:
                    raise EncoderUnavailable(f"{folder} is damaged; delete it") from error
            encoder = self._encoders[folder]
            index = VectorIndex(self._chroma, bot_id, encoder.digest, encoder.card.dimensions)
        index.load()
        return VectorFollower(LiveChunks(self._store, bot_id), encoder, index, self._background)

    @cached_property
    def _chroma(self) -> ClientAPI:
        return open_chroma(self._order.vectors)


def _lower_priority() -> None:
    if sys.platform == "linux":  # Where a thread has a priority of its own.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), LOW_PRIORITY)
