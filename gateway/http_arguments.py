"""A request's path, query string and body as typed values, none of which can break a query."""

import math
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, get_args

import msgspec
from aiohttp import web

from gateway.http_json import read_json
from protocol.errors import Refused, Status
from protocol.model import MAX_INT64

_LONG_NUMBER = re.compile(rb"[0-9]{19}")


async def read_arguments(request: web.Request, shapes: Mapping[str, Any]) -> dict[str, Any]:
    try:
        parts = (part for part in request.match_info.items() if part[0] in shapes)
        arguments = {name: _from_text(text, shapes[name]) for name, text in parts}
    except ValueError as error:
        raise Refused(Status.NOT_FOUND, "There is nothing at this address.") from error
    if shape := shapes.get("query"):
        try:
            arguments["query"] = _from_text(dict(request.query), shape)
        except ValueError as error:
            raise Refused(Status.UNREADABLE, f"The query string is not valid: {error}.") from error
    if shape := shapes.get("body"):
        arguments["body"] = body = await read_json(request, shape)
        if _LONG_NUMBER.search(await request.read()) and _is_out_of_range(body):
            reason = "The request body is not valid: A number is out of range."
            raise Refused(Status.UNREADABLE, reason)
    return arguments


def _from_text(text: object, shape: Any) -> Any:
    if _is_out_of_range(value := msgspec.convert(text, shape, strict=False)):
        raise ValueError("A number is out of range")
    return value


def _is_out_of_range(value: object) -> bool:
    """A field that may also be a string is a name, and its size is no matter."""
    unseen = [value]
    while unseen:
        match unseen.pop():
            case int(number) if abs(number) > MAX_INT64:
                return True
            case float(number) if not math.isfinite(number):
                return True
            case msgspec.Struct() as struct:
                unseen += [getattr(struct, name) for name in _counted_fields(type(struct))]
            case dict() as mapping:
                unseen += mapping.values()
            case list() | tuple() | set() | frozenset() as items:
                unseen += items
    return False


@cache
def _counted_fields(shape: type[msgspec.Struct]) -> list[str]:
    fields = msgspec.structs.fields(shape)
    return [field.name for field in fields if not {str, int} <= set(get_args(field.type))]
