"""The reports' parts, and their work in the background."""

from agent.insights.closing import Closing
from agent.insights.erasing import ReportEraser
from agent.insights.follower import Follower
from agent.insights.unanswered import Unanswered
from agent.knowledge.store import KnowledgeStore
from agent.service import Agent
from storage.cluster.membership import Cluster

_REST_SECONDS = 15
_ENCODE_SECONDS = 3


class Insights:
    def __init__(self, store: KnowledgeStore, agent: Agent, cluster: Cluster) -> None:
        self.follower = Follower(store.database)
        self.unanswered = Unanswered(store.database)
        self.closing = Closing(store, self.unanswered)
        self.eraser = ReportEraser(store)
        self._agent = agent
        self._cluster = cluster

    async def keep_up(self) -> None:
        """A server repeats this. Readers also catch up, so it only keeps their wait short."""
        await self.follower.rest(_REST_SECONDS)
        # Only to spare the others the work: two that count at once count nothing twice.
        if (is_counter := self._cluster.holds("reports")) and self._cluster.is_shared:
            await self.follower.look_back()
        if is_counter:
            await self.eraser.finish_recalls()
        if is_counter or self.follower.is_behind:
            await self.follower.catch_up(_REST_SECONDS)
        for bot_id in self.unanswered.unencoded & self._agent.bots.keys():
            library = self._agent.registry.library(bot_id)
            await self.unanswered.read(bot_id, library, _ENCODE_SECONDS)
