"""Uploaded files, on disk from when they arrive until their import ends."""

import asyncio
import re
import shutil
from collections.abc import AsyncIterable, AsyncIterator, Collection, Sequence
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from agent.knowledge.files import File
from agent.knowledge.reading.limits import MAX_FILE_BYTES
from agent.knowledge.reading.reader import is_readable
from protocol.errors import Refused, Status
from storage.files import Spool, disk_errors, move_durably

MAX_FILES = 1000
MAX_NAME_LENGTH = 255
_PREFIX = "upload:"
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

Incoming: TypeAlias = AsyncIterable[tuple[str, AsyncIterable[bytes]]]
"""Each file's name and bytes."""


class Uploads:
    def __init__(self, data_folder: Path) -> None:
        """Blocks."""
        self._spool = Spool(data_folder)
        self._folder = data_folder / "imports"
        self._folder.mkdir(exist_ok=True)

    async def receive(self, job_id: str, incoming: Incoming) -> list[str]:
        """Returns the files' names once all are safe from a crash. Raises StoreError."""
        names: list[str] = []
        async for name, content in incoming:
            _check(name, names)
            async with self._spool.holding(job_id, _capped(content)) as spooled:
                with disk_errors():
                    target = self._path(job_id, len(names), name)
                    await asyncio.to_thread(move_durably, spooled, target)
            names.append(name)
        if not names:
            raise Refused(Status.INVALID_PARAMETER, "The upload holds no file.")
        return names

    def files(self, job_id: str, names: Sequence[str]) -> list[File]:
        return [
            File(self._path(job_id, number, name), name, _PREFIX + name)
            for number, name in enumerate(names)
        ]

    async def new_folder(self, job_id: str) -> Path:
        with disk_errors():
            await asyncio.to_thread((self._folder / job_id).mkdir)
        return self._folder / job_id

    async def has(self, job_id: str) -> bool:
        return await asyncio.to_thread((self._folder / job_id).exists)

    async def discard(self, job_id: str) -> None:
        await asyncio.to_thread(shutil.rmtree, self._folder / job_id, ignore_errors=True)

    async def keep_only(self, job_ids: Collection[str]) -> None:
        for folder in await asyncio.to_thread(sorted, self._folder.iterdir()):
            if folder.name not in job_ids:
                await self.discard(folder.name)

    def _path(self, job_id: str, number: int, name: str) -> Path:
        # Of the caller's name, only an extension that Feida knows reaches the disk.
        extension = PurePosixPath(name).suffix if is_readable(name) else ""
        return self._folder / job_id / f"{number}{extension}"


def _check(name: str, earlier: Sequence[str]) -> None:
    if len(earlier) >= MAX_FILES:
        reason = f"An upload holds {MAX_FILES:,} files at most."
    elif not 0 < len(name) <= MAX_NAME_LENGTH or _UNPRINTABLE.search(name):
        reason = f"A file's name must be UTF-8 text of 1 to {MAX_NAME_LENGTH} characters."
    elif name in earlier:
        reason = f"Two files are named {name}, and one would replace the other."
    else:
        return
    raise Refused(Status.INVALID_PARAMETER, reason)


async def _capped(content: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Keeps just enough of an oversized file for the reader to refuse it, so it fails alone."""
    size = 0
    async for piece in content:
        if size <= MAX_FILE_BYTES:
            yield piece
        size += len(piece)
