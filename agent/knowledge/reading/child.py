"""The process that runs the parsers: bounded in memory and time, and ended with its parent."""

import ctypes
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

from msgspec import msgpack

from agent.knowledge.reading.formats import read_file
from agent.knowledge.reading.limits import MAX_MEMORY_BYTES, UnreadableFile
from agent.knowledge.reading.wire import LENGTH, Batch, Job, frame

_BATCH_CHUNKS = 200
_PR_SET_PDEATHSIG = 1


def main() -> None:
    _confine()
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not be taken for a reply.
    while header := requests.read(LENGTH.size):
        job = msgpack.decode(requests.read(*LENGTH.unpack(header)), type=Job)
        # The parent keeps the deadline. The alarm is for when the parent is gone.
        signal.alarm(int(job.seconds) + 5)
        try:
            chunks = read_file(Path(os.fsdecode(job.path) or job.name), job.name, job.data)
            for start in range(0, len(chunks), _BATCH_CHUNKS):
                replies.write(frame(Batch(chunks[start : start + _BATCH_CHUNKS])))
            replies.write(frame(Batch()))
        except UnreadableFile as error:
            replies.write(frame(Batch(failure=str(error))))
        replies.flush()
        signal.alarm(0)


def _confine() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(ValueError):  # A lower limit is in force, or the system has none.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.nice(5)


if __name__ == "__main__":
    main()
