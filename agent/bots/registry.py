"""The bots that this process serves, kept in step with SQL, and the way to their knowledge."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from agent.bots import Bot
from agent.bots.profile import default_bot, resolve
from agent.bots.spread.errands import Errands
from agent.bots.spread.folders import Folders
from agent.bots.spread.placement import Placement
from agent.bots.spread.reach import Reach
from agent.bots.spread.router import Router
from agent.bots.spread.stock import Stock
from agent.bots.store import BotStore, Versions
from agent.knowledge.cache.searches import Counts
from agent.knowledge.graph.sensitive import SensitiveWords
from agent.knowledge.library import Library
from agent.knowledge.meaning.link import NO_ENCODER
from agent.knowledge.searchable import Searchable, SearchStatus
from agent.knowledge.store import KnowledgeStore
from storage.cluster.membership import Cluster

Watcher: TypeAlias = Callable[[Bot | None, Bot | None], None]
"""Told of a bot as it was and as it is, once the change is in force."""


class Shelving(NamedTuple):
    copies: int
    """How many nodes hold each bot."""
    folders: Folders
    open_library: Callable[[str, str], Library]
    """For a bot, with an encoder."""
    encoder_for: Callable[[Bot], str]


class Registry:
    def __init__(
        self, knowledge: KnowledgeStore, cluster: Cluster, shelving: Shelving, support_contact: str
    ) -> None:
        self.store = BotStore(knowledge.database)
        self.bots: dict[str, Bot] = {}
        self.counts: dict[str, Counts] = {}
        self.watchers: list[Watcher] = []
        self._knowledge = knowledge
        self._cluster = cluster
        self._shelving = shelving
        self._support_contact = support_contact
        self._versions: dict[str, Versions] = {}
        self._sensitive: dict[str, SensitiveWords] = {}
        self._reading = asyncio.Lock()
        self._emptiness: dict[str, tuple[int, bool]] = {}
        self._errands = errands = Errands(cluster)
        placement = Placement(cluster, errands, shelving.copies)
        self._stock = Stock(self.bots, placement, self._open)
        self._router = Router(errands, placement, self._stock, self._versions, self.read)
        self.libraries = self._stock.libraries
        """Those open on this node. It and `bots` change in place: copy one to walk it across an
        await."""
        cluster.watchers.append(self._stock.take_over)

    async def read(self) -> None:
        """Put in force what SQL holds now. With nothing changed, it is one query."""
        async with self._reading:
            versions = await self.store.versions()
            for bot_id, now in versions.items():
                if bot_id not in self.bots or self._versions[bot_id].profile != now.profile:
                    if (profile := await self.store.profile(bot_id)) is None:
                        continue
                    self._put(resolve(default_bot(bot_id, self._support_contact), profile))
                self._versions[bot_id] = now
            for bot_id in self.bots.keys() - versions:
                await self._drop(bot_id)

    async def check_libraries(self) -> None:
        """Set those catching up that were behind at the last `read`. The others cost nothing."""
        wanted = [(own, self._versions[bot_id].knowledge) for bot_id, own in self.libraries.items()]
        await asyncio.gather(*(own.check(at) for own, at in wanted if not own.is_at(at)))

    async def tend_share(self) -> None:
        """Only for a node of a cluster."""
        await self._stock.tend(is_leaving=self._cluster.node.is_leaving)

    async def sweep(self) -> None:
        await self._shelving.folders.sweep(self.libraries)

    def library(self, bot_id: str) -> Searchable:
        """For one question or request. That of a bot which has just been removed refuses it."""
        if not self._cluster.is_shared or bot_id not in self.bots:
            return self.own_library(bot_id)
        encoder = self._shelving.encoder_for(self.bots[bot_id])
        sensitive, counts = self._sensitive[bot_id], self.counts[bot_id]
        return Reach(self._router, self._knowledge, bot_id, encoder, sensitive, counts)

    def own_library(self, bot_id: str) -> Library:
        """One that is not open here has a status, and can be erased."""
        if library := self.libraries.get(bot_id):
            return library
        bot = self.bots.get(bot_id)
        return self._open(bot) if bot else self._shelving.open_library(bot_id, NO_ENCODER)

    async def statuses(self) -> dict[str, SearchStatus]:
        if not self._cluster.is_shared:
            return {bot_id: own.status for bot_id, own in self.libraries.items()}
        reports = {bot_id: self.library(bot_id).report() for bot_id in self.bots}
        return dict(zip(reports, await asyncio.gather(*reports.values()), strict=True))

    async def empty_ids(self) -> set[str]:
        """The bots that know nothing. Asks only of those whose knowledge has changed."""
        empty = set()
        for bot_id, now in (await self.store.versions()).items():
            if bot_id in self.bots:
                version, is_empty = self._emptiness.get(bot_id, (0, True))
                if version != now.knowledge:
                    is_empty = await self.library(bot_id).is_empty()
                    if not (own := self.libraries.get(bot_id)) or not own.status.chunks_to_index:
                        self._emptiness[bot_id] = now.knowledge, is_empty
                if is_empty:
                    empty.add(bot_id)
        return empty

    async def drop_copies(self, taught: set[str]) -> None:
        """Of erased words, on this node: in weights and caches, and in those bots' indexes."""
        with self._stock.keeping_all() as libraries:
            await self._shelving.folders.sweep(libraries, at_once=taught)
            for bot_id, library in libraries.items():
                await library.follow_weights()
                await library.drop_copies(reindex=bot_id in taught)

    async def close(self) -> None:
        self._cluster.watchers.remove(self._stock.take_over)
        await self._errands.close()
        await self._stock.close()

    def _open(self, bot: Bot) -> Library:
        library = self._shelving.open_library(bot.id, self._shelving.encoder_for(bot))
        library.graph.sensitive, library.counts = self._sensitive[bot.id], self.counts[bot.id]
        return library

    def _put(self, bot: Bot) -> None:
        before, self.bots[bot.id] = self.bots.get(bot.id), bot
        self._sensitive[bot.id] = SensitiveWords(bot.sensitive_words)
        self.counts.setdefault(bot.id, Counts())
        if library := self.libraries.get(bot.id):
            # Not a new library, or a search under way would ask for the old encoder again.
            library.encoder = self._shelving.encoder_for(bot)
            library.graph.sensitive = self._sensitive[bot.id]
        self._stock.open_share()
        self._tell(before, bot)

    async def _drop(self, bot_id: str) -> None:
        bot = self.bots.pop(bot_id)
        for known in (self._versions, self._emptiness, self._sensitive, self.counts):
            known.pop(bot_id, None)
        self._tell(bot, None)
        await self._stock.drop(bot_id)

    def _tell(self, before: Bot | None, after: Bot | None) -> None:
        for watcher in self.watchers:
            watcher(before, after)
