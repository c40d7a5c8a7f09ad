"""An HTTP route is declared once, and its access, validation and description follow from that.

    @routes.patch("/api/bots/{id}", Access.ADMIN)
    async def change_bot(call: Call, id: str, body: Change) -> View: ...

After `call`, a parameter is `query`, `body` or a part of the path. What the handler returns is sent
as JSON, unless it is a response. What it yields is sent as server-sent events.
"""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from inspect import isasyncgen
from typing import Any, TypeAlias, TypeVar, get_type_hints

from aiohttp import web

from gateway.audit_facts import facts_of
from gateway.http_arguments import read_arguments
from gateway.http_auth import NAMED_KEY, Access, admit_to, is_admitted
from gateway.http_json import JSON, Failure, json_response
from gateway.http_streams import CSV, EVENT_STREAM, send_events
from gateway.services import SERVICES, Services
from messaging.api_keys import ApiKey
from messaging.audit import Actor
from messaging.logins import Login

Handler: TypeAlias = Callable[..., Awaitable[Any] | AsyncIterator[Any]]
_H = TypeVar("_H", bound=Handler)


@dataclass
class Call:
    request: web.Request
    services: Services
    login: Login | None
    """None for an API key, and on a public route."""
    is_known: bool = True
    """False on a public route, and for a caller from a network that needs no key."""
    audit_bot: str = ""
    audit_target: str = ""
    audit_detail: str = ""

    @property
    def key(self) -> ApiKey | None:
        return self.request.get(NAMED_KEY)

    @property
    def actor(self) -> Actor:
        if self.login:
            return Actor("user", self.login.user_id)
        return Actor("key", self.key.name if self.key else "")

    def may(self, access: Access) -> bool:
        """Whether the caller could also call such a route. Not every key has an admin's power."""
        return self.is_known and is_admitted(access, self.login, self.key)

    def audit(self, target: str = "", detail: str = "", *, bot: str = "") -> None:
        """Adds to this call's entry in the audit log. Never a secret, or what a customer wrote.

        `target` and `bot` stand in for the ids in the path and the query string.
        """
        self.audit_bot, self.audit_target, self.audit_detail = bot, target, detail


@dataclass(frozen=True)
class Operation:
    subject: str
    method: str
    path: str
    access: Access
    handler: Handler
    status: int = 200
    produces: str = JSON
    max_body_bytes: int | None = None
    consumes: str = ""
    """The type of a body that the handler reads itself, such as `multipart/form-data`."""
    takes: Any = None
    """The shape of JSON that the handler reads itself."""
    returns: Any = None
    """The shape of the JSON, or of each event, in a response that the handler makes itself."""
    also: Mapping[str, Any] = field(default_factory=dict)
    """Other types that it may produce, each with its shape or None."""
    errors: tuple[int, ...] = ()
    """Statuses beyond those that any such route may give, such as 409 and 502."""
    fails_with: Any = Failure
    keyless: bool = False
    """Whether the networks that need no key may call it."""
    audited: bool | None = None
    """By default, an admin's changes and downloads are."""
    calls_out: bool = False
    """Whether it makes the server reach another host, now or later."""

    @property
    def name(self) -> str:
        return self.handler.__name__

    @cached_property
    def shapes(self) -> dict[str, Any]:
        """The type of each parameter but `call`, and of `return`."""
        hints = get_type_hints(self.handler, include_extras=True)
        return {name: shape for name, shape in hints.items() if shape is not Call}

    @property
    def allows_head(self) -> bool:
        return not (self.is_audited or self.produces in (CSV, EVENT_STREAM))

    @cached_property
    def is_audited(self) -> bool:
        if self.audited is not None:
            return self.audited
        only_shows = self.method == "GET" and self.produces in (JSON, EVENT_STREAM)
        return self.access in (Access.ADMIN, Access.OWNER) and not only_shows

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if self.max_body_bytes:
            request = request.clone(client_max_size=self.max_body_bytes)
        call = await self._admit(request)
        arguments = await read_arguments(request, self.shapes)
        outcome: Any = self.handler(call, **arguments)
        if isasyncgen(outcome):
            return await send_events(request, outcome, partial(admit_to, self.access, request))
        result = await outcome
        is_made = isinstance(result, web.StreamResponse)
        response: web.StreamResponse = result if is_made else json_response(result, self.status)
        if self.is_audited and response.status < 400:
            bot, target, detail = facts_of(self.method, arguments, result)
            await call.services.audit.record(
                call.actor,
                call.services.addresses.caller(request),
                self.name,
                call.audit_bot or bot,
                call.audit_target or target,
                call.audit_detail or detail,
            )
        return response

    async def _admit(self, request: web.Request) -> Call:
        services = request.app[SERVICES]
        may_be_keyless = self.keyless and "Authorization" not in request.headers
        if self.access is Access.PUBLIC or (
            may_be_keyless and services.addresses.needs_no_key(request)
        ):
            return Call(request, services, None, is_known=False)
        return Call(request, services, await admit_to(self.access, request))


def operations_of(app: web.Application) -> list[Operation]:
    routes = (route for route in app.router.routes() if route.method != "HEAD")
    owners = (getattr(route.handler, "__self__", None) for route in routes)
    return [owner for owner in owners if isinstance(owner, Operation)]


class Routes:
    """One subject's operations."""

    def __init__(self, subject: str) -> None:
        self.subject = subject
        self.operations: list[Operation] = []

    def __iter__(self) -> Iterator[web.RouteDef]:
        for each in self.operations:
            # HEAD would make a whole export or stream, and throw it away.
            head = {"allow_head": each.allows_head} if each.method == "GET" else {}
            # Left to itself, aiohttp matches no id with braces, such as a GUID.
            path = re.sub(r"(?<=/)\{(\w+)\}", r"{\1:[^/]+}", each.path)
            yield web.RouteDef(each.method, path, each.serve, head)

    def _route(self, method: str, path: str, access: Access, **more: Any) -> Callable[[_H], _H]:
        def add(handler: _H) -> _H:
            self.operations.append(Operation(self.subject, method, path, access, handler, **more))
            return handler

        return add

    def get(self, path: str, access: Access, **more: Any) -> Callable[[_H], _H]:
        return self._route("GET", path, access, **more)

    def post(self, path: str, access: Access, **more: Any) -> Callable[[_H], _H]:
        return self._route("POST", path, access, **more)

    def put(self, path: str, access: Access, **more: Any) -> Callable[[_H], _H]:
        return self._route("PUT", path, access, **more)

    def patch(self, path: str, access: Access, **more: Any) -> Callable[[_H], _H]:
        return self._route("PATCH", path, access, **more)

    def delete(self, path: str, access: Access, **more: Any) -> Callable[[_H], _H]:
        return self._route("DELETE", path, access, **more)
