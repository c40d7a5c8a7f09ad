"""Where uploaded bytes lie: a spool while they arrive, then a store."""

import errno
import os
import shutil
from asyncio import to_thread
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Protocol

from storage.errors import OperatorError, PlainError

CHUNK_BYTES = 256 * 1024
# The database may share the disk, and must be able to go on writing.
_HEADROOM_BYTES = 100 * 2**20


class StoreError(PlainError):
    """The store cannot do it now. The message is one line, for the operator."""


class StoreFull(StoreError):
    pass


class FileMissing(StoreError):
    pass


class FileSource(Protocol):
    """Every call raises StoreError."""

    def read(self, file_id: str, span: range) -> AsyncGenerator[bytes, None]: ...


class FileStore(FileSource, Protocol):
    async def keep(self, file_id: str, spooled: Path) -> None:
        """Store the whole file durably, or nothing. It may be moved."""

    async def remove(self, file_id: str) -> None:
        """Does nothing if there is no such file."""


def location(file_id: str) -> str:
    """The same in a folder and in a bucket, so that a plain copy moves between them."""
    return f"media/{file_id[:2]}/{file_id}"


class Spool:
    """Holds uploads as they arrive, so that no store ever sees part of one.

    It lies outside `media/`, which nodes may share.
    """

    def __init__(self, data_folder: Path) -> None:
        """Blocks. Raises OperatorError."""
        self._folder = data_folder / "incoming"
        with _operator_errors(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)

    def clear(self) -> None:
        """Blocks, and removes what a crash left. Raises OperatorError."""
        with _operator_errors(self._folder):
            for left in self._folder.iterdir():
                left.unlink()

    @asynccontextmanager
    async def holding(self, file_id: str, chunks: AsyncIterable[bytes]) -> AsyncIterator[Path]:
        """The file is gone on leaving, however that happens."""
        path = self._folder / file_id
        try:
            async for chunk in chunks:
                await to_thread(self._append, path, chunk)
            await to_thread(self._append, path, b"")  # An empty upload has no chunks.
            yield path
        finally:
            await to_thread(path.unlink, missing_ok=True)

    def _append(self, path: Path, chunk: bytes) -> None:
        with disk_errors():
            if shutil.disk_usage(self._folder).free < _HEADROOM_BYTES:
                raise StoreFull(f"{self._folder} has under {_HEADROOM_BYTES >> 20} MB free")
            with path.open("ab") as file:
                file.write(chunk)


class DiskStore:
    def __init__(self, data_folder: Path) -> None:
        """Blocks. Raises OperatorError."""
        self._folder = data_folder
        self.media_folder = data_folder / "media"
        with _operator_errors(self.media_folder):
            self.media_folder.mkdir(parents=True, exist_ok=True)

    async def keep(self, file_id: str, spooled: Path) -> None:
        with disk_errors():
            await to_thread(_move_across, spooled, self._folder / location(file_id))

    async def has(self, file_id: str) -> bool:
        with disk_errors():
            return await to_thread((self._folder / location(file_id)).exists)

    async def having(self, file_ids: Iterable[str]) -> list[str]:
        here = (each for each in file_ids if (self._folder / location(each)).exists())
        with disk_errors():
            return await to_thread(list, here)

    async def read(self, file_id: str, span: range) -> AsyncGenerator[bytes, None]:
        path = self._folder / location(file_id)
        with disk_errors(), await to_thread(path.open, "rb") as file:
            for start in span[::CHUNK_BYTES]:
                wanted = min(CHUNK_BYTES, span.stop - start)
                chunk = await to_thread(os.pread, file.fileno(), wanted, start)
                if len(chunk) < wanted:
                    raise StoreError(f"{path} is shorter than when it was uploaded")
                yield chunk

    async def remove(self, file_id: str) -> None:
        with disk_errors():
            await to_thread((self._folder / location(file_id)).unlink, missing_ok=True)


def move_durably(source: Path, target: Path) -> None:
    sync(source)
    target.parent.mkdir(exist_ok=True)
    source.rename(target)
    sync(target.parent)
    sync(target.parent.parent)


def _move_across(source: Path, target: Path) -> None:
    """Like `move_durably`, to a folder that may be on another volume."""
    target.parent.mkdir(exist_ok=True)
    try:
        shutil.move(source, target, shutil.copyfile)
    except OSError:
        target.unlink(missing_ok=True)
        raise
    for path in (target, target.parent, target.parent.parent):
        sync(path)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FileMissing(str(error)) from error
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise (StoreFull if is_full else StoreError)(str(error)) from error


@contextmanager
def _operator_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OperatorError(f"Cannot use {folder}: {error.strerror}.") from error
