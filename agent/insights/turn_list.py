"""Turns, newest first, a page at a time."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import ColumnElement, select

from agent.insights.exchanges import read_exchanges, read_turns
from messaging.clock import time_of
from storage.database import Database
from storage.report_tables import report_turns
from storage.tables import users

_NAMES = select(users.c.id, users.c.display_name)


class TurnRow(Struct, rename="camel"):
    id: str
    asked_at: int
    bot: str
    customer: str | None
    """Null in a group. Then the name, the question and the answer are null too."""
    customer_name: str | None
    question: str | None
    answer: str | None
    state: str
    path: str
    thumb: str
    first_text_ms: int | None
    total_ms: int | None
    calls: int
    input_tokens: int
    output_tokens: int


async def read_page(
    database: Database, conditions: Sequence[ColumnElement[Any]], limit: int
) -> tuple[list[TurnRow], int | None]:
    """And the id that older ones lie below, if there are any."""
    own = report_turns.c
    query = select(own.id, own.path, own.thumb).where(*conditions).order_by(own.id.desc())
    found = await database.rows(query.limit(limit + 1))
    turns = await read_turns(database, [row.id for row in found[:limit]])
    said = await read_exchanges(database, list(turns.values()))
    named = users.c.id.in_({turn.customer for turn in turns.values()})
    names = {u.id: u.display_name for u in await database.rows(_NAMES.where(named))}
    rows = []
    for key, path, thumb in found[:limit]:
        if turn := turns.get(key):
            question, answer = said[key]
            row = TurnRow(
                str(key),
                time_of(key),
                turn.bot_id,
                turn.customer or None,
                names.get(turn.customer),
                question,
                answer.text if answer else None,
                turn.state,
                path,
                thumb,
                turn.trace.first_text_ms,
                turn.trace.total_ms if path else None,
                turn.trace.calls,
                turn.input_tokens,
                turn.output_tokens,
            )
            rows.append(row)
    return rows, found[limit - 1].id if len(found) > limit else None
