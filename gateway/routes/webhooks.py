"""Webhooks over HTTP. A reply never holds a whole address, and a secret only when it is made."""

import secrets
from typing import Annotated, Any, Literal, TypeAlias, get_args

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace
from sqlalchemy import Row, select

from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.webhooks.attempts import Problem
from gateway.webhooks.deliveries import State, read_event
from gateway.webhooks.hooks import Format, Hook, Subject, check_url, hook_of, new_secret
from gateway.webhooks.payloads import type_of
from messaging.clock import now_ms
from messaging.fields import check_name
from protocol.errors import Refused, Status
from protocol.model import MAX_INT64
from storage.tables import NAME_LENGTH
from storage.webhook_tables import webhooks

routes = Routes("Webhooks")

_OLD_SECRET_MS = 86_400_000
_SIGNED_BY_THEIR_SECRET = ("dingtalk", "feishu")

_Id: TypeAlias = Annotated[str, Meta(pattern=r"^hook_[0-9a-f]{16}$")]
_RowId: TypeAlias = Annotated[int, Meta(ge=1, le=2**53)]
_Name: TypeAlias = Annotated[str, Meta(min_length=1, max_length=NAME_LENGTH)]
_Url: TypeAlias = Annotated[str, Meta(min_length=1, max_length=2000)]
_Secret: TypeAlias = Annotated[
    str, Meta(max_length=200, description="DingTalk's or Feishu's, if the group's bot signs.")
]
_Events: TypeAlias = Annotated[tuple[Subject, ...], Meta(min_length=1, max_length=3)]
_Language: TypeAlias = Literal["en", "zh"]


class NewWebhook(Struct, rename="camel", forbid_unknown_fields=True):
    name: _Name
    url: _Url
    format: Format = "json"
    events: _Events = get_args(Subject)
    language: _Language = "en"
    secret: _Secret = ""


class WebhookChange(Struct, rename="camel", forbid_unknown_fields=True):
    name: _Name | None = None
    url: _Url | None = None
    events: _Events | None = None
    language: _Language | None = None
    secret: _Secret | None = None
    is_on: bool | None = None


class WebhookDelivery(Struct, rename="camel"):
    id: int
    event_id: str
    type: str
    bot: str
    customer: str
    state: State
    attempts: int
    created_at: int
    tried_at: int | None
    next_at: int | None
    status: int | None
    problem: Problem
    code: int | None


class Webhook(Struct, rename="camel"):
    id: str
    name: str
    format: Format
    shown_url: str
    events: tuple[Subject, ...]
    language: _Language
    is_on: bool
    is_signed: bool
    pending: int
    failed: int
    dropped: int
    latest: WebhookDelivery | None


class WebhookList(Struct):
    webhooks: list[Webhook]


class WebhookSecret(Struct):
    id: str
    secret: str | None


class RemovedWebhook(Struct):
    removed: str


class DeliveryQuery(Struct, forbid_unknown_fields=True):
    state: State | None = None
    before: _RowId | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


class WebhookDeliveries(Struct):
    deliveries: list[WebhookDelivery]
    next: int | None


class Retried(Struct):
    retried: int


@routes.get("/api/webhooks", Access.ADMIN)
async def list_webhooks(call: Call) -> WebhookList:
    """Lists every webhook, with its backlog and its latest try."""
    deliveries = call.services.webhooks.deliveries
    rows = await call.services.database.rows(select(webhooks).order_by(webhooks.c.created_at))
    counts, listed = await deliveries.counts(), []
    for row in rows:
        hook, latest = hook_of(row), await deliveries.last_tried(row.id)
        listed.append(
            Webhook(
                hook.id,
                hook.name,
                hook.format,
                hook.shown_url,
                hook.events,
                hook.language,
                hook.is_on,
                bool(hook.secret),
                counts.get((hook.id, "pending"), 0),
                counts.get((hook.id, "failed"), 0),
                row.dropped,
                _delivery(latest) if latest else None,
            )
        )
    return WebhookList(listed)


@routes.post("/api/webhooks", Access.ADMIN, status=201, calls_out=True)
async def add_webhook(call: Call, body: NewWebhook) -> WebhookSecret:
    """Adds a webhook. For the format `json`, gives its signing secret this once."""
    service = call.services.webhooks
    given = {"url": body.url, "name": body.name, "events": body.events, "secret": body.secret}
    hook = Hook(
        f"hook_{secrets.token_hex(8)}",
        format=body.format,
        language=body.language,
        is_on=True,
        **_checked(call, body.format, given),
    )
    if not hook.is_group:
        hook = replace(hook, secret=new_secret())
    await service.store.add(hook)
    call.audit(target=hook.id, detail=f"format: {hook.format}")
    await call.services.rereading.everywhere()
    return WebhookSecret(hook.id, None if hook.is_group else hook.secret)


