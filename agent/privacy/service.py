"""Privacy, as a server holds it."""

import asyncio
from functools import partial
from pathlib import Path

from sqlalchemy import select

from agent.desk.tools import DeskTools
from agent.insights.service import Insights
from agent.knowledge.store import KnowledgeStore
from agent.privacy.copies import Copies
from agent.privacy.erasing import CustomerEraser
from agent.privacy.export import Export
from agent.privacy.learned import Unlearning
from agent.privacy.retention import Retention
from agent.service import Agent
from messaging.media import Media
from messaging.periodic import repeat
from messaging.service import Messaging
from storage.lookout import Watch
from storage.privacy_tables import erasure_counts

_CATCH_UP_SECONDS = 3


class Privacy:
    def __init__(
        self,
        knowledge: KnowledgeStore,
        messaging: Messaging,
        media: Media,
        agent: Agent,
        desk_tools: DeskTools,
        insights: Insights,
        data_folder: Path,
    ) -> None:
        database, unlearning = knowledge.database, Unlearning(knowledge, agent, insights)
        self._copies = copies = Copies(database, messaging, agent, desk_tools, data_folder)
        self.eraser = CustomerEraser(
            database, messaging, media, agent, desk_tools, unlearning, copies
        )
        self.retention = Retention(database, messaging, media, unlearning)
        self.watch = Watch(on_change=select(erasure_counts))
        self.export = partial(Export, database, media, insights)

    async def run(self) -> None:
        """Until cancelled."""
        await asyncio.gather(
            repeat(self.eraser.finish_erasures, 0),
            repeat(self.retention.enforce, 0),
            repeat(self._copies.catch_up, _CATCH_UP_SECONDS, self.watch),
        )
