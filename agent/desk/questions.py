"""What a customer really asked, among greetings, picks and requests for a person."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select

from agent import small_talk
from agent.answers import MEMORY_ROUNDS
from agent.chat_text import is_fragment, is_question, is_yes, number_picked
from agent.knowledge.terms import wording
from messaging.desk.rows import chat_key
from messaging.desk.wording import asks_for_person
from messaging.records import EVERYONE, content_of
from messaging.rounds import as_one_question
from messaging.turns import Round
from protocol.model import MAX_INT64, TEXT, Content
from storage.database import Database
from storage.tables import messages

_MESSAGES_READ = 60
_MAX_QUESTIONS = 8
_MAX_FRAGMENTS = 3
_DETAIL = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,255}|\d[\d -]{3,}", re.ASCII)
_FEW_WORDS_BYTES = 30


class Asked(NamedTuple):
    message_id: int
    text: str
    """With the fragments that led up to it, and no greeting."""
    answer: str = ""
    """What the bot or staff said next."""


async def questions_before(
    database: Database, bot_id: str, customer_id: str, before: int = MAX_INT64
) -> list[Asked]:
    """Newest first. Private notes and recalled messages are never read."""
    rows = await database.rows(
        select(messages.c.id, messages.c.author, messages.c.body)
        .filter_by(conversation=chat_key(bot_id, customer_id))
        .where(messages.c.audience == EVERYONE, messages.c.id < before)
        .order_by(messages.c.id.desc())
        .limit(_MESSAGES_READ)
    )
    asked: list[Asked] = []
    lead_up: list[str] = []
    for row in reversed(rows):
        if (content := content_of(row.body)).type != TEXT:
            continue
        if row.author != customer_id:
            if asked and not asked[-1].answer:
                asked[-1] = asked[-1]._replace(answer=content.text)
            lead_up = []
        elif says_something(content.text):
            text = small_talk.without_opener(content.text).strip()
            if lead_up:
                asked.pop()
            whole = as_one_question(Content(TEXT, each) for each in (*lead_up, text))
            asked.append(Asked(row.id, whole))
            goes_on = is_fragment(text) and len(lead_up) < _MAX_FRAGMENTS
            lead_up = [*lead_up, text] if goes_on else []
    return asked[::-1][:_MAX_QUESTIONS]


def says_something(text: str) -> bool:
    is_chatter = small_talk.reply_to(text) or is_yes(text) or number_picked(text)
    return bool(wording(text)) and not (is_chatter or asks_for_person(text))


def likeliest_first(asked: Sequence[Asked]) -> list[Asked]:
    """An order number given on request is a later message, but not what the customer came with."""
    return sorted(asked, key=lambda each: is_fragment(each.text) or _is_detail(each.text))


def memory_before(question: Asked, asked: Sequence[Asked]) -> list[Round]:
    earlier = [each for each in asked if each.message_id < question.message_id and each.answer]
    return [Round(each.text, each.answer) for each in reversed(earlier[:MEMORY_ROUNDS])]


def _is_detail(text: str) -> bool:
    """Such as a phone number, an order number or an e-mail address, with a few words around it."""
    rest, count = _DETAIL.subn("", text)
    return bool(count) and not is_question(text) and len(rest.encode()) <= _FEW_WORDS_BYTES