@routes.patch("/api/webhooks/{id}", Access.ADMIN, calls_out=True)
async def change_webhook(call: Call, id: _Id, body: WebhookChange) -> Webhook:
    """Changes the fields that are given. While it is off, no events are kept for it."""
    service = call.services.webhooks
    given = {name: value for name, value in asdict(body).items() if value is not None}
    if "secret" in given and not (await service.store.get(id)).is_group:
        raise Refused(Status.INVALID_PARAMETER, "Feida makes this webhook's secret.")
    await service.store.change(id, lambda hook: replace(hook, **_checked(call, hook.format, given)))
    await call.services.rereading.everywhere()
    for shown in (await list_webhooks(call)).webhooks:
        if shown.id == id:
            return shown
    raise Refused(Status.NOT_FOUND, "The webhook has just been removed.")


@routes.delete("/api/webhooks/{id}", Access.ADMIN)
async def remove_webhook(call: Call, id: _Id) -> RemovedWebhook:
    """Removes a webhook with its backlog and its log."""
    await call.services.webhooks.store.remove(id)
    await call.services.rereading.everywhere()
    return RemovedWebhook(id)


@routes.post("/api/webhooks/{id}/secret", Access.ADMIN)
async def renew_webhook_secret(call: Call, id: _Id) -> WebhookSecret:
    """Makes a new signing secret. For a day, requests are signed with the old one too."""

    def renew(hook: Hook) -> Hook:
        if hook.is_group:
            raise Refused(Status.INVALID_PARAMETER, "A group's secret comes from its own service.")
        until = now_ms() + _OLD_SECRET_MS
        return replace(hook, secret=new_secret(), old_secret=hook.secret, old_secret_until=until)

    return WebhookSecret(id, (await call.services.webhooks.store.change(id, renew)).secret)


@routes.post("/api/webhooks/{id}/test", Access.ADMIN, calls_out=True)
async def test_webhook(call: Call, id: _Id) -> WebhookDelivery:
    """Sends a test once, and tells how it went."""
    service = call.services.webhooks
    delivery_id = await service.try_out(await service.store.get(id))
    for row in await service.deliveries.newest(id, get_args(State), delivery_id + 1, 1):
        return _delivery(row)
    raise Refused(Status.NOT_FOUND, "The webhook has just been removed.")


@routes.get("/api/webhooks/{id}/deliveries", Access.ADMIN)
async def list_deliveries(call: Call, id: _Id, query: DeliveryQuery) -> WebhookDeliveries:
    """Lists deliveries, newest first. Pass `next` as `before` for the following page."""
    service = call.services.webhooks
    await service.store.get(id)
    states = [query.state] if query.state else get_args(State)
    rows = await service.deliveries.newest(id, states, query.before or MAX_INT64, query.limit + 1)
    page = [_delivery(row) for row in rows[: query.limit]]
    return WebhookDeliveries(page, page[-1].id if len(rows) > len(page) else None)


@routes.post("/api/webhooks/{id}/retry", Access.ADMIN, calls_out=True)
async def retry_deliveries(call: Call, id: _Id) -> Retried:
    """Sends again, now, every delivery whose last try failed."""
    service = call.services.webhooks
    return Retried(await service.deliveries.retry(await service.store.get(id)))


@routes.post("/api/webhooks/{id}/deliveries/{delivery}/retry", Access.ADMIN, calls_out=True)
async def retry_delivery(call: Call, id: _Id, delivery: _RowId) -> Retried:
    """Sends one delivery again, with the same event id."""
    service = call.services.webhooks
    if not await service.deliveries.retry(await service.store.get(id), delivery):
        raise Refused(Status.NOT_FOUND, "There is no such delivery.")
    return Retried(1)


def _checked(call: Call, kind: Format, given: dict[str, Any]) -> dict[str, Any]:
    values = given | {"base_url": call.services.addresses.base_url(call.request)}
    if "name" in given:
        values["name"] = check_name(given["name"])
    if "url" in given:
        values["url"] = check_url(given["url"], call.services.webhooks.allow_private)
    if "events" in given:
        values["events"] = tuple(dict.fromkeys(given["events"]))
    if "secret" in given:
        values["secret"] = given["secret"].strip()
        if values["secret"] and kind not in _SIGNED_BY_THEIR_SECRET:
            raise Refused(Status.INVALID_PARAMETER, "Only DingTalk and Feishu take a secret.")
    return values


def _delivery(row: Row[*tuple[Any, ...]]) -> WebhookDelivery:
    event = read_event(row.event)
    return WebhookDelivery(
        row.id,
        row.event_id,
        type_of(event),
        event.bot,
        event.customer,
        row.state,
        row.attempts,
        row.created_at,
        row.tried_at or None,
        (row.due_at or row.created_at) if row.state == "pending" else None,
        row.status or None,
        row.problem,
        row.code or None,
    )
