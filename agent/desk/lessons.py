"""Staff's word that an entry answers a customer's message.

The words go to `examples` under the customer's id, where search reads them and nobody is shown
them. `desk_lessons` says which message they came from, so that a recall can take them back.
"""

import asyncio
from contextlib import suppress
from typing import Any

from sqlalchemy import delete, select

from agent.desk.questions import says_something
from agent.knowledge.examples import MAX_QUERY_LENGTH, Example, forget_teacher, teach
from agent.knowledge.store import KnowledgeStore
from agent.small_talk import without_opener
from messaging.clock import now_ms
from messaging.records import content_of, conversation_key
from protocol.errors import Refused, Status
from protocol.model import TEXT, Conversation
from storage.bulk import Bulk
from storage.desk_tool_tables import desk_lessons
from storage.tables import messages

_WITHDRAWN_AT_ONCE = 100


class Lessons:
    def __init__(self, knowledge: KnowledgeStore) -> None:
        self._knowledge = knowledge
        self._database = knowledge.database
        self._turn = asyncio.Lock()

    async def teach(
        self, bot_id: str, customer_id: str, message_id: int, entry_id: str, staff_id: str
    ) -> None:
        """Teaching a message again, with another entry, replaces the first lesson."""
        async with self._turn:
            if not (words := await self._words(bot_id, customer_id, message_id)):
                raise Refused(Status.INVALID_PARAMETER, "That is not a question of this customer.")
            earlier = await self._database.value(
                select(desk_lessons.c.entry_id).filter_by(message_id=message_id)
            )
            await teach(self._knowledge, bot_id, [Example(words, [entry_id])], customer_id)
            row = (message_id, bot_id, customer_id, staff_id, entry_id, now_ms(), False)
            async with self._database.transaction() as connection:
                await Bulk(connection).insert(desk_lessons, [row], replace=True)
            # A recall that came meanwhile found no row to mark.
            is_recalled = await self._words(bot_id, customer_id, message_id) != words
            if is_recalled or earlier not in (None, entry_id):
                await self._relearn(bot_id, customer_id)

    async def unlearn_withdrawn(self) -> None:
        withdrawn = await self._database.rows(
            select(desk_lessons).filter_by(is_withdrawn=True).limit(_WITHDRAWN_AT_ONCE)
        )
        async with self._turn:
            for bot_id, customer_id in {(row.bot_id, row.customer_id) for row in withdrawn}:
                await self._relearn(bot_id, customer_id)

    async def _relearn(self, bot_id: str, customer_id: str) -> None:
        """Examples are erased by teacher, so the customer's other lessons are taught again."""
        own = select(desk_lessons).filter_by(customer_id=customer_id, bot_id=bot_id)
        rows = await self._database.rows(own.order_by(desk_lessons.c.taught_at))
        await forget_teacher(self._knowledge, bot_id, customer_id)
        gone = [r.message_id for r in rows if r.is_withdrawn or not await self._teach_again(r)]
        async with self._database.transaction() as connection:
            are_gone = desk_lessons.c.message_id.in_(gone)
            await connection.execute(delete(desk_lessons).where(are_gone))

    async def _teach_again(self, lesson: Any) -> bool:
        if words := await self._words(lesson.bot_id, lesson.customer_id, lesson.message_id):
            example = Example(words, [lesson.entry_id])
            with suppress(Refused):  # The entry or the bot has been removed.
                await teach(self._knowledge, lesson.bot_id, [example], lesson.customer_id)
                return True
        return False

    async def _words(self, bot_id: str, customer_id: str, message_id: int) -> str:
        """Of that message alone, so that recalling another leaves no copy here."""
        body = await self._database.value(
            select(messages.c.body).filter_by(
                id=message_id,
                author=customer_id,
                conversation=conversation_key(customer_id, Conversation(bot_id)),
            )
        )
        if body is None or (content := content_of(body)).type != TEXT:
            return ""
        text = content.text if says_something(content.text) else ""
        return without_opener(text)[:MAX_QUERY_LENGTH].strip()
