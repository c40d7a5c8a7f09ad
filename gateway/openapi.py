"""The OpenAPI description, made from the routes' declarations."""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from functools import reduce
from http import HTTPStatus
from importlib.metadata import version
from inspect import getdoc
from operator import or_
from types import NoneType, UnionType
from typing import Any, TypeAlias, Union, get_args, get_origin

import msgspec
from aiohttp import web

from gateway.api import Operation
from gateway.http_auth import ROLES, SCOPES, Access
from gateway.http_json import JSON
from gateway.http_streams import EVENT_STREAM
from messaging.users import Role

_Json: TypeAlias = dict[str, Any]

_PATH_PART = re.compile(r"\{(\w+)(?::((?:[^{}]|\{[^{}]*\})+))?\}")
_COMPONENTS = "#/components/schemas/"
_FILE = {"type": "string", "format": "binary"}
_FILES = {
    "type": "object",
    "properties": {"file": {"type": "array", "items": _FILE, "minItems": 1}},
    "required": ["file"],
}
_INTRODUCTION = """\
Everything that Feida's desk and console do goes through this API. Times are Unix milliseconds, \
and integers must fit 64 bits.

The server's own key may call every operation. `x-roles` lists the roles whose logins may call \
one, and `x-key-scopes` the scopes of the named keys that may. `x-audited` marks what the audit \
log records, and `x-calls-out` what makes the server reach another host. For a stream of events, \
`x-event` is the shape of each event's data."""
_SECURITY = {
    "key": "The server's own API key, or a named one.",
    "login": "A login's token.",
}
_MEANINGS = {
    400: "The input is not valid.",
    401: "The key, token or other secret is missing, wrong or no longer in force.",
    403: "The caller may not do this.",
    404: "What it names does not exist, or is hidden from the caller.",
    408: "The body did not arrive in time.",
    409: "It conflicts with the present state.",
    413: "The body is too large.",
    415: "The body is of the wrong type.",
    429: "Too many calls, or too much work is waiting.",
    502: "The model or another host failed.",
    503: "The server is busy or loading, or its database or disk is failing.",
    507: "The server's disk is full.",
}


def describe(operations: Sequence[Operation]) -> _Json:
    schemas = _Schemas()
    paths: dict[str, _Json] = {}
    for each in operations:
        path = _PATH_PART.sub(r"{\1}", each.path)
        paths.setdefault(path, {})[each.method.lower()] = _operation(each, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Feida", "version": version("feida"), "description": _INTRODUCTION},
        "tags": [{"name": name} for name in dict.fromkeys(each.subject for each in operations)],
        "paths": paths,
        "components": {
            "schemas": schemas.fill_in(),
            "securitySchemes": {
                name: {"type": "http", "scheme": "bearer", "description": meaning}
                for name, meaning in _SECURITY.items()
            },
        },
    }


class _Schemas:
    """Gathers the shapes first, so that msgspec can tell apart two of one name."""

    def __init__(self) -> None:
        self._shapes: list[Any] = []
        self._blanks: list[_Json] = []

    def of(self, shape: Any, **more: Any) -> _Json:
        """It is blank until `fill_in`."""
        self._shapes.append(shape)
        self._blanks.append(more)
        return more

    def fill_in(self) -> _Json:
        found, components = msgspec.json.schema_components(
            self._shapes, ref_template=_COMPONENTS + "{name}"
        )
        for blank, schema in zip(self._blanks, found, strict=True):
            blank.update(schema)
        return components


def _operation(operation: Operation, schemas: _Schemas) -> _Json:
    summary, _, details = (getdoc(operation.handler) or "").partition("\n\n")
    described = {
        "operationId": operation.name,
        "tags": [operation.subject],
        "summary": " ".join(summary.split()),
        "description": f"{details}\n\n{_who_may_call(operation)}".strip(),
        "parameters": _parameters(operation, schemas),
        "requestBody": _body(operation, schemas),
        "responses": _responses(operation, schemas),
        "x-audited": operation.is_audited,
        "x-calls-out": operation.calls_out,
    }
    return {name: part for name, part in described.items() if part} | _security(operation.access)


