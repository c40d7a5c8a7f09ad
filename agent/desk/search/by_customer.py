"""Finds conversations by any part of the customer's name, id, contact or signed fields.

These change, and there is one row for each customer or hand-off, so SQL reads them with no index.
"""

import asyncio
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import json
from sqlalchemy import Column, ColumnElement, func, or_, select

from messaging.records import conversation_key
from messaging.widgets.visitors import Vouched
from protocol.model import Conversation
from storage.database import Database
from storage.desk_tables import desk_chats, hand_offs
from storage.tables import users
from storage.widget_tables import widget_visitors

_MAX_CUSTOMERS = 20
_USER_FIELDS = users.c["display_name", "email", "mobile", "id"]


class CustomerMatch(NamedTuple):
    bot_id: str
    customer_id: str
    active_at: int
    matched: str


async def find_customers(database: Database, query: str) -> list[CustomerMatch]:
    """The most recently active."""
    wanted = query.lower()

    def holds(*columns: Column[Any]) -> ColumnElement[bool]:
        return or_(*(func.lower(each).contains(wanted, autoescape=True) for each in columns))

    by_user, by_contact, by_site = await asyncio.gather(
        database.rows(
            select(desk_chats.c.conversation, *_USER_FIELDS)
            .join_from(desk_chats, users, users.c.id == desk_chats.c.customer_id)
            .where(holds(*_USER_FIELDS))
            # So that "user-1" is not crowded out by "user-10" and the rest.
            .order_by((users.c.id == query).desc(), desk_chats.c.last_id.desc())
            .limit(_MAX_CUSTOMERS)
        ),
        database.rows(
            select(hand_offs.c.conversation, hand_offs.c.contact)
            .where(holds(hand_offs.c.contact))
            .order_by(hand_offs.c.id.desc())
            .limit(_MAX_CUSTOMERS)
        ),
        database.rows(
            select(widget_visitors)
            .where(holds(widget_visitors.c.name, widget_visitors.c.vouched))
            .order_by(widget_visitors.c.seen_at.desc())
            .limit(10 * _MAX_CUSTOMERS)  # Some only opened the widget, and said nothing.
        ),
    )
    matched: dict[str, str] = {}
    for key, *values in (*by_user, *by_contact, *map(_as_the_site_said, by_site)):
        for value in values:
            if value and wanted in value.lower():
                matched.setdefault(key, value)
    chats = await database.rows(
        select(desk_chats)
        .where(desk_chats.c.conversation.in_(matched))
        .order_by((desk_chats.c.customer_id == query).desc(), desk_chats.c.last_id.desc())
        .limit(_MAX_CUSTOMERS)
    )
    return [
        CustomerMatch(chat.bot_id, chat.customer_id, chat.active_at, matched[chat.conversation])
        for chat in chats
    ]


def _as_the_site_said(visitor: Any) -> Iterator[str]:
    """Its conversation, then its values."""
    yield conversation_key(visitor.user_id, Conversation(visitor.bot_id))
    yield visitor.name
    if visitor.vouched:
        vouched = json.decode(visitor.vouched, type=Vouched)
        yield from (vouched.name, *vouched.fields.values())
