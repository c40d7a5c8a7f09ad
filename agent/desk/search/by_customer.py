"""Finds conversations by any part of the customer's name, id, contact or signed fields.

No index finds a part of a value, so each table is read through: alone, with no join or sort.
"""

import asyncio
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from msgspec import json
from sqlalchemy import select

from messaging.desk.rows import chat_key
from messaging.widgets.visitors import Vouched
from protocol.hand_off import State
from storage.database import Database
from storage.desk_tables import desk_chats, hand_offs
from storage.matching import holds_text
from storage.tables import users
from storage.widget_tables import widget_visitors

_MAX_CUSTOMERS = 20
_MANY = 1000
_CHAT = desk_chats.c
_USER_FIELDS = users.c["display_name", "email", "mobile", "id"]
_LATEST = (
    select(_CHAT.conversation, *_USER_FIELDS)
    .join_from(desk_chats, users, users.c.id == _CHAT.customer_id)
    .prefix_with("STRAIGHT_JOIN", dialect="mysql")
    .order_by(_CHAT.last_id.desc())
    .limit(_MAX_CUSTOMERS)
)


class CustomerMatch(NamedTuple):
    bot_id: str
    customer_id: str
    active_at: int
    matched: str


async def find_customers(database: Database, query: str) -> list[CustomerMatch]:
    """The most recently active."""
    holds, visitor = partial(holds_text, database, query), widget_visitors.c
    by_user, by_contact, by_site = await asyncio.gather(
        _by_user(database, query),
        database.rows(
            select(hand_offs.c.conversation, hand_offs.c.contact)
            .where(holds(hand_offs.c.contact))
            .order_by(hand_offs.c.id.desc())
            .limit(_MAX_CUSTOMERS)
        ),
        database.rows(
            select(widget_visitors)
            .where(holds(visitor.name, visitor.vouched))
            .order_by(visitor.seen_at.desc())
            .limit(10 * _MAX_CUSTOMERS)  # Some only opened the widget, and said nothing.
        ),
    )
    matched: dict[str, str] = {}
    for key, *values in (*by_user, *by_contact, *map(_as_the_site_said, by_site)):
        for value in values:
            if value and query.lower() in value.lower():
                matched.setdefault(key, value)
    chats = await database.rows(
        select(desk_chats)
        .where(_CHAT.conversation.in_(matched))
        # So that "user-1" is not crowded out by "user-10" and the rest.
        .order_by((_CHAT.customer_id == query).desc(), _CHAT.last_id.desc())
        .limit(_MAX_CUSTOMERS)
    )
    return [
        CustomerMatch(chat.bot_id, chat.customer_id, chat.active_at, matched[chat.conversation])
        for chat in chats
    ]


async def _by_user(database: Database, query: str) -> list[Any]:
    """Conversations, each with its customer's fields. The latest matches are among them."""
    holds = holds_text(database, query, *_USER_FIELDS)
    ids = [key for (key,) in await database.rows(select(users.c.id).where(holds).limit(_MANY))]
    parts = [_CHAT.customer_id == query]
    if len(ids) < _MANY:
        parts.append(_CHAT.customer_id.in_(ids))
    else:  # So common that a walk back through the index of activity soon has enough.
        parts += [(_CHAT.state == state.value) & holds for state in State]
    return [row for part in parts for row in await database.rows(_LATEST.where(part))]


def _as_the_site_said(visitor: Any) -> Iterator[str]:
    """Its conversation, then its values."""
    yield chat_key(visitor.bot_id, visitor.user_id)
    yield visitor.name
    if visitor.vouched:
        vouched = json.decode(visitor.vouched, type=Vouched)
        yield from (vouched.name, *vouched.fields.values())
