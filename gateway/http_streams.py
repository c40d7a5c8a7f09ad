"""Replies that are sent piece by piece: server-sent events and CSV."""

import asyncio
import csv
import io
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Sequence,
)
from contextlib import aclosing, suppress
from typing import Any

import msgspec
from aiohttp import web

from agent.knowledge.reading.columns import GUARDED
from gateway.in_flight import NEVER_ENDS
from protocol.errors import Refused
from storage.database import DATABASE_ERRORS
from storage.files import StoreError

EVENT_STREAM = "text/event-stream"
CSV = "text/csv"
_BEAT_SECONDS = 5
_STALL_SECONDS = 60


async def open_stream(
    request: web.Request, content_type: str, **headers: str
) -> web.StreamResponse:
    # Without the second header, nginx would keep the text until its buffer is full.
    response = web.StreamResponse(
        headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no", **headers}
    )
    response.content_type = content_type
    response.charset = "utf-8"
    with suppress(ConnectionError):  # The first write raises it again.
        await response.prepare(request)
    return response


def event(data: object, name: str = "") -> bytes:
    head = b"event: %s\n" % name.encode() if name else b""
    return b"%sdata: %s\n\n" % (head, msgspec.json.encode(data))


async def send_events(
    request: web.Request,
    events: AsyncGenerator[object, Any],
    admit_again: Callable[[], Awaitable[object]],
) -> web.StreamResponse:
    """Until the events end, or the caller leaves, stops reading or is no longer admitted."""
    request[NEVER_ENDS] = True
    response = await open_stream(request, EVENT_STREAM)

    async def relay() -> None:
        async with aclosing(events):
            async for each in events:
                await _write(response, event(each))

    relaying = asyncio.create_task(relay())
    try:
        with suppress(ConnectionError, TimeoutError, Refused, web.HTTPError, *DATABASE_ERRORS):
            while not (await asyncio.wait([relaying], timeout=_BEAT_SECONDS))[0]:
                await admit_again()
                await _write(response, b":\n\n")  # Only a write tells of a caller who left.
            relaying.result()
    finally:
        relaying.cancel()
        await asyncio.wait([relaying])
    return response


async def send_csv(
    request: web.Request,
    name: str,
    columns: Sequence[str],
    pages: AsyncIterable[Iterable[Sequence[object]]],
) -> web.StreamResponse:
    """A download that Excel opens, in which no cell is a formula. `name` is ASCII."""

    async def pieces() -> AsyncIterator[bytes]:
        yield "\ufeff".encode() + _as_csv([columns])
        async for rows in pages:
            yield _as_csv(rows)

    return await send_download(request, name, CSV, pieces())


async def send_download(
    request: web.Request, name: str, content_type: str, pieces: AsyncIterable[bytes]
) -> web.StreamResponse:
    attachment = {"Content-Disposition": f'attachment; filename="{name}"'}
    response = await open_stream(request, content_type, **attachment)
    try:
        async for piece in pieces:
            await _write(response, piece)
    except (ConnectionError, TimeoutError, StoreError, *DATABASE_ERRORS):
        # The status has gone out, so only a body cut short can tell the reader.
        if request.transport:
            request.transport.abort()
    return response


def _as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(
        (f"'{cell}" if isinstance(cell, str) and GUARDED.match(cell) else cell for cell in row)
        for row in rows
    )
    return text.getvalue().encode()


async def _write(response: web.StreamResponse, piece: bytes) -> None:
    async with asyncio.timeout(_STALL_SECONDS):
        await response.write(piece)
