"""The worker's bots: for each, fetching its encoder, loading its vectors, then following SQL."""

import asyncio
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from math import inf
from pathlib import Path
from weakref import WeakValueDictionary

from cachetools import TTLCache
from sqlalchemy import select

from agent.knowledge.keyword_follower import folders_in
from agent.knowledge.live_chunks import LiveChunks
from agent.knowledge.meaning.chroma import Chroma
from agent.knowledge.meaning.chroma_server import ChromaUnavailable
from agent.knowledge.meaning.encoder import Encoder
from agent.knowledge.meaning.encoders import EncoderUnavailable, fetch, is_converted, locate
from agent.knowledge.meaning.vector_follower import VectorFollower
from agent.knowledge.meaning.vector_index import VectorIndex
from agent.knowledge.meaning.wire import Order, Request, VectorStatus
from agent.knowledge.meaning.writing_turns import WritingTurns
from agent.knowledge.processes import LOW_PRIORITY
from agent.knowledge.store import KnowledgeStore
from messaging.periodic import rest
from messaging.secret import shared_secret
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.tables import bots
from storage.telemetry.redaction import describe

_RETRY_SECONDS = 5
_RETRY_FETCH_SECONDS = 600
_AUDIT_SECONDS = 10
_MAX_FAILURES = 100


class Followed:
    def __init__(self, encoder: str, while_away: VectorStatus) -> None:
        self.encoder = encoder
        self.follower: VectorFollower | None = None
        self.while_away = while_away
        self.nudge = asyncio.Event()
        self.task: asyncio.Task[None] | None = None
        self.has_opened = False

    @property
    def status(self) -> VectorStatus:
        if self.follower is None:
            return self.while_away
        return VectorStatus("serving", "", len(self.follower.pending), self.follower.version)

    def note_failure(self, error: BaseException) -> None:
        """Its vectors will be opened anew."""
        reason = describe(driver_error(error)).partition("\n")[0]
        if type(error).__module__.startswith(("chromadb", "httpx")):
            reason = f"ChromaDB failed: {reason}"
        self.follower, self.while_away = None, VectorStatus("unavailable", reason)
        self.nudge.set()


class Shelf:
    def __init__(self, order: Order) -> None:
        self._order = order
        self._store = KnowledgeStore(Database(order.database_url))
        self._bots: dict[str, Followed] = {}
        self._chroma: Chroma | None = None
        self._connecting = asyncio.Lock()
        self._turns = WritingTurns(self._store.database)
        self._encoders: WeakValueDictionary[Path, Encoder] = WeakValueDictionary()
        self._opening = threading.Lock()
        self._fetching = asyncio.Lock()
        self._failures: TTLCache[str, str] = TTLCache(_MAX_FAILURES, _RETRY_FETCH_SECONDS - 1)
        self._background = ThreadPoolExecutor(1, initializer=_lower_priority)

    @classmethod
    async def open(cls, order: Order) -> "Shelf":
        shelf = cls(order)
        if order.chroma_url:
            shutil.rmtree(order.vectors, ignore_errors=True)
        else:
            await shelf._connect()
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

    def forget(self, bot_id: str) -> None:
        if (bot := self._bots.pop(bot_id, None)) and bot.task:
            bot.follower = None
            bot.task.cancel()

    async def drop(self, bot_id: str) -> None:
        """A server's vectors stay as long as the bot does, since other nodes search them."""
        chroma = await self._connect()
        if not chroma.is_shared or bot_id not in await self._bot_ids():
            loop = asyncio.get_running_loop()
            await loop.run_in_executor(self._background, self._drop, chroma, bot_id)

    def _drop(self, chroma: Chroma, bot_id: str) -> None:
        with self._opening:
            if bot_id not in self._bots:
                chroma.drop(bot_id)
                chroma.remove_leftovers()

    async def _bot_ids(self) -> set[str]:
        return {bot_id for (bot_id,) in await self._store.database.rows(select(bots.c.id))}

    async def _connect(self) -> Chroma:
        """Without the vectors of bots that went while no worker ran."""
        async with self._connecting:
            if self._chroma is None:
                chroma = await self._open_chroma()
                with suppress(*DATABASE_ERRORS):
                    kept = await self._bot_ids()
                    if not chroma.is_shared:
                        kept &= {*folders_in(self._order.index_root).values()}
                    await asyncio.to_thread(chroma.keep_only, kept)
                chroma.remove_leftovers()
                self._chroma = chroma
        return self._chroma

    async def _open_chroma(self) -> Chroma:
        if not (url := self._order.chroma_url):
            return Chroma.in_folder(self._order.vectors)
        # A backup that is restored elsewhere has the same secret.
        place = self._order.database_url
        names = await shared_secret(self._store.database), place.host, place.port, place.database
        return await asyncio.to_thread(Chroma.on_server, url, names)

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
                await self._serve(bot_id, bot, folder)
                await asyncio.sleep(_RETRY_SECONDS)
            except Exception as error:
                if not (self._order.chroma_url or self._order.vectors.exists()):
                    os._exit(1)  # ChromaDB cannot open its folder anew, but the next worker can.
                bot.note_failure(error)
                is_lasting = isinstance(error, EncoderUnavailable)
                await asyncio.sleep(_RETRY_FETCH_SECONDS if is_lasting else _RETRY_SECONDS)

    async def _serve(self, bot_id: str, bot: Followed, folder: Path) -> None:
        """Until a search fails."""
        chroma = await self._connect()
        if chroma.is_shared:  # Before the encoder, which each try would otherwise load.
            await asyncio.to_thread(chroma.client.heartbeat)
        encoder, index = await asyncio.to_thread(self._open, chroma, bot_id, bot, folder)
        # Its pages would shift under another holder's writes.
        async with self._turns.take(bot_id) if chroma.is_shared else nullcontext():
            await asyncio.to_thread(index.load)
        live = LiveChunks(self._store, bot_id)
        follower = VectorFollower(live, encoder, index, self._background, self._turns)
        bot.follower = follower
        while bot.follower:
            with suppress(*DATABASE_ERRORS):  # What is indexed serves until SQL is back.
                await follower.catch_up()
                if chroma.is_shared and await follower.has_lost_some():
                    raise ChromaUnavailable("the Chroma server has lost vectors, and is refilled")
            await rest(bot.nudge, _AUDIT_SECONDS if chroma.is_shared else inf)

    def _open(
        self, chroma: Chroma, bot_id: str, bot: Followed, folder: Path
    ) -> tuple[Encoder, VectorIndex]:
        with self._opening:
            if (encoder := self._encoders.get(folder)) is None:
                try:
                    encoder = self._encoders[folder] = Encoder(folder)
                except Exception as error:
                    raise EncoderUnavailable(f"{folder} is damaged; delete it") from error
            index = VectorIndex(chroma, bot_id, encoder.digest, encoder.card.dimensions)
            # Once, or nodes that are changing encoders would keep deleting each other's vectors.
            if not bot.has_opened:
                chroma.drop(bot_id, but=index.name)
                bot.has_opened = True
        return encoder, index


def _lower_priority() -> None:
    if sys.platform == "linux":  # Where a thread has a priority of its own.
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), LOW_PRIORITY)
