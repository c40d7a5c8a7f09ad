"""The desk's tools, as a server holds them."""

from pathlib import Path

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.desk.canned import CannedReplies
from agent.desk.drafts import Drafts
from agent.desk.erasures import note_erased
from agent.desk.lessons import Lessons
from agent.desk.search.follower import SliceFollower
from agent.knowledge.store import KnowledgeStore
from agent.service import Agent
from messaging.records import conversation_key
from messaging.shared_limits import SharedLimits
from protocol.model import Message
from storage.desk_tables import desk_chats

SWEEP_SECONDS = 15
_FOLDER = "_conversations"  # No bot's id starts so.


class DeskTools:
    def __init__(
        self, knowledge: KnowledgeStore, agent: Agent, indexes: Path, limits: SharedLimits
    ) -> None:
        self.replies = CannedReplies(knowledge.database)
        self.drafts = Drafts(knowledge.database, agent, limits)
        self.lessons = Lessons(knowledge)
        self.index = SliceFollower(knowledge.database, indexes / _FOLDER)

    async def sweep(self) -> None:
        """Removes what is left of the messages that `note_erased` was told of, by any process."""
        await self.index.sweep()
        await self.lessons.unlearn_withdrawn()


async def note_recall(connection: AsyncConnection, message: Message) -> None:
    key = conversation_key(message.sender, message.conversation)
    if await connection.scalar(select(desk_chats.c.bot_id).filter_by(conversation=key)):
        await note_erased(connection, [message.id])
