"""Search of support conversations over HTTP."""

from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct

from agent.desk.search.by_customer import find_customers
from agent.desk.search.by_text import TextSearch
from agent.desk.search.matching import SnippetPart
from gateway.api import Call, Routes
from gateway.fields import MessageId
from gateway.http_auth import Access
from messaging.desk.views import DeskPerson
from messaging.records import EVERYONE
from protocol.model import MAX_INT64

routes = Routes("Search of conversations")

_Kind: TypeAlias = Literal["customer", "bot", "staff", "note"]


class CustomerSearch(Struct, forbid_unknown_fields=True):
    q: Annotated[str, Meta(min_length=1, max_length=200)]


class MessageSearch(CustomerSearch):
    before: MessageId | None = None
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
    await search.run(int(query.before or MAX_INT64) - 1)
    people = await services.messaging.desk.reading.people(
        row.customer_id for row, _ in search.matches
    )
    found = [
        FoundMessage(
            str(row.id),
            row.bot_id,
            people.person(row.customer_id),
            _kind(row),
            row.sent_at,
            snippet,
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
    people = await call.services.messaging.desk.reading.people(each.customer_id for each in found)
    return FoundCustomers(
        [FoundCustomer(bot, people.person(id), at, text) for bot, id, at, text in found]
    )


def _kind(row: Any) -> _Kind:
    if row.audience != EVERYONE:
        return "note"
    if row.author == row.customer_id:
        return "customer"
    return "bot" if row.author == row.bot_id else "staff"
