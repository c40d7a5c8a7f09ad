"""Reads files in a child process, so that one which hangs or crashes a parser fails alone."""

import asyncio
import os
from asyncio.subprocess import Process
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from msgspec import msgpack

from agent.knowledge.chunks import Chunk
from agent.knowledge.processes import end_child, start_child
from agent.knowledge.reading.kinds import is_readable
from agent.knowledge.reading.limits import DEADLINE_SECONDS, UnreadableFile, check_size
from agent.knowledge.reading.wire import LENGTH, Batch, Job, frame

__all__ = ["FileReader", "Reading", "UnreadableFile", "is_readable"]


class Reading(list[Chunk]):
    """A file's chunks."""

    notes: Sequence[str] = ()
    """What was left out of them and why, for the operator."""


class FileReader:
    """Reads one file at a time. Its child starts on first use, and is replaced if it is lost.

    Cancelling a read kills the child, and leaves the reader usable.
    """

    def __init__(self, seconds: float = DEADLINE_SECONDS) -> None:
        self._seconds = seconds
        self._child: Process | None = None
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._end_child()

    async def read(self, path: Path, name: str) -> Reading:
        """`name` identifies the file in results. Raises UnreadableFile."""
        return await self._run(Job(name, self._seconds, path=os.fsencode(path)))

    async def read_bytes(
        self, data: bytes, name: str, *, url: str = "", content_type: str = ""
    ) -> Reading:
        """Read an upload or a fetched page. `content_type` is the HTTP header, with its charset."""
        check_size(len(data))
        return await self._run(Job(name, self._seconds, b"", data, url, content_type))

    async def _run(self, job: Job) -> Reading:
        async with self._turn:
            try:
                async with asyncio.timeout(job.seconds):
                    reading, failure = await self._exchange(job)
            except BaseException as error:
                await self._end_child()
                if isinstance(error, TimeoutError):
                    reason = f"reading it took over {job.seconds:g} seconds; split it into parts"
                elif isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                    reason = "it is damaged, or too large to read in the memory allowed"
                else:
                    raise
                raise UnreadableFile(reason) from error
        if failure:
            raise UnreadableFile(failure)
        return reading

    async def _exchange(self, job: Job) -> tuple[Reading, str]:
        if self._child is None or self._child.returncode is not None:
            await self._end_child()
            self._child = await start_child("agent.knowledge.reading.child", is_quiet=True)
        requests, replies = self._child.stdin, self._child.stdout
        assert requests and replies
        requests.write(frame(job))
        await requests.drain()
        reading = Reading()
        while True:
            (length,) = LENGTH.unpack(await replies.readexactly(LENGTH.size))
            batch = msgpack.decode(await replies.readexactly(length), type=Batch)
            if not batch.chunks:
                reading.notes = batch.notes
                return reading, batch.failure
            reading += batch.chunks

    async def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            await end_child(child)
