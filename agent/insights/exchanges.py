"""Turns as they are stored: who asked which bot, and what was said."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, select

from agent.trace import Trace, read_trace
from messaging.records import content_of
from messaging.rounds import as_one_question
from protocol.model import RECALLED, Content
from storage.database import Database
from storage.paging import rows_among
from storage.tables import messages, turns

TURNS = select(turns, messages.c.sender, messages.c.conversation.label("chat")).join_from(
    turns, messages, messages.c.id == turns.c.id
)


class StoredTurn(NamedTuple):
    id: int
    bot_id: str
    customer: str
    """Empty in a group, whose members and words the console never shows."""
    state: str
    answer_id: int | None
    input_tokens: int
    output_tokens: int
    trace: Trace

    @classmethod
    def of(cls, row: Row[*tuple[Any, ...]]) -> "StoredTurn":
        """From a row of TURNS."""
        turn_id, key, state, _, answer_id, tokens_in, tokens_out, trace, *_, asker, chat = row
        one, _, other = key.partition(" ")
        customer = asker if key == chat else ""
        spent = (tokens_in or 0, tokens_out or 0, read_trace(trace))
        return cls(turn_id, one if other == customer else other, customer, state, answer_id, *spent)


class Exchange(NamedTuple):
    question: str | None
    """With its fragments. None if it was recalled or erased."""
    answer: Content | None


async def read_turns(database: Database, ids: Sequence[int]) -> dict[int, StoredTurn]:
    rows = await rows_among(database, TURNS, turns.c.id, ids)
    return {row[0]: StoredTurn.of(row) for row in rows}


async def read_exchanges(database: Database, asked: Sequence[StoredTurn]) -> dict[int, Exchange]:
    """Read from the messages each time, so that a recall or an erasure leaves no copy."""
    private = [turn for turn in asked if turn.customer]
    answer_ids = [turn.answer_id for turn in private if turn.answer_id]
    said = await _contents(database, [turn.id for turn in private] + answer_ids)
    fragments = {key: each.notes.fragments for key, each in said.items() if each.notes}
    said |= await _contents(database, [key for own in fragments.values() for key in own])
    exchanges = dict.fromkeys((turn.id for turn in asked), Exchange(None, None))
    for turn in private:
        earlier = fragments.get(turn.answer_id or 0, ())
        own = (turn.id,) if turn.id in earlier else (*earlier, turn.id)
        parts = [said[key] for key in own if key in said]
        question = as_one_question(parts) if turn.id in said else None
        exchanges[turn.id] = Exchange(question, said.get(turn.answer_id or 0))
    return exchanges


async def _contents(database: Database, ids: Sequence[int]) -> dict[int, Content]:
    rows = await rows_among(database, select(messages.c.id, messages.c.body), messages.c.id, ids)
    contents = ((key, content_of(body)) for key, body in rows)
    return {key: content for key, content in contents if content.type != RECALLED}
