"""A reply that the bot suggests to staff. Nothing here can send it."""

from msgspec import Struct

from agent.answers import ANSWERING, Answer, Asker
from agent.desk.questions import likeliest_first, memory_before, questions_before
from agent.service import Agent
from messaging.shared_limits import SharedLimits
from messaging.turns import Round
from protocol.model import Citation
from storage.database import Database


class SuggestedReply(Struct):
    """`text` is empty if there is no question yet, or the bot has no answer to it."""

    question: str = ""
    text: str = ""
    path: str = ""
    citations: list[Citation] = []


class Drafts:
    def __init__(self, database: Database, agent: Agent, limits: SharedLimits) -> None:
        self._database = database
        self._agent = agent
        self._rate = limits.make("drafts", per_second=0.2, burst=10)

    async def suggest(self, bot_id: str, customer_id: str, staff: Asker) -> SuggestedReply:
        """It draws on the staff member's token budget, not the customer's."""
        bot = self._agent.bot(bot_id)
        await self._rate.claim(staff.id)
        if not (asked := await questions_before(self._database, bot_id, customer_id)):
            return SuggestedReply()
        question = likeliest_first(asked)[0]

        async def recall() -> list[Round]:
            return memory_before(question, asked)

        answer = await self._agent.answer(bot, staff, question.text, recall, lambda _text: None)
        return _suggestion(answer)


def _suggestion(answer: Answer) -> SuggestedReply:
    if answer.path not in ANSWERING:
        return SuggestedReply(answer.question, path=answer.path)
    return SuggestedReply(answer.question, answer.answer, answer.path, answer.citations)
