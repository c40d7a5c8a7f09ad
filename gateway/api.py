"""An HTTP route is declared once, and its access, validation and description follow from that.

    @routes.patch("/api/bots/{id}", Access.ADMIN)
    async def change_bot(call: Call, id: str, body: Change) -> View: ...

After `call`, a parameter is `query`, `body` or a part of the path. What the handler returns is sent
as JSON, unless it is a response. What it yields is sent as server-sent events.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import isasyncgen
from typing import Any, TypeAlias, TypeVar, get_type_hints

import msgspec
from aiohttp import web

from gateway.http_auth import ROLES, Access, Actor, admit_to
from gateway.http_json import json_response, read_json
from gateway.http_streams import send_events
from gateway.services import SERVICES, Services
from messaging.logins import Login
from protocol.errors import Refused, Status

Handler: TypeAlias = Callable[..., Awaitable[Any] | AsyncIterator[Any]]
_H = TypeVar("_H", bound=Handler)


@dataclass
class Call:
    request: web.Request
    services: Services
    login: Login | None
    """None for an API key, and on a public route."""
    audit_target: str = ""
    audit_detail: str = ""

    @property
    def actor(self) -> Actor:
        return Actor("user", self.login.user_id) if self.login else Actor("key", "")

    def may(self, access: Access) -> bool:
        """Whether the caller could also call such a route. Not every key has an admin's power."""
        return self.login is None or self.login.role in ROLES[access]

    def audit(self, target: str = "", detail: str = "") -> None:
        """Adds to this call's entry in the audit log. Never a secret, or what a customer wrote.

        `target` stands in for the ids in the path and the query string.
        """
        self.audit_target, self.audit_detail = target, detail


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    access: Access
    handler: Handler
    status: int = 200
    produces: str = "application/json"
    max_body_bytes: int | None = None
    consumes: str = ""
    """The type of a body that the handler reads itself, such as `multipart/form-data`."""
    returns: Any = None
    """The shape of the JSON, or of each event, in a response that the handler makes itself."""
    errors: tuple[int, ...] = ()
    """Statuses beyond those that any such route may give, such as 409 and 502."""
    audited: bool | None = None
    """By default, an admin's changes and downloads are."""
    calls_out: bool = False
    """Whether it makes the server reach another host, now or later."""

    @cached_property
    def shapes(self) -> dict[str, Any]:
        """The type of each parameter but `call`, and of `return`."""
        hints = get_type_hints(self.handler, include_extras=True)
        return {name: shape for name, shape in hints.items() if shape is not Call}

    async def serve(self, request: web.Request) -> web.StreamResponse:
        call = Call(request, request.app[SERVICES], await admit_to(self.access, request))
        outcome: Any = self.handler(call, **await self._arguments(request))
        if isasyncgen(outcome):
            return await send_events(request, outcome, partial(admit_to, self.access, request))
        result = await outcome
        if isinstance(result, web.StreamResponse):
            return result
        return json_response(result, self.status)

    async def _arguments(self, request: web.Request) -> dict[str, Any]:
        try:
            arguments = {
                name: msgspec.convert(text, self.shapes[name], strict=False)
                for name, text in request.match_info.items()
            }
        except (msgspec.ValidationError, UnicodeError) as error:
            raise Refused(Status.NOT_FOUND, "There is nothing at this address.") from error
        if shape := self.shapes.get("query"):
            try:
                arguments["query"] = msgspec.convert(dict(request.query), shape, strict=False)
            except (msgspec.ValidationError, UnicodeError) as error:
                reason = f"The query string is not valid: {error}."
                raise Refused(Status.UNREADABLE, reason) from error
        if shape := self.shapes.get("body"):
            if self.max_body_bytes:
                request = request.clone(client_max_size=self.max_body_bytes)
            arguments["body"] = await read_json(request, shape)
        return arguments


class Routes:
    """One subject's operations."""

    def __init__(self, subject: str) -> None:
        self.subject = subject
        self.operations: list[Operation] = []

    def __iter__(self) -> Iterator[web.RouteDef]:
        return (web.RouteDef(each.method, each.path, each.serve, {}) for each in self.operations)

    def _route(self, method: str, path: str, access: Access, **more: Any) -> Callable[[_H], _H]:
        def add(handler: _H) -> _H:
            self.operations.append(Operation(method, path, access, handler, **more))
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
