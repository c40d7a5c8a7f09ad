"""A customer's data over HTTP, and the retention period."""

from contextlib import aclosing
from typing import Annotated, TypeAlias

from aiohttp import web
from msgspec import Meta, Struct

from agent.privacy.account import alias_of
from agent.privacy.finding import Customer, Holdings, find_customer, holdings_of, search_customers
from agent.privacy.retention import PERIOD, Days, Expiring, RetentionPeriod
from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.http_streams import send_download
from protocol.errors import Refused, Status

routes = Routes("Privacy")

_ZIP = "application/zip"
_WAIT_SECONDS = 20

_Id: TypeAlias = Annotated[
    str, Meta(min_length=1, max_length=500, description="A user's id, or a `userid` of `/ask`.")
]


class CustomerQuery(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(min_length=1, max_length=500)]


class CustomerList(Struct):
    customers: list[Customer]


class CustomerData(Struct, rename="camel"):
    customer: Customer | None
    """None in the last moments of an erasure."""
    holdings: Holdings
    is_erasing: bool


class ExportQuery(Struct, forbid_unknown_fields=True):
    notes: Annotated[bool, Meta(description="Whether to add staff's private notes.")] = False


class Erasure(Struct, rename="camel"):
    is_finished: bool
    """If not, it goes on in the background."""


class PreviewQuery(Struct, forbid_unknown_fields=True):
    days: Days


@routes.get("/api/customers", Access.ADMIN)
async def find_customers(call: Call, query: CustomerQuery) -> CustomerList:
    """Finds up to 30 by part of a name, id, contact or signed field, or by a whole `userid`."""
    return CustomerList(await search_customers(call.services.database, query.text))


@routes.get("/api/customers/{id}", Access.ADMIN)
async def show_customer(call: Call, id: _Id) -> CustomerData:
    """Counts what is held of a customer."""
    database = call.services.database
    customer = await find_customer(database, id)
    is_erasing = await call.services.privacy.eraser.is_erasing(id)
    if not (customer or is_erasing):
        raise _unknown()
    return CustomerData(customer, await holdings_of(database, id), is_erasing)


@routes.get("/api/customers/{id}/export", Access.ADMIN, produces=_ZIP)
async def export_customer(call: Call, id: _Id, query: ExportQuery) -> web.StreamResponse:
    """Downloads a customer's data as a ZIP file."""
    if await find_customer(call.services.database, id) is None:
        raise _unknown()
    export = call.services.privacy.export(id, with_notes=query.notes)
    async with aclosing(export.pieces()) as pieces:
        return await send_download(call.request, "customer-data.zip", _ZIP, pieces)


@routes.delete("/api/customers/{id}", Access.ADMIN, errors=(409,))
async def erase_customer(call: Call, id: _Id) -> Erasure:
    """Erases a customer, and what was learned from them. Safe to repeat, and for an unknown id."""
    eraser = call.services.privacy.eraser
    call.audit(target=alias_of(id))
    await eraser.begin(id)
    return Erasure(await eraser.wait_for(id, _WAIT_SECONDS))


@routes.get("/api/retention", Access.ADMIN)
async def show_retention(call: Call) -> RetentionPeriod:
    """Gives the retention period."""
    return await PERIOD.read(call.services.database)


@routes.get("/api/retention/preview", Access.ADMIN)
async def preview_retention(call: Call, query: PreviewQuery) -> Expiring:
    """Counts what a retention period would delete now."""
    return await call.services.privacy.retention.preview(query.days)


@routes.put("/api/retention", Access.ADMIN)
async def set_retention(call: Call, body: RetentionPeriod) -> RetentionPeriod:
    """Sets the retention period. Deleting starts at once, and is repeated every hour."""
    await call.services.privacy.retention.choose(body)
    call.audit(detail=f"days: {body.days or 'off'}")
    return body


def _unknown() -> Refused:
    return Refused(Status.NOT_FOUND, "Nothing is held of such a customer.")
