"""What the database holds once a run is over."""

from array import array
from collections import defaultdict
from sys import intern
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Engine, select

from bench.faults.history import BOT, digest, last_mark_in
from messaging.records import content_of
from protocol.model import GROUP_CREATED
from storage.tables import inbox_entries, messages, turns


class Row(Struct, gc=False):
    chat: str
    digest: int
    number: int = -1
    """Of the send that its text names."""
    is_notice: bool = False
    """That a group was created."""


class Answer(NamedTuple):
    turn: int
    text: str


class Turn(NamedTuple):
    state: str
    lease: int
    answer_id: int | None


class Stored(Struct):
    messages: dict[int, Row]
    """By rising id."""
    answers: dict[int, Answer]
    inboxes: dict[str, "array[int]"]
    """Message ids, in the order of their sequences, which is that of their commits."""
    turns: dict[int, Turn]


def read(engine: Engine) -> Stored:
    stored = Stored({}, {}, defaultdict(lambda: array("q")), {})
    message, entry = messages.c, inbox_entries.c
    said = select(message.id, message.conversation, message.sender, message.turn_id, message.body)
    entered = select(entry.user_id, entry.message_id).order_by(entry.user_id, entry.sequence)
    with engine.connect().execution_options(yield_per=10_000) as connection:
        for message_id, chat, sender, turn, body in connection.execute(said.order_by(message.id)):
            content = content_of(body)
            stored.messages[message_id] = row = Row(
                intern(chat), digest(sender, chat, content.text)
            )
            if sender == BOT:
                stored.answers[message_id] = Answer(turn or 0, content.text)
            else:
                row.number = last_mark_in(content.text)
                row.is_notice = content.type == GROUP_CREATED
        for user_id, message_id in connection.execute(entered):
            stored.inboxes[user_id].append(message_id)
        outcomes = select(turns.c.id, turns.c.state, turns.c.lease, turns.c.answer_id)
        stored.turns = {row.id: Turn(*row[1:]) for row in connection.execute(outcomes)}
    return stored
