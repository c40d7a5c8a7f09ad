"""The bots that this process serves, and their libraries, kept in step with SQL."""

import asyncio
from collections.abc import Callable
from typing import TypeAlias

from agent.bots import Bot
from agent.bots.profile import default_bot, resolve
from agent.bots.store import BotStore, Versions
from agent.knowledge.graph.sensitive import SensitiveWords
from agent.knowledge.library import Library
from agent.knowledge.meaning.link import NO_ENCODER

Watcher: TypeAlias = Callable[[Bot | None, Bot | None], None]
"""Told of a bot as it was and as it is, once the change is in force."""


class Registry:
    def __init__(
        self,
        store: BotStore,
        open_library: Callable[[str, str], Library],
        encoder_for: Callable[[Bot], str],
        support_contact: str,
    ) -> None:
        self.store = store
        self.bots: dict[str, Bot] = {}
        self.libraries: dict[str, Library] = {}
        """Both change in place, and together. Copy one to walk it across an await."""
        self.watchers: list[Watcher] = []
        self._open_library = open_library
        self._encoder_for = encoder_for
        self._support_contact = support_contact
        self._versions: dict[str, Versions] = {}
        self._reading = asyncio.Lock()
        self._emptiness: dict[str, tuple[int, bool]] = {}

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

    def library(self, bot_id: str) -> Library:
        """That of a bot which has just been removed refuses to search, and can be erased."""
        return self.libraries.get(bot_id) or self._open_library(bot_id, NO_ENCODER)

    async def empty_ids(self) -> set[str]:
        """The bots that know nothing. Asks only the libraries whose knowledge has changed."""
        empty = set()
        for bot_id, now in (await self.store.versions()).items():
            if library := self.libraries.get(bot_id):
                version, is_empty = self._emptiness.get(bot_id, (0, True))
                if version != now.knowledge:
                    is_empty = await library.is_empty()
                    if not library.status.chunks_to_index:
                        self._emptiness[bot_id] = now.knowledge, is_empty
                if is_empty:
                    empty.add(bot_id)
        return empty

    async def close(self) -> None:
        for library in list(self.libraries.values()):
            await library.close()

    def _put(self, bot: Bot) -> None:
        before, self.bots[bot.id] = self.bots.get(bot.id), bot
        encoder = self._encoder_for(bot)
        if before is None:
            self.libraries[bot.id] = self._open_library(bot.id, encoder)
        else:
            # Not a new library, or a search under way would ask for the old encoder again.
            self.libraries[bot.id].encoder = encoder
        self.libraries[bot.id].graph.sensitive = SensitiveWords(bot.sensitive_words)
        self._tell(before, bot)

    async def _drop(self, bot_id: str) -> None:
        bot, library = self.bots.pop(bot_id), self.libraries.pop(bot_id)
        for known in (self._versions, self._emptiness):
            known.pop(bot_id, None)
        self._tell(bot, None)
        await library.close()

    def _tell(self, before: Bot | None, after: Bot | None) -> None:
        for watcher in self.watchers:
            watcher(before, after)
