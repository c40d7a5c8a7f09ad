"""The process that runs the parsers: bounded in memory and time, and ended with its parent."""

import ctypes
import gc
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

from msgspec import msgpack

from agent.knowledge.reading.formats import read
from agent.knowledge.reading.limits import MAX_MEMORY_BYTES, UnreadableFile
from agent.knowledge.reading.wire import LENGTH, Batch, Job, frame

_BATCH_CHUNKS = 200
_PR_SET_PDEATHSIG = 1


def main() -> None:
    confine()
    sys.setrecursionlimit(7000)  # Unclosed tags nest, and the HTML parser allows 2,048 levels.
    gc.set_threshold(100_000)  # Parsers make millions of objects that all stay alive.
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not be taken for a reply.
    while header := requests.read(LENGTH.size):
        job = msgpack.decode(requests.read(*LENGTH.unpack(header)), type=Job)
        # The parent keeps the deadline. The alarm is for when the parent is gone.
        signal.alarm(int(job.seconds) + 5)
        replies.writelines(map(frame, _answer(job)))
        replies.flush()
        signal.alarm(0)


def _answer(job: Job) -> Iterator[Batch]:
    try:
        chunks, notes = read(job)
    except UnreadableFile as error:
        yield Batch(failure=str(error))
        return
    # In small parts, so that decoding one never holds up the parent's event loop.
    for start in range(0, len(chunks), _BATCH_CHUNKS):
        yield Batch(chunks[start : start + _BATCH_CHUNKS])
    yield Batch(notes=notes)


def confine() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(ValueError):  # A lower limit is in force, or the system has none.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.nice(5)


if __name__ == "__main__":
    main()
