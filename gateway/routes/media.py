"""Uploads and downloads over HTTP. The address is the permission, so any origin may call."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from http import HTTPStatus
from urllib.parse import quote

from aiohttp import web
from aiohttp.http import HttpProcessingError
from msgspec import Struct

from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.http_json import json_response
from gateway.services import SERVICES
from messaging.media import StoredFile, UploadRefused
from messaging.media_kinds import OPAQUE
from storage.files import CHUNK_BYTES, FileMissing, StoreError, StoreFull

log = logging.getLogger(__name__)

routes = Routes("Media")

_FILE = "/media/{id:[0-9a-f]{32}}"
# Clients append the name unescaped, so whatever follows the id means nothing.
_NAMED_FILE = _FILE + r"/{name:[\s\S]*}"
_STALL_SECONDS = 60
_ONE_RANGE = re.compile(r"bytes=(?:([0-9]{1,19})-([0-9]{0,19})|-([0-9]{1,19}))")
_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": "Accept-Ranges, Content-Disposition, Content-Range, ETag",
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; img-src 'self'; media-src 'self'; style-src 'unsafe-inline'"
    ),
    "Cross-Origin-Resource-Policy": "cross-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, HEAD, PUT",
    "Access-Control-Allow-Headers": "*",
    "Access-Control-Max-Age": "7200",
}
_DOWNLOAD = {"produces": "*/*", "errors": (206, 304, 416)}


class UploadTicket(Struct):
    ticket: str = ""


class UploadedFile(Struct, rename="camel"):
    size: int
    content_type: str


def add_routes(app: web.Application) -> None:
    app.on_response_prepare.append(_add_headers)
    app.add_routes(routes)
    app.add_routes(web.options(path, _preflight) for path in (_FILE, _NAMED_FILE))


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    if request.path.startswith("/media/"):
        response.headers.update(_HEADERS)


async def _preflight(_request: web.Request) -> web.Response:
    return web.Response(status=HTTPStatus.NO_CONTENT, headers=_PREFLIGHT)


@routes.put(
    _FILE,
    Access.PUBLIC,
    consumes=OPAQUE,
    returns=UploadedFile,
    errors=(403, 409, 415, 507),
)
async def upload_media(call: Call, id: str, query: UploadTicket) -> web.Response:
    """Stores a file at an address that a chat connection was given for it."""
    request, media = call.request, call.services.media
    if request.headers.get("Content-Encoding", "identity") != "identity":
        return _error(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send the file with no Content-Encoding.")
    try:
        file = await media.receive(id, query.ticket, request.content_length, _body(request))
    except UploadRefused as refusal:
        return _error(refusal.status, str(refusal))
    except TimeoutError:
        return _error(HTTPStatus.REQUEST_TIMEOUT, "The upload stalled or took too long.")
    except StoreError as error:
        return _store_failure(error)
    # The iOS app takes any other status, 201 included, as a failure.
    return json_response(UploadedFile(file.size, file.content_type), HTTPStatus.OK)


async def _body(request: web.Request) -> AsyncIterator[bytes]:
    try:
        while True:
            async with asyncio.timeout(_STALL_SECONDS):
                if not (chunk := await request.content.read(CHUNK_BYTES)):
                    return
            yield chunk
    except (ConnectionError, HttpProcessingError, web.RequestPayloadError) as error:
        raise UploadRefused(HTTPStatus.BAD_REQUEST, "The upload broke off.") from error


@routes.get(_NAMED_FILE, Access.PUBLIC, **_DOWNLOAD)
async def download_named_media(call: Call, id: str) -> web.StreamResponse:
    """Gives a file. Whatever follows the id is ignored."""
    return await download_media(call, id)


@routes.get(_FILE, Access.PUBLIC, **_DOWNLOAD)
async def download_media(call: Call, id: str) -> web.StreamResponse:
    """Gives a file, or one range of it. Its address is the permission."""
    request, file = call.request, await call.services.media.find(id)
    if file is None:
        return _error(HTTPStatus.NOT_FOUND, "There is no such file.")
    headers = {"ETag": f'"{file.id}"', "Cache-Control": "private, max-age=31536000, immutable"}
    # A file never changes, so any copy of it is current.
    if any(tag.value in (file.id, "*") for tag in request.if_none_match or ()):
        return web.Response(status=HTTPStatus.NOT_MODIFIED, headers=headers)
    response = web.StreamResponse(headers=headers | _describe(file))
    span = _asked_span(request, file)
    if span is None:
        span = range(file.size)
    elif span:
        response.set_status(HTTPStatus.PARTIAL_CONTENT)
        response.headers["Content-Range"] = f"bytes {span.start}-{span[-1]}/{file.size}"
    else:
        refusal = _error(HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE, "The range is past the end.")
        refusal.headers["Content-Range"] = f"bytes */{file.size}"
        return refusal
    response.content_length = len(span)
    if request.method == "HEAD" or not span:
        return response
    try:
        with suppress(ConnectionError):
            await _send(request, response, file, span)
    except (StoreError, TimeoutError) as error:
        if isinstance(error, StoreError):
            failure = _store_failure(error)
            if not response.prepared:
                return failure
        # The status has gone out, so only a short body can tell the reader.
        if request.transport:
            request.transport.abort()
    return response


async def _send(
    request: web.Request, response: web.StreamResponse, file: StoredFile, span: range
) -> None:
    async with aclosing(request.app[SERVICES].media.store.read(file.id, span)) as chunks:
        async for chunk in chunks:
            await response.prepare(request)
            async with asyncio.timeout(_STALL_SECONDS):
                await response.write(chunk)


def _describe(file: StoredFile) -> dict[str, str]:
    how = "attachment" if file.content_type == OPAQUE else "inline"
    plain = re.sub(r"[^\w .()-]", "_", file.name, flags=re.ASCII)
    exact = quote(file.name, safe="")
    return {
        "Accept-Ranges": "bytes",
        "Content-Disposition": f"{how}; filename=\"{plain}\"; filename*=UTF-8''{exact}",
        "Content-Type": file.content_type,
    }


def _asked_span(request: web.Request, file: StoredFile) -> range | None:
    """None for the whole file, which also answers a malformed range or several."""
    found = _ONE_RANGE.fullmatch(request.headers.get("Range", ""))
    if not found or request.headers.get("If-Range") not in (None, f'"{file.id}"'):
        return None
    first, last, suffix = found.groups()
    if suffix:
        return range(max(file.size - int(suffix), 0), file.size)
    if last and int(last) < int(first):
        return None
    return range(file.size)[int(first) : int(last) + 1 if last else None]


def _store_failure(error: StoreError) -> web.Response:
    log.error("File storage failed: %s", error)
    if isinstance(error, StoreFull):
        return _error(HTTPStatus.INSUFFICIENT_STORAGE, "The server has no room for more files.")
    if isinstance(error, FileMissing):
        return _error(HTTPStatus.NOT_FOUND, "The file is missing from the server's storage.")
    return _error(HTTPStatus.SERVICE_UNAVAILABLE, "The file storage is not answering.")


def _error(status: HTTPStatus, reason: str) -> web.Response:
    return json_response({"error": reason}, status)
