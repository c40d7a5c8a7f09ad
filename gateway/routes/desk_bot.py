"""The bot at the desk: it drafts replies, and staff teach it from a conversation."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from agent.desk.drafts import SuggestedReply
from agent.desk.questions import likeliest_first, questions_before
from agent.knowledge import edits
from gateway.api import Call, Routes
from gateway.asking import asker_of
from gateway.fields import MessageId
from gateway.http_auth import Access
from gateway.routes.desk import CHAT
from protocol.model import MAX_INT64

routes = Routes("The bot at the desk")

_Line: TypeAlias = Annotated[str, Meta(min_length=1, max_length=edits.MAX_LINE_LENGTH)]


class QuestionsQuery(Struct, forbid_unknown_fields=True):
    before: MessageId | None = None


class CustomerQuestions(Struct):
    questions: list[str]


class DeskFaq(Struct, forbid_unknown_fields=True):
    question: _Line
    answer: Annotated[str, Meta(min_length=1, max_length=edits.MAX_TEXT_LENGTH)]
    similar: Annotated[list[_Line], Meta(max_length=edits.MAX_SIMILAR)] = []


class DeskLesson(Struct, forbid_unknown_fields=True):
    message: MessageId
    entry: _Line


class DeskEntry(Struct):
    entry: str


@routes.post(f"{CHAT}/draft", Access.STAFF)
async def suggest_reply(call: Call, bot: str, customer: str) -> SuggestedReply:
    """Has the bot answer the customer's latest question, for staff to edit. Nothing is sent."""
    await _require_chat(call, bot, customer)
    return await call.services.desk_tools.drafts.suggest(bot, customer, asker_of(call))


@routes.get(f"{CHAT}/questions", Access.STAFF)
async def list_customer_questions(
    call: Call, bot: str, customer: str, query: QuestionsQuery
) -> CustomerQuestions:
    """Lists what the customer asked before a message, with the likeliest subject first."""
    await _require_chat(call, bot, customer)
    before = int(query.before or MAX_INT64)
    asked = await questions_before(call.services.database, bot, customer, before)
    texts = (each.text[: edits.MAX_LINE_LENGTH] for each in likeliest_first(asked))
    return CustomerQuestions(list(dict.fromkeys(texts)))


@routes.post(f"{CHAT}/faq", Access.STAFF, status=201, audited=True)
async def add_faq_from_reply(call: Call, bot: str, customer: str, body: DeskFaq) -> DeskEntry:
    """Adds an FAQ entry to the conversation's bot. It is live when the reply is sent."""
    services = call.services
    await _require_chat(call, bot, customer)
    services.agent.bot(bot)
    item = await edits.add_entry(services.knowledge, bot, body.question, body.answer, body.similar)
    return await _taught(call, bot, item.id, [body.question, *body.similar])


@routes.post(f"{CHAT}/teach", Access.STAFF, audited=True)
async def confirm_match(call: Call, bot: str, customer: str, body: DeskLesson) -> DeskEntry:
    """Teaches the bot that an entry answers a customer's message, whose words stay hidden."""
    services = call.services
    await _require_chat(call, bot, customer)
    services.agent.bot(bot)
    staff = call.login.user_id if call.login else ""
    lessons = services.desk_tools.lessons
    words = await lessons.teach(bot, customer, int(body.message), body.entry, staff)
    return await _taught(call, bot, body.entry, [words])


async def _taught(call: Call, bot: str, entry_id: str, questions: list[str]) -> DeskEntry:
    """Makes the change live, and takes its questions off the unanswered list."""
    insights = call.services.insights
    await call.services.agent.registry.library(bot).follow_edit()
    await insights.follower.catch_up_briefly()  # Or a miss of a moment ago would be listed after.
    await insights.closing.settle(bot, questions)
    call.audit(entry_id)
    return DeskEntry(entry_id)


async def _require_chat(call: Call, bot: str, customer: str) -> None:
    """Or two people's ids in the path would name their private chat."""
    await call.services.messaging.desk.reading.row(bot, customer)
