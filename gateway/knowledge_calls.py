"""What the routes about a bot's knowledge share: its name in the query string, and files."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, TypeVar

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError
from msgspec import Meta, Struct

from agent.bots import ASSISTANT
from agent.knowledge.imports.uploads import Incoming
from gateway.api import Call
from gateway.fields import Offset
from protocol.errors import Refused, Status
from storage.files import CHUNK_BYTES

FORM = "multipart/form-data"
MAX_UPLOAD_BYTES = 500 * 2**20
STALL_SECONDS = 60
_HOW_TO_UPLOAD = f"Send files as {FORM}, each with a filename, and no other fields."

_T = TypeVar("_T")


class BotQuery(Struct, forbid_unknown_fields=True):
    """A misspelt name is refused, or the call would act on the wrong bot."""

    bot: str = ASSISTANT.id


class BotPageQuery(BotQuery):
    offset: Offset = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100

    def page_of(self, everything: Sequence[_T]) -> list[_T]:
        return list(everything[self.offset : self.offset + self.limit])


class Removed(Struct):
    removed: int


def bot_of(call: Call, query: BotQuery) -> str:
    """Refuses one that does not exist."""
    return call.services.agent.bot(query.bot).id


async def when_searchable(call: Call, bot_id: str, reply: _T) -> _T:
    await call.services.agent.registry.library(bot_id).follow_edit()
    return reply


def files_in(request: web.Request) -> Incoming:
    if request.content_type != FORM:
        raise web.HTTPUnsupportedMediaType(text=_HOW_TO_UPLOAD)
    _check_size(request.content_length or 0)
    return _files(request)


async def _files(request: web.Request) -> AsyncIterator[tuple[str, AsyncIterator[bytes]]]:
    with _body_errors():
        parts = await request.multipart()
        while True:
            async with asyncio.timeout(STALL_SECONDS):
                if not (part := await parts.next()):
                    return
            if not isinstance(part, BodyPartReader) or part.filename is None:
                raise Refused(Status.INVALID_PARAMETER, _HOW_TO_UPLOAD)
            yield part.filename, _content(request, part)


async def _content(request: web.Request, part: BodyPartReader) -> AsyncIterator[bytes]:
    with _body_errors():
        while not part.at_eof():
            async with asyncio.timeout(STALL_SECONDS):
                chunk = await part.read_chunk(CHUNK_BYTES)
            yield chunk
            _check_size(request.content.total_bytes)


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        reason = f"An upload holds {MAX_UPLOAD_BYTES >> 20} MB at most."
        raise web.HTTPRequestEntityTooLarge(MAX_UPLOAD_BYTES, size, text=reason)


@contextmanager
def _body_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise web.HTTPRequestTimeout(text="The upload stalled.") from error
    except (ValueError, ConnectionError, HttpProcessingError, web.RequestPayloadError) as error:
        raise Refused(Status.UNREADABLE, "The upload broke off or is not valid.") from error
