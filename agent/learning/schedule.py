"""A server's part in learning: it follows the live weights, and starts work where any is due.

A bot learns on its first holder, under a lease that keeps out the holder before.
"""

from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager

from sqlalchemy import select

from agent.bots.registry import Registry
from agent.knowledge.learned.sets import Kind, newest, stamps
from agent.knowledge.library import Library
from agent.knowledge.meaning.wire import Order
from agent.learning.child import Work, work_apart
from agent.learning.offline import can_train
from agent.learning.votes import VoteLog
from messaging.clock import now_ms
from storage.cluster.leases import Lease, leased, takes_on
from storage.cluster.membership import Cluster
from storage.database import Database
from storage.learning_tables import weight_heads
from storage.lookout import Watch


class Schedule:
    """With nothing changed, each method is one query for all bots."""

    def __init__(
        self,
        database: Database,
        cluster: Cluster,
        registry: Registry,
        places: Order,
        train_seconds: float,
    ) -> None:
        self.watch = Watch(on_change=select(weight_heads))
        self._database = database
        self._cluster = cluster
        self._log = VoteLog(database)
        self._libraries = registry.libraries
        self._places = places
        self._train_ms = train_seconds * 1000 if can_train() else 0
        self._pruned: dict[str, int] = {}
        self._done: dict[tuple[Kind, str], tuple[int, int]] = {}
        """The log's head and the knowledge, when a bot last had nothing left to learn."""
        self._train_at: dict[str, float] = {}

    async def follow(self) -> None:
        for bot_id, stamp in (await stamps(self._database)).items():
            if (library := self._libraries.get(bot_id)) and library.weights.version != stamp:
                await library.weights.follow()

    async def learn(self) -> None:
        heads = await self._log.heads()
        libraries = {
            bot: own for bot, own in self._libraries.items() if takes_on(self._cluster, bot)
        }
        states = {bot_id: (heads.get(bot_id, 0), own.basis) for bot_id, own in libraries.items()}

        def changed(kind: Kind) -> list[str]:
            return [bot for bot, state in states.items() if self._done.get((kind, bot)) != state]

        async def work(kind: Kind, leases: dict[str, Lease]) -> None:
            encoders = {bot_id: libraries[bot_id].encoder for bot_id in leases}
            for bot_id in await work_apart(Work(self._places, kind, encoders, leases)):
                self._done[kind, bot_id] = states[bot_id]

        async with self._leased(bot for bot in changed("votes") if bot in heads) as leases:
            await work("votes", leases)
        # Leased before the last training is looked up, or one that is just ending would be missed.
        async with self._leased(filter(self._may_train, changed("graph"))) as leases:
            due = [bot for bot in leases if await self._is_due(bot, libraries[bot], states[bot])]
            await work("graph", {bot_id: leases[bot_id] for bot_id in due})

    @asynccontextmanager
    async def _leased(self, bot_ids: Iterable[str]) -> AsyncIterator[dict[str, Lease]]:
        """Those on which no other node is at work."""
        async with AsyncExitStack() as stack:
            leases = {}
            for bot_id in bot_ids:
                taking = leased(self._database, self._cluster, f"learning of {bot_id}")
                if lease := await stack.enter_async_context(taking):
                    leases[bot_id] = lease
            yield leases

    async def prune(self) -> None:
        """Also for a bot with no set, since a round that was cut short has stored words."""
        for bot_id, head in (await self._log.heads()).items():
            is_due = head != self._pruned.get(bot_id) and takes_on(self._cluster, bot_id)
            if is_due and (library := self._libraries.get(bot_id)):
                await library.weights.rows.prune()
                self._pruned[bot_id] = head

    def _may_train(self, bot_id: str) -> bool:
        if not self._train_ms or now_ms() < self._train_at.get(bot_id, 0):
            return False
        library = self._libraries.get(bot_id)
        return bool(library and len(library.graph.follower.graph.targets))

    async def _is_due(self, bot_id: str, library: Library, state: tuple[int, int]) -> bool:
        last = newest(await library.weights.sets.history(), "graph")
        if last and now_ms() < last.made_at + self._train_ms:
            self._train_at[bot_id] = last.made_at + self._train_ms
            return False
        self._train_at[bot_id] = now_ms() + self._train_ms
        # After a rollback, only `feida train` trains again.
        return last is None or (last.restores is None and (last.last_vote, last.basis) != state)
