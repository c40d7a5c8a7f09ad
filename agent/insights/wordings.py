"""A missed question as the unanswered list words it."""

from agent import small_talk
from agent.chat_text import number_picked
from agent.knowledge.examples import line_digest
from agent.knowledge.query import clipped
from agent.knowledge.terms import wording
from messaging.desk.wording import asks_for_person


def as_listed(question: str) -> str:
    """On one line, and without its greeting, so that an entry can take it as it is."""
    return " ".join(clipped(small_talk.without_opener(question)).replace("\0", " ").split())


def miss_digest(question: str | None) -> int:
    """Shared by repeats. 0 if there is nothing to answer."""
    if not question or small_talk.reply_to(question):
        return 0
    if number_picked(question) or asks_for_person(question) or not wording(as_listed(question)):
        return 0
    return line_digest(as_listed(question))
