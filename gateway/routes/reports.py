"""The daily figures over HTTP, and the reports as CSV."""

from datetime import date, datetime, timedelta
from typing import Annotated, Literal

from aiohttp import web
from msgspec import Meta, Struct

from agent.insights.days import Figures, Span, all_tokens, read_days
from agent.insights.sheets import SHEETS
from gateway.api import Call, Routes
from gateway.fields import Id, TimeZone, zone_named
from gateway.http_auth import Access
from gateway.http_streams import CSV, send_csv
from protocol.errors import Refused, Status

routes = Routes("Reports")

_MAX_DAYS = 366
_USUAL_DAYS = 30
_EARLIEST, _LATEST = date(2018, 1, 1), date(2100, 1, 1)


class ReportRange(Struct, rename="camel", forbid_unknown_fields=True):
    first: Annotated[date, Meta(description="By default, 30 days are given.")] | None = None
    last: Annotated[date, Meta(description="By default, today.")] | None = None
    time_zone: TimeZone = "UTC"
    bot: Annotated[Id, Meta(description="By default, all bots.")] = ""


class ReportDay(Struct):
    day: date
    figures: Figures


class Overview(Struct, rename="camel"):
    total: Figures
    previous: Figures
    """Of as many days before the first."""
    days: list[ReportDay]
    all_tokens: int
    """Of all bots, with the HTTP API and the desk's drafts, on these dates in UTC."""
    is_counting: bool
    """Stored chats are still being counted, so the figures will rise."""


async def _span(call: Call, query: ReportRange) -> Span:
    zone = await zone_named(query.time_zone)
    if not all(_EARLIEST <= day < _LATEST for day in (query.first, query.last) if day):
        raise Refused(Status.INVALID_PARAMETER, f"Give days from {_EARLIEST} to {_LATEST}.")
    last = query.last or datetime.now(zone).date()
    first = query.first or last - timedelta(_USUAL_DAYS - 1)
    if not 0 <= (last - first).days < _MAX_DAYS:
        raise Refused(Status.INVALID_PARAMETER, f"Give a range of 1 to {_MAX_DAYS} days.")
    if query.bot:
        call.services.agent.bot(query.bot)
    await call.services.insights.follower.catch_up_briefly()
    return Span(first, last, zone, query.bot)


@routes.get("/api/reports/overview", Access.ADMIN)
async def show_overview(call: Call, query: ReportRange) -> Overview:
    """Gives the figures of each day in a range, and of the whole."""
    database, span = call.services.database, await _span(call, query)
    is_counting = call.services.insights.follower.is_behind
    days, total = await read_days(database, span)
    _, previous = await read_days(database, span.before)
    listed = [ReportDay(*each) for each in days.items()]
    return Overview(total, previous, listed, await all_tokens(database, span), is_counting)


@routes.get("/api/reports/export/{report}", Access.ADMIN, produces=CSV)
async def export_report(
    call: Call, report: Literal["days", "conversations", "ratings", "turns"], query: ReportRange
) -> web.StreamResponse:
    """Downloads a report on a range of days."""
    span, sheet = await _span(call, query), SHEETS[report]
    rows = sheet.pages(call.services.database, span)
    name = f"{report}-{span.first}-{span.last}.csv"
    return await send_csv(call.request, name, sheet.heading.split(), rows)
