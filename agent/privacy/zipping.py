"""A ZIP file, piece by piece."""

import asyncio
import io
import re
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

_UNSAFE_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]')
_MAX_NAME_LENGTH = 60  # In bytes, a file system takes 255.


class Member(NamedTuple):
    path: str
    pieces: AsyncIterable[bytes]
    is_text: bool = True


class _Sink(io.RawIOBase):
    """It cannot seek, so each member's size is written after it."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


def file_name(text: str) -> str:
    """Safe as the end of a name on any system. The end is kept, for its extension."""
    return _UNSAFE_IN_A_NAME.sub("_", text)[-_MAX_NAME_LENGTH:].rstrip(". ")


async def zipped(members: AsyncIterator[Member]) -> AsyncGenerator[bytes, None]:
    sink = _Sink()
    with ZipFile(sink, "w") as archive:
        async for member in members:
            info = ZipInfo(member.path, time.gmtime()[:6])
            info.compress_type = ZIP_DEFLATED if member.is_text else ZIP_STORED
            with archive.open(info, "w", force_zip64=not member.is_text) as file:
                async for piece in member.pieces:
                    await asyncio.to_thread(file.write, piece)
                    yield sink.take()
    yield sink.take()
