"""Which provider answers: the console's choice, kept in SQL, or else the environment's."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from msgspec import Struct

from agent.answering import Answering
from agent.providers.choice import ModelChoice, completed, settings_of
from agent.providers.lineup import Lineup
from agent.providers.trial import ModelTestResult, try_provider
from protocol.errors import Refused, Status
from storage.database import Database
from storage.lookout import Watch
from storage.team_settings import TeamSetting


class _Stored(Struct):
    choice: ModelChoice | None = None


_SETTING = TeamSetting("model", _Stored)


async def stored_choice(database: Database) -> ModelChoice | None:
    return (await _SETTING.read(database)).choice


class ModelSwitch:
    def __init__(self, database: Database, environment: Lineup, answering: Answering) -> None:
        self.environment = environment
        self.choice: ModelChoice | None = None
        """None while the environment is in charge."""
        self.lineup = replace(environment, first=None)
        self.watchers: list[Callable[[], None]] = []
        """Told when bots gain or lose their model."""
        self.watch = Watch(on_change=_SETTING.query)
        self._database = database
        self._answering = answering
        self._reading = asyncio.Lock()

    async def follow(self) -> None:
        """Put in force what SQL holds now."""
        async with self._reading:
            self._use(None if self.environment.is_pinned else await stored_choice(self._database))

    async def choose(self, choice: ModelChoice | None) -> None:
        """None forgets the choice and its key, which leaves the environment in charge."""
        if choice is None:
            await _SETTING.clear(self._database)
        else:
            await _SETTING.write(self._database, _Stored(await self._completed(choice)))
        await self.follow()

    async def test(self, choice: ModelChoice | None) -> ModelTestResult:
        """None stands for the provider that is in force."""
        await self.follow()
        provider = self.lineup.first
        if choice:
            provider = settings_of(await self._completed(choice), self.environment.stall_seconds)
        if provider is None:
            raise Refused(Status.INVALID_PARAMETER, "There is no model to test.")
        return await try_provider(provider)

    async def _completed(self, choice: ModelChoice) -> ModelChoice:
        if self.environment.is_pinned:
            reason = "FEIDA_PROVIDER is set on the server, and decides the provider."
            raise Refused(Status.ALREADY_REQUESTED, reason)
        return completed(choice, await stored_choice(self._database))

    def _use(self, choice: ModelChoice | None) -> None:
        before, lineup = self.lineup, self.environment
        if choice:
            lineup = replace(lineup, first=settings_of(choice, lineup.stall_seconds))
        if choice != self.choice:
            self.watch.forget()
        self.choice, self.lineup = choice, lineup
        if lineup != before:
            self._answering.use(lineup.opener)
        if (lineup.first is None) != (before.first is None):
            for watcher in self.watchers:
                watcher()
