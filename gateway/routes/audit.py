"""The audit log over HTTP."""

from datetime import UTC, datetime
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.http_streams import CSV, send_csv
from messaging.audit import KEPT_ENTRIES, AuditEntry, AuditFilter

routes = Routes("Audit log")

_TEXTS = ("actor_kind", "actor", "actor_name", "address", "action", "bot", "target", "detail")


class AuditQuery(AuditFilter):
    offset: Annotated[int, Meta(ge=0, le=KEPT_ENTRIES)] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


class AuditPage(Struct):
    entries: list[AuditEntry]
    total: int


class AuditActions(Struct):
    actions: list[str]


@routes.get("/api/audit", Access.ADMIN)
async def list_audit_entries(call: Call, query: AuditQuery) -> AuditPage:
    """Lists what admins, keys and commands changed or exported, newest first."""
    log = call.services.audit
    return AuditPage(await log.page(query, query.offset, query.limit), await log.count(query))


@routes.get("/api/audit/actions", Access.ADMIN)
async def list_audit_actions(call: Call) -> AuditActions:
    """Lists the actions that the log holds, to filter by."""
    return AuditActions(await call.services.audit.actions())


@routes.get("/api/audit/export", Access.ADMIN, produces=CSV)
async def export_audit_log(call: Call, query: AuditFilter) -> web.StreamResponse:
    """Gives the entries as CSV, newest first."""
    pages = (map(_cells, page) async for page in call.services.audit.pages(query))
    return await send_csv(call.request, "audit-log.csv", ("time", *_TEXTS), pages)


def _cells(entry: AuditEntry) -> list[str]:
    time = datetime.fromtimestamp(entry.at / 1000, UTC).isoformat(timespec="seconds")
    return [time, *(getattr(entry, name) for name in _TEXTS)]
