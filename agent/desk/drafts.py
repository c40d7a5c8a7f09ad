"""A reply that the bot suggests to staff. Nothing here can send it."""

from msgspec import Struct
from sqlalchemy import update

from agent.answers import Answer, Asker
from agent.desk.questions import likeliest_first, memory_before, questions_before
from agent.models import Usage
from agent.service import Agent
from messaging.clock import now_ms
from messaging.limits import RateLimit
from messaging.turns import Round
from protocol.model import Citation
from storage.bulk import Bulk
from storage.database import Database
from storage.desk_tool_tables import desk_draft_use

_DAY_MS = 86_400_000
_ANSWERING_PATHS = ("faq", "confident", "checked", "quoted", "general")


class SuggestedReply(Struct):
    """`text` is empty if there is no question yet, or the bot has no answer to it."""

    question: str = ""
    text: str = ""
    path: str = ""
    citations: list[Citation] = []


class Drafts:
    def __init__(self, database: Database, agent: Agent, *, rate_limits: bool) -> None:
        self._database = database
        self._agent = agent
        self._rate = RateLimit("drafts", per_second=0.2, burst=10, enabled=rate_limits)

    async def suggest(self, bot_id: str, customer_id: str, staff: Asker) -> SuggestedReply:
        """It draws on the staff member's token budget, not the customer's."""
        bot = self._agent.bot(bot_id)
        self._rate.spend(staff.id)
        if not (asked := await questions_before(self._database, bot_id, customer_id)):
            return SuggestedReply()
        question = likeliest_first(asked)[0]

        async def recall() -> list[Round]:
            return memory_before(question, asked)

        answer = await self._agent.answer(bot, staff, question.text, recall, lambda _text: None)
        await self._count(bot_id, answer.usage)
        return _suggestion(answer)

    async def _count(self, bot_id: str, usage: Usage) -> None:
        if not (usage.input_tokens or usage.output_tokens):
            return
        day, spent = now_ms() // _DAY_MS, desk_draft_use.c
        async with self._database.transaction() as connection:
            await Bulk(connection).merge(desk_draft_use, [(day, bot_id, 0, 0)])
            await connection.execute(
                update(desk_draft_use)
                .filter_by(day=day, bot_id=bot_id)
                .values(
                    input_tokens=spent.input_tokens + usage.input_tokens,
                    output_tokens=spent.output_tokens + usage.output_tokens,
                )
            )


def _suggestion(answer: Answer) -> SuggestedReply:
    if answer.path not in _ANSWERING_PATHS:
        return SuggestedReply(answer.question, path=answer.path)
    return SuggestedReply(answer.question, answer.answer, answer.path, answer.citations)
