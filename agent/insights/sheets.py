"""The reports as rows for a spreadsheet, a page at a time. Times are in the span's zone."""

from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, get_args

from msgspec.structs import astuple
from sqlalchemy import Column, Row, Select, select

from agent.insights.days import Span, read_days
from agent.insights.tally import Conversation, MissReason
from agent.insights.turn_list import read_page
from agent.insights.unanswered import Listed, Unanswered
from messaging.clock import first_id_at
from storage.database import Database
from storage.desk_tables import hand_offs
from storage.paging import pages
from storage.report_tables import report_conversations, report_turns
from storage.tables import users

_PAGE = 250
_MAX_CELL = 16_000  # Excel's 32,767 units, if each character takes two.

Pages: TypeAlias = AsyncIterator[Sequence[Sequence[object]]]


class Sheet(NamedTuple):
    heading: str
    """The columns' names, between spaces."""
    pages: Callable[[Database, Span], Pages]


async def _days(database: Database, span: Span) -> Pages:
    days, _ = await read_days(database, span)
    rows = [(day, *astuple(figures)) for day, figures in days.items()]
    yield [
        [n for cell in row for n in (cell if isinstance(cell, list) else [cell])] for row in rows
    ]


async def _conversations(database: Database, span: Span) -> Pages:
    own = report_conversations.c
    named = select(report_conversations, users.c.display_name)
    named = named.outerjoin(users, users.c.id == own.customer)
    async for rows in _by_time(database, named, own.started_at, span):
        yield [
            (
                *map(span.clock, (each.started_at, each.last_at)),
                *(each.bot_id, each.customer, name, each.questions, each.outcome),
            )
            for each, name in ((Conversation(*row[:-1]), row[-1]) for row in rows)
            if each.outcome
        ]


async def _ratings(database: Database, span: Span) -> Pages:
    own = hand_offs.c
    named = (
        select(own.rated_at, own.bot_id, own.customer_id, users.c.display_name)
        .add_columns(own.staff_id, own.rating, own.comment)
        .outerjoin(users, users.c.id == own.customer_id)
    )
    async for rows in _by_time(database, named, own.rated_at, span):
        yield [(span.clock(at), *rest) for at, *rest in rows]


async def _turns(database: Database, span: Span) -> Pages:
    own, (low, high) = report_turns.c, map(first_id_at, span.bounds)
    among = [own.id >= low, *([own.bot_id == span.bot_id] if span.bot_id else [])]
    before: int | None = high
    while before:
        turns, before = await read_page(database, [*among, own.id < before], _PAGE)
        yield [
            (key, span.clock(at), *(c[:_MAX_CELL] if isinstance(c, str) else c for c in rest))
            for key, at, *rest in map(astuple, turns)
        ]


async def _by_time(
    database: Database, query: Select[*tuple[Any, ...]], time: Column[Any], span: Span
) -> AsyncIterator[Sequence[Row[*tuple[Any, ...]]]]:
    """Newest first. A page ends with a whole millisecond, so that the time alone says where."""
    low, high = span.bounds
    if span.bot_id:
        query = query.where(time.table.c.bot_id == span.bot_id)
    while high > low:
        times = select(time).where(time >= low, time < high).order_by(time.desc())
        start = await database.value(times.offset(_PAGE).limit(1)) or low
        yield await database.rows(query.where(time >= start, time < high).order_by(time.desc()))
        high = start


SHEETS = {
    "days": Sheet(
        "day conversations resolved handed_off unresolved questions hand_offs rated_1 rated_2"
        " rated_3 rated_4 rated_5 thumbs_up thumbs_down first_token_median_ms first_token_p95_ms"
        " input_tokens output_tokens",
        _days,
    ),
    "conversations": Sheet(
        "started last_active bot customer name questions outcome", _conversations
    ),
    "ratings": Sheet("rated bot customer name staff rating comment", _ratings),
    "turns": Sheet(
        "id asked bot customer name question answer outcome path thumb first_token_ms total_ms"
        " model_calls input_tokens output_tokens",
        _turns,
    ),
}
UNANSWERED_COLUMNS = ("question", "count", "last_asked", *get_args(MissReason), "other_wordings")


async def unanswered_pages(
    unanswered: Unanswered, listed: Listed, clock: Callable[[int], str]
) -> Pages:
    for page in pages(listed.groups, _PAGE):
        yield [
            (
                *(group.examples[0].text, group.count, clock(group.last_asked_at)),
                *(group.reasons.get(reason, 0) for reason in get_args(MissReason)),
                "\n".join(each.text for each in group.examples[1:]),
            )
            for group in await unanswered.views(page)
        ]
