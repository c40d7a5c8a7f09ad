"""Reads files in a child process, so that one which hangs or crashes a parser fails alone."""

import asyncio
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import msgpack

from agent.knowledge.chunks import Chunk
from agent.knowledge.reading.formats import is_readable
from agent.knowledge.reading.limits import DEADLINE_SECONDS, UnreadableFile
from agent.knowledge.reading.wire import LENGTH, Batch, Job, frame

__all__ = ["FileReader", "UnreadableFile", "is_readable"]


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

    async def read(self, path: Path, name: str) -> list[Chunk]:
        """`name` identifies the file in results. Raises UnreadableFile."""
        return await self._run(Job(name, self._seconds, path=os.fsencode(path)))

    async def read_bytes(
        self, data: bytes, name: str, *, url: str = "", content_type: str = ""
    ) -> list[Chunk]:
        """Read an upload or a fetched page. `content_type` is the HTTP header, with its charset."""
        return await self._run(Job(name, self._seconds, b"", data, url, content_type))

    async def _run(self, job: Job) -> list[Chunk]:
        async with self._turn:
            try:
                async with asyncio.timeout(job.seconds):
                    result = await self._exchange(job)
            except BaseException as error:
                await self._end_child()
                if isinstance(error, TimeoutError):
                    reason = f"reading it took over {job.seconds:g} seconds; split it into parts"
                elif isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                    reason = "it is damaged, or too large to read in the memory allowed"
                else:
                    raise
                raise UnreadableFile(reason) from error
        if result.failure:
            raise UnreadableFile(result.failure)
        return result.chunks

    async def _exchange(self, job: Job) -> Batch:
        if self._child is None or self._child.returncode is not None:
            self._child = await _start_child()
        requests, replies = self._child.stdin, self._child.stdout
        assert requests and replies
        requests.write(frame(job))
        await requests.drain()
        chunks: list[Chunk] = []
        while True:
            (length,) = LENGTH.unpack(await replies.readexactly(LENGTH.size))
            batch = msgpack.decode(await replies.readexactly(length), type=Batch)
            if not batch.chunks:
                return Batch(chunks, batch.failure)
            chunks += batch.chunks

    async def _end_child(self) -> None:
        child, self._child = self._child, None
        if child and child.stdin and child.stdout:
            with suppress(ProcessLookupError):
                child.kill()
            child.stdin.close()
            await child.stdout.read()  # An unread pipe would keep `wait` from returning.
            await child.wait()


async def _start_child() -> Process:
    # -P keeps the current folder, which may be the one being read, out of the import path.
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "agent.knowledge.reading.child"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
