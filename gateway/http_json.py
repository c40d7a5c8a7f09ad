"""JSON in and out over HTTP, and the one place where failures become status codes."""

import asyncio
import logging
from typing import TypeVar

import msgspec
import pymysql
from aiohttp import web
from aiohttp.typedefs import Handler

from agent.knowledge.keyword_follower import IndexUnavailable
from protocol.errors import Refused, Status
from storage.database import DATABASE_ERRORS, driver_error
from storage.files import StoreError, StoreFull

log = logging.getLogger(__name__)

T = TypeVar("T")

JSON = "application/json"
_BODY_SECONDS = 30
_HTTP_STATUS = {
    Status.BAD_CREDENTIALS: 401,
    Status.NO_PERMISSION: 403,
    Status.NOT_FOUND: 404,
    Status.ALREADY_REQUESTED: 409,
    Status.RATE_LIMITED: 429,
    Status.SERVER_ERROR: 503,
}
_OPENAI_KINDS = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Failure(msgspec.Struct):
    """Why a call failed, in English."""

    error: str


class OpenAiError(msgspec.Struct):
    message: str
    type: str
    param: None
    code: str | None


class OpenAiFailure(msgspec.Struct):
    error: OpenAiError


def http_status(status: Status) -> int:
    return _HTTP_STATUS.get(status, 400)


async def read_json(request: web.Request, shape: type[T]) -> T:
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            return msgspec.json.decode(await request.read(), type=shape)
    except (TimeoutError, ConnectionError) as error:
        raise web.HTTPRequestTimeout(text="The request body did not arrive.") from error
    except (ValueError, RecursionError, web.RequestPayloadError) as error:
        raise Refused(Status.UNREADABLE, f"The request body is not valid: {error}.") from error


def json_response(body: object, status: int = 200) -> web.Response:
    return web.Response(
        body=msgspec.json.encode(body),
        status=status,
        content_type=JSON,
        charset="utf-8",
        headers={"Cache-Control": "no-store"},
    )


def openai_error(message: str, status: int, code: str | None = None) -> OpenAiFailure:
    kind = "server_error" if status >= 500 else _OPENAI_KINDS.get(status, "invalid_request_error")
    return OpenAiFailure(OpenAiError(message, kind, None, code))


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Refused as refusal:
        return _error(request, str(refusal), http_status(refusal.status))
    except web.HTTPError as error:
        response = _error(request, error.text or "", error.status)
        for name in ("Allow", "WWW-Authenticate"):
            if name in error.headers:
                response.headers[name] = error.headers[name]
        return response
    except IndexUnavailable:
        return _error(request, "The search index could not be loaded.", 503)
    except StoreError as error:
        log.error("%s failed: %s", _route_of(request), error)
        if isinstance(error, StoreFull):
            return _error(request, "The server's disk is full.", 507)
        return _error(request, "The server's disk failed.", 503)
    except DATABASE_ERRORS as error:
        log.error("%s failed: %s", _route_of(request), cause := driver_error(error))
        if isinstance(cause, pymysql.DataError):
            return _error(request, "A value is too long or too large to store.", 400)
        return _error(request, "The database is not answering.", 503)


def _error(request: web.Request, message: str, status: int) -> web.Response:
    is_openai = request.path.startswith("/v1/")
    return json_response(openai_error(message, status) if is_openai else Failure(message), status)


def _route_of(request: web.Request) -> str:
    """Not its path, whose ids may be secret."""
    resource = request.match_info.route.resource
    return f"{request.method} {resource.canonical if resource else ''}"
