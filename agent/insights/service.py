"""The reports' parts, and their work in the background."""

from agent.insights.closing import Closing
from agent.insights.erasing import ReportEraser
from agent.insights.follower import Follower
from agent.insights.unanswered import Unanswered
from agent.knowledge.store import KnowledgeStore
from agent.service import Agent

_REST_SECONDS = 15
_ENCODE_SECONDS = 3


class Insights:
    def __init__(self, store: KnowledgeStore, agent: Agent) -> None:
        self.follower = Follower(store.database)
        self.unanswered = Unanswered(store.database)
        self.closing = Closing(store, self.unanswered)
        self.eraser = ReportEraser(store)
        self._agent = agent

    async def keep_up(self) -> None:
        """A server repeats this. Readers also catch up, so it only keeps their wait short."""
        await self.follower.rest(_REST_SECONDS)
        await self.eraser.finish_recalls()
        await self.follower.catch_up(_REST_SECONDS)
        for bot_id, library in list(self._agent.libraries.items()):
            if bot_id in self.unanswered.unencoded:
                await self.unanswered.read(bot_id, library, _ENCODE_SECONDS)
