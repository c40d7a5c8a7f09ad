"""Finding a customer, and counting what is held of them."""

from functools import partial
from typing import Literal

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select

from agent.privacy.account import CUSTOMERS
from agent.privacy.chats import chats_of
from agent.privacy.holdings import has_id, rounds_of, voters_of
from messaging.users import has_role, with_account
from protocol.model import MAX_INT64
from storage.database import Database
from storage.desk_tables import desk_chats, hand_offs
from storage.knowledge_tables import examples
from storage.matching import holds_text
from storage.media_tables import uploads
from storage.report_tables import miss_lessons
from storage.tables import api_rounds, group_members, messages, users
from storage.vote_tables import votes
from storage.widget_tables import widget_visitors

MAX_FOUND = 30


class Customer(Struct, rename="camel"):
    id: str
    kind: Literal["guest", "member", "userid"]
    """A `userid` was only ever named in a program's calls, and has no account."""
    name: str
    contacts: list[str]
    """From their account, and what they left with messages."""
    active_at: int | None


class Holdings(Struct, rename="camel"):
    conversations: int
    messages: int
    groups: int
    uploads: int
    hand_offs: int
    votes: int
    http_rounds: int
    lessons: int


async def search_customers(database: Database, text: str) -> list[Customer]:
    """An exact id first. The rest is read with no index, once for each search by an admin."""
    holds, visitor = partial(holds_text, database, text), widget_visitors.c
    searches = (
        select(users.c.id).where(with_account(text)),
        select(users.c.id).where(holds(*users.c["id", "display_name", "email", "mobile"])),
        select(hand_offs.c.customer_id).where(holds(hand_offs.c.contact)),
        select(visitor.user_id).where(holds(visitor.name, visitor.vouched)),
    )
    ids = [row[0] for query in searches for row in await database.rows(query.limit(MAX_FOUND))]
    others = await _accounts(database, [each for each in ids if each != text])
    exact = await find_customer(database, text)
    return [*filter(None, [exact]), *others][:MAX_FOUND]


async def find_customer(database: Database, customer_id: str) -> Customer | None:
    for (role,) in await database.rows(select(users.c.role).where(has_id(users.c.id, customer_id))):
        return next(
            iter(await _accounts(database, [customer_id] if role in CUSTOMERS else [])), None
        )
    rounds = select(func.max(api_rounds.c.asked_at)).where(await rounds_of(database, customer_id))
    voted = votes.c.voter.in_(await voters_of(database, customer_id))
    times = [
        await database.value(rounds),
        await database.value(select(func.max(votes.c.cast_at)).where(voted)),
    ]
    last = max((each for each in times if each is not None), default=None)
    return None if last is None else Customer(customer_id, "userid", "", [], last)


async def holdings_of(database: Database, customer_id: str) -> Holdings:
    async def count(*conditions: ColumnElement[bool]) -> int:
        return int(await database.value(select(func.count()).where(*conditions)))

    seat = group_members.c
    return Holdings(
        len(await chats_of(database, customer_id)),
        await count(has_id(messages.c.author, customer_id)),
        await count(has_id(seat.user_id, customer_id), seat.last_id == MAX_INT64),
        await count(has_id(uploads.c.owner, customer_id)),
        await count(has_id(hand_offs.c.customer_id, customer_id)),
        await count(votes.c.voter.in_(await voters_of(database, customer_id))),
        await count(await rounds_of(database, customer_id)),
        await count(has_id(examples.c.teacher, customer_id))
        + await count(has_id(miss_lessons.c.customer, customer_id)),
    )


async def _accounts(database: Database, ids: list[str]) -> list[Customer]:
    """The most recently active first."""
    is_listed = users.c.id.in_(ids) & has_role(*CUSTOMERS)
    found = {
        row.id: Customer(row.id, row.role, row.display_name, [row.email, row.mobile], None)
        for row in await database.rows(select(users).where(is_listed))
    }
    left = select(*hand_offs.c["customer_id", "contact"]).where(hand_offs.c.customer_id.in_(found))
    for row in await database.rows(left.where(hand_offs.c.contact != "").distinct()):
        found[row.customer_id].contacts.append(row.contact)
    chats = select(*desk_chats.c["customer_id", "active_at"]).order_by(desk_chats.c.active_at)
    for row in await database.rows(chats.where(desk_chats.c.customer_id.in_(found))):
        found[row.customer_id].active_at = row.active_at
    named = select(widget_visitors).where(widget_visitors.c.user_id.in_(found))
    for row in await database.rows(named.order_by(widget_visitors.c.seen_at)):
        if row.name and found[row.user_id].kind == "guest":
            found[row.user_id].name = row.name
    for customer in found.values():
        customer.contacts = list(dict.fromkeys(filter(None, customer.contacts)))
    return sorted(found.values(), key=lambda customer: -(customer.active_at or 0))
