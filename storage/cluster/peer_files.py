"""The disk store of a cluster: a file that is not on this node's disk is asked of the others.

With a volume that the nodes share, none has to be. Without one, a file is only as safe and as
reachable as the node that took it, and `warn_if_apart` says so.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, suppress
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from protocol.errors import Refused
from storage.cluster.bus import Unreachable
from storage.cluster.membership import Cluster
from storage.cluster.removed_files import list_as_removed
from storage.database import Database
from storage.files import CHUNK_BYTES, DiskStore, FileMissing, Spool, StoreError

log = logging.getLogger(__name__)

_FileId: TypeAlias = Annotated[str, Meta(pattern="^[0-9a-f]{32}$")]
_ASK_SECONDS = 3
_CHUNK_SECONDS = 10
_CHUNKS_AT_ONCE = 4  # They share the bus with every push.


class _FindFile(Struct):
    id: _FileId


class _Found(Struct):
    number: int
    has_it: bool


class _ReadFile(Struct):
    id: _FileId
    start: int
    stop: int


class _RemoveFile(Struct):
    id: _FileId


class PeerStore:
    def __init__(self, disk: DiskStore, database: Database, cluster: Cluster) -> None:
        self.keep = disk.keep
        self._disk = disk
        self._database = database
        self._cluster = cluster
        self._fetching = asyncio.Semaphore(_CHUNKS_AT_ONCE)
        cluster.bus.answer(_FindFile, self._find_here)
        cluster.bus.answer(_ReadFile, self._read_here)
        cluster.bus.answer(_RemoveFile, self._remove_here)

    async def read(self, file_id: str, span: range) -> AsyncGenerator[bytes, None]:
        read = self._disk.read if await self._disk.has(file_id) else self._fetch
        async with aclosing(read(file_id, span)) as chunks:
            async for chunk in chunks:
                yield chunk

    async def remove(self, file_id: str) -> None:
        await list_as_removed(self._database, file_id)
        had_it = await self._remove_here(question := _RemoveFile(file_id))
        answers = await self._cluster.ask_others(question, bool, _ASK_SECONDS)
        if None in answers and not (had_it or any(answers)):
            raise StoreError("a node that may have the file is not answering")

    async def warn_if_apart(self, spool: Spool) -> None:
        """Stores an empty file, and asks the others whether they see it."""
        if len(self._cluster.nodes) == 1:
            return
        probe = secrets.token_hex(16)
        with suppress(StoreError):  # An upload will report it.
            try:
                async with spool.holding(probe, _nothing()) as path:
                    await self.keep(probe, path)
                found = await self._cluster.ask_others(_FindFile(probe), _Found, _ASK_SECONDS)
            finally:
                await self._disk.remove(probe)
            if any(each and not each.has_it for each in found):
                log.warning(
                    "The nodes do not share their uploaded files, so a file can be read only while "
                    "the node that took it runs. Set FEIDA_S3_ENDPOINT, FEIDA_S3_BUCKET, "
                    "FEIDA_S3_ACCESS_KEY and FEIDA_S3_SECRET_KEY on every node, or mount one "
                    "shared volume on each at %s.",
                    self._disk.media_folder,
                )

    async def _fetch(self, file_id: str, span: range) -> AsyncGenerator[bytes, None]:
        found = await self._cluster.ask_others(_FindFile(file_id), _Found, _ASK_SECONDS)
        if (holder := next((each for each in found if each and each.has_it), None)) is None:
            if None in found:
                raise StoreError("a node that may have the file is not answering")
            raise FileMissing("no running node has the file in its media folder")
        for start in span[::CHUNK_BYTES]:
            question = _ReadFile(file_id, start, min(start + CHUNK_BYTES, span.stop))
            try:
                async with self._fetching:
                    chunk = await self._cluster.bus.ask(
                        holder.number, question, bytes, _CHUNK_SECONDS
                    )
            except (Unreachable, Refused) as error:
                raise StoreError(f"node {holder.number} did not send the file") from error
            yield chunk

    async def _find_here(self, question: _FindFile) -> _Found:
        return _Found(self._cluster.node.number, await self._disk.has(question.id))

    async def _read_here(self, question: _ReadFile) -> bytes:
        span = range(question.start, question.stop)[:CHUNK_BYTES]
        return b"".join([chunk async for chunk in self._disk.read(question.id, span)])

    async def _remove_here(self, question: _RemoveFile) -> bool:
        had_it = await self._disk.has(question.id)
        await self._disk.remove(question.id)
        return had_it


async def _nothing() -> AsyncIterator[bytes]:
    yield b""
