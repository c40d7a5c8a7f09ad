"""Takes a task to a node that has the bot's library, and does those that other nodes bring."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from msgspec import Struct

from agent.bots.spread.errands import Errands
from agent.bots.spread.placement import Placement
from agent.bots.spread.stock import Stock
from agent.bots.spread.tasks import Outcome, Searching, Stamping, Task, perform
from agent.bots.store import Versions, no_such_bot
from agent.knowledge.keyword_follower import IndexUnavailable
from agent.knowledge.library import Library
from protocol.errors import Refused, Status
from storage.cluster.bus import Unreachable
from storage.cluster.seats import Node
from storage.database import DATABASE_ERRORS

log = logging.getLogger(__name__)

# A Redis that only blinks, or a holder that has yet to learn its share, is worth this wait.
_SECOND_TRY_SECONDS = 1.0


class _Brought(Struct, array_like=True):
    bot_id: str
    profile: int
    """The sender's version. The sensitive words in it change what a search finds."""
    task: Task


class Router:
    def __init__(
        self,
        errands: Errands,
        placement: Placement,
        stock: Stock,
        versions: Mapping[str, Versions],
        read_bots: Callable[[], Awaitable[None]],
    ) -> None:
        self.placement = placement
        self._errands = errands
        self._stock = stock
        self._versions = versions
        self._read_bots = read_bots
        errands.serve(_Brought, self._do_brought)

    async def surely(self, bot_id: str, task: Task) -> Outcome:
        """If no holder does it, this node loads the bot."""
        if outcome := await self.if_held(bot_id, task):
            return outcome
        await asyncio.sleep(_SECOND_TRY_SECONDS)
        if outcome := await self.if_held(bot_id, task):
            return outcome
        if bot_id not in self._versions:
            raise no_such_bot(())
        if bot_id not in self._stock.libraries:
            log.warning("No node that holds %s answers, so this one loads it.", bot_id)
        return await self._do(bot_id, self._stock.borrow(bot_id), task)

    async def if_held(self, bot_id: str, task: Task) -> Outcome | None:
        """A ready library before one that is loading, and of each kind this node's own first."""
        tried = set()
        if not self.placement.is_ready_here(bot_id):
            for node in self.placement.others_with(bot_id, only_ready=True):
                tried.add(node)
                if outcome := await self._send(node, bot_id, task):
                    return outcome
        if library := self._stock.libraries.get(bot_id):
            with suppress(IndexUnavailable):
                return await self._do(bot_id, library, task)
        for node in self.placement.others_with(bot_id):
            if node not in tried and (outcome := await self._send(node, bot_id, task)):
                return outcome
        return None

    async def everywhere(self, bot_id: str, task: Task) -> None:
        """On every node that questions may go to. One that is missed follows SQL by itself."""
        is_ready_here = self.placement.is_ready_here(bot_id)
        ready = self.placement.others_with(bot_id, only_ready=True)
        is_served = is_ready_here or bool(ready)
        nodes = ready if is_served else self.placement.others_with(bot_id)
        work: list[Awaitable[object]] = [self._send(node, bot_id, task) for node in nodes]
        if (library := self._stock.libraries.get(bot_id)) and (is_ready_here or not is_served):
            work.append(self._do(bot_id, library, task))
        await asyncio.gather(*work)

    async def _do(self, bot_id: str, library: Library, task: Task) -> Outcome:
        with self._stock.using(library):
            if isinstance(task, Stamping | Searching):
                await self._stock.wait_until_warm(bot_id, library)
            return await perform(task, library)

    async def _send(self, node: Node, bot_id: str, task: Task) -> Outcome | None:
        with suppress(Unreachable, Refused):
            brought = _Brought(bot_id, self._profile_of(bot_id), task)
            return await self._errands.send(node, brought, Outcome)
        return None

    async def _do_brought(self, brought: _Brought) -> Outcome:
        with suppress(IndexUnavailable, *DATABASE_ERRORS):
            if self._profile_of(brought.bot_id) < brought.profile:
                await self._read_bots()
            if library := self._stock.libraries.get(brought.bot_id):
                return await self._do(brought.bot_id, library, brought.task)
        raise Refused(Status.NOT_FOUND, "This node cannot search that bot.")

    def _profile_of(self, bot_id: str) -> int:
        return (self._versions[bot_id].profile or 0) if bot_id in self._versions else -1
