"""Staff's word that an entry answers a customer's message.

The words go to `examples` under the customer's id, where search reads them and nobody is shown
them. `desk_lessons` says which message they came from, so that a recall can take them back.
"""

import asyncio
from typing import Any

from sqlalchemy import ColumnElement, delete, select, true

from agent.desk.questions import says_something
from agent.knowledge.examples import MAX_QUERY_LENGTH, Example, forget_match, line_digest, teach
from agent.knowledge.store import KnowledgeStore
from agent.small_talk import without_opener
from messaging.clock import now_ms
from messaging.desk.rows import chat_key
from messaging.records import content_of
from protocol.errors import Refused, Status
from protocol.model import TEXT
from storage.bulk import Bulk
from storage.desk_tool_tables import desk_lessons
from storage.tables import messages

_AT_ONCE = 100


class Lessons:
    def __init__(self, knowledge: KnowledgeStore) -> None:
        self._knowledge = knowledge
        self._database = knowledge.database
        self._turn = asyncio.Lock()

    async def teach(
        self, bot_id: str, customer_id: str, message_id: int, entry_id: str, staff_id: str
    ) -> str:
        """Returns the words. Teaching a message again replaces its first lesson."""
        async with self._turn:
            if not (words := await self._words(bot_id, customer_id, message_id)):
                raise Refused(Status.INVALID_PARAMETER, "That is not a question of this customer.")
            its_lesson = select(desk_lessons).filter_by(message_id=message_id)
            earlier = await self._database.rows(its_lesson)
            await teach(self._knowledge, bot_id, [Example(words, [entry_id])], customer_id)
            if earlier and earlier[0].entry_id != entry_id:
                await self._forget(earlier[0])
            whose = (message_id, bot_id, customer_id, staff_id)
            row = (*whose, entry_id, line_digest(words), now_ms(), False)
            async with self._database.transaction() as connection:
                # Another node may have taught it meanwhile. Its lesson must not be orphaned.
                await Bulk(connection).lock_rows(messages, [message_id])
                rival = (await connection.execute(its_lesson)).first()
                await Bulk(connection).insert(desk_lessons, [row], replace=True)
            if rival and rival not in earlier and rival.entry_id != entry_id:
                await self._forget(rival)
            # A recall that came meanwhile found no row to mark.
            if await self._words(bot_id, customer_id, message_id) != words:
                await self._unlearn(desk_lessons.c.message_id == message_id)
        return words

    async def unlearn_withdrawn(self) -> None:
        async with self._turn:
            await self._unlearn(desk_lessons.c.is_withdrawn == true())

    async def _unlearn(self, among: ColumnElement[bool]) -> None:
        for lesson in await self._database.rows(select(desk_lessons).where(among).limit(_AT_ONCE)):
            await self._forget(lesson)
            own = delete(desk_lessons).filter_by(message_id=lesson.message_id)
            async with self._database.transaction() as connection:
                await connection.execute(own)

    async def _forget(self, lesson: Any) -> None:
        await forget_match(
            self._knowledge, lesson.bot_id, lesson.customer_id, lesson.entry_id, lesson.wording
        )

    async def _words(self, bot_id: str, customer_id: str, message_id: int) -> str:
        """Of that message alone, so that recalling another leaves no copy here."""
        body = await self._database.value(
            select(messages.c.body).filter_by(
                id=message_id,
                author=customer_id,
                conversation=chat_key(bot_id, customer_id),
            )
        )
        if body is None or (content := content_of(body)).type != TEXT:
            return ""
        text = content.text if says_something(content.text) else ""
        return without_opener(text)[:MAX_QUERY_LENGTH].strip()