def _who_may_call(operation: Operation) -> str:
    access = operation.access
    if access is Access.PUBLIC:
        return "Anyone may call it."
    callers = ["the server's own key"]
    if scopes := SCOPES[access]:
        callers.append(f"a named key ({', '.join(scopes)})")
    if roles := _roles(access):
        callers.append(f"a login ({', '.join(roles)})")
    if operation.keyless:
        callers.append("a program in `FEIDA_KEYLESS_NETWORKS`")
    return f"Who may call it: {'; '.join(callers)}."


def _roles(access: Access) -> list[str]:
    return [role.value for role in ROLES[access] if role is not Role.BOT]


def _security(access: Access) -> _Json:
    if access is Access.PUBLIC:
        return {"security": []}
    return {
        "security": [{"key": []}, {"login": []}] if ROLES[access] else [{"key": []}],
        "x-roles": _roles(access),
        "x-key-scopes": SCOPES[access],
    }


def _parameters(operation: Operation, schemas: _Schemas) -> list[_Json]:
    parameters = []
    for name, pattern in _PATH_PART.findall(operation.path):
        more = {"pattern": f"^(?:{pattern})$"} if pattern else {}
        schema = schemas.of(operation.shapes.get(name, str), **more)
        parameters.append({"name": name, "in": "path", "required": True, "schema": schema})
    query = operation.shapes.get("query")
    for field in msgspec.structs.fields(query) if query else ():
        has_default = field.default not in (None, "", msgspec.NODEFAULT, msgspec.UNSET)
        more = {"default": field.default} if has_default else {}
        schema = schemas.of(_when_given(field.type), **more)
        parameters.append(
            {"name": field.encode_name, "in": "query", "required": field.required, "schema": schema}
        )
    return parameters


def _when_given(shape: Any) -> Any:
    """A query string says None by leaving the name out."""
    if get_origin(shape) in (Union, UnionType):
        return reduce(or_, (each for each in get_args(shape) if each is not NoneType))
    return shape


def _body(operation: Operation, schemas: _Schemas) -> _Json | None:
    if shape := operation.shapes.get("body") or operation.takes:
        return {"required": True, "content": {JSON: {"schema": schemas.of(shape)}}}
    if kind := operation.consumes:
        schema = _FILES if kind == "multipart/form-data" else _FILE
        return {"required": True, "content": {kind: {"schema": schema}}}
    return None


def _responses(operation: Operation, schemas: _Schemas) -> _Json:
    kinds = {operation.produces: operation.returns or _returned(operation), **operation.also}
    content = {kind: _content(kind, shape, schemas) for kind, shape in kinds.items()}
    responses: dict[int, _Json] = {}
    for status in sorted({operation.status, *operation.errors, *_implied_errors(operation)}):
        responses[status] = {"description": _MEANINGS.get(status, HTTPStatus(status).phrase)}
        if status >= 400:
            responses[status]["content"] = {JSON: {"schema": schemas.of(operation.fails_with)}}
        elif status < 300 and status != HTTPStatus.NO_CONTENT:
            responses[status]["content"] = content
    return {str(status): response for status, response in responses.items()}


def _returned(operation: Operation) -> Any:
    shape = operation.shapes["return"]
    if get_origin(shape) in (AsyncIterator, AsyncGenerator):
        return get_args(shape)[0]
    return None if shape in (web.Response, web.StreamResponse) else shape


def _content(kind: str, shape: Any, schemas: _Schemas) -> _Json:
    if kind == JSON:
        return {"schema": schemas.of(shape)} if shape else {}
    if kind == EVENT_STREAM:
        events = shape if isinstance(shape, tuple) else (shape,)
        return {"x-event": {"anyOf": [schemas.of(each) for each in events]}}
    return {"schema": {"type": "string"} if kind.startswith("text/") else _FILE}


def _implied_errors(operation: Operation) -> list[int]:
    has_body = bool("body" in operation.shapes or operation.consumes)
    has_input = has_body or len(operation.shapes) > 1
    is_guarded = operation.access is not Access.PUBLIC
    applies = {
        400: has_input or is_guarded,
        401: is_guarded,
        403: is_guarded,
        404: has_input or is_guarded,
        408: has_body,
        413: has_body,
        429: has_input or is_guarded,
        503: not operation.takes,
    }
    return [status for status, does in applies.items() if does]
