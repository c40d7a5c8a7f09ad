"""Search of support conversations over HTTP."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct
from sqlalchemy import select

from agent.desk.search.by_customer import find_customers
from agent.desk.search.by_text import TextSearch
from agent.desk.search.matching import SnippetPart
from gateway.api import Call, Routes
from gateway.desk_bot_routes import MessageId, id_of
from gateway.http_auth import Access
from messaging.desk.views import DeskPerson
from messaging.records import EVERYONE
from protocol.model import MAX_INT64
from storage.tables import users

routes = Routes("Search of conversations")

_Kind: TypeAlias = Literal["customer", "bot", "staff", "note"]


class CustomerSearch(Struct, forbid_unknown_fields=True):
    q: Annotated[str, Meta(min_length=1, max_length=200)]


class MessageSearch(CustomerSearch):
    before: MessageId = str(MAX_INT64)
    limit: Annotated[int, Meta(ge=1, le=100)] = 30


class FoundMessage(Struct, rename="camel"):
    id: str
    bot: str
    customer: DeskPerson
    kind: _Kind
    sent_at: int
    snippet: list[SnippetPart]


class FoundMessages(Struct, rename="camel"):
    messages: list[FoundMessage]
    next: Annotated[str | None, Meta(description="The `before` of the next page.")]
    is_partial: Annotated[bool, Meta(description="Some are still being indexed: ask again soon.")]


class FoundCustomer(Struct, rename="camel"):
    bot: str
    customer: DeskPerson
    active_at: int
    matched: str


class FoundCustomers(Struct):
    customers: list[FoundCustomer]


@routes.get("/api/desk/search/messages", Access.STAFF)
async def search_messages(call: Call, query: MessageSearch) -> FoundMessages:
    """Finds messages and notes that hold every word, in support conversations, newest first."""
    services = call.services
    search = TextSearch(services.database, services.desk_tools.index, query.q, query.limit)
    await search.run(id_of(query.before) - 1)
    people = await _people(call, (row.customer_id for row, _ in search.matches))
    found = [
        FoundMessage(
            str(row.id), row.bot_id, people[row.customer_id], _kind(row), row.sent_at, snippet
        )
        for row, snippet in search.matches
    ]
    resume = None if search.resume_before is None else str(search.resume_before)
    return FoundMessages(found, resume, search.is_partial)


@routes.get("/api/desk/search/customers", Access.STAFF)
async def search_customers(call: Call, query: CustomerSearch) -> FoundCustomers:
    """Finds conversations by part of the customer's name, id, contact or signed fields."""
    wanted = " ".join(query.q.replace("\0", " ").split())
    found = await find_customers(call.services.database, wanted) if wanted else []
    people = await _people(call, (each.customer_id for each in found))
    return FoundCustomers(
        [FoundCustomer(bot, people[id], active_at, text) for bot, id, active_at, text in found]
    )


def _kind(row: Any) -> _Kind:
    if row.audience != EVERYONE:
        return "note"
    if row.author == row.customer_id:
        return "customer"
    return "bot" if row.author == row.bot_id else "staff"


async def _people(call: Call, user_ids: Iterable[str]) -> dict[str, DeskPerson]:
    names = {each: each for each in user_ids}
    query = select(users.c.id, users.c.display_name).where(users.c.id.in_(names))
    names |= {row.id: row.display_name for row in await call.services.database.rows(query)}
    return {id: DeskPerson(id, name) for id, name in names.items()}
