"""Child processes, for work that would hold up chat. None outlives its parent."""

import asyncio
import ctypes
import logging
import os
import pickle
import signal
import sys
import threading
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from storage.telemetry import logs

log = logging.getLogger(__name__)

LOW_PRIORITY = 10
_MAX_LINE_BYTES = 2**26
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Or glibc keeps the freed memory of each index writer's threads apart, tens of MB in all."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """Blocks. glibc would keep what a large piece of work has freed amid the heap."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


async def start_child(module: str, *, is_quiet: bool = False) -> Process:
    """With pipes to and from it. The caller must `end_child` it."""
    # -P keeps the current folder, which may hold anyone's files, out of the import path.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", module),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL if is_quiet else logs.stderr,
        limit=_MAX_LINE_BYTES,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
    fields = {"event": "child_started", "program": module, "pid": process.pid}
    log.debug("Process %d runs %s", process.pid, module, extra=fields)
    return process


async def end_child(process: Process) -> None:
    assert process.stdin and process.stdout
    code = process.returncode  # None if it ends only now.
    with suppress(ProcessLookupError):
        process.kill()
    process.stdin.close()
    await process.stdout.read()  # An unread pipe would keep `wait` from returning.
    if (last_code := await process.wait()) != -signal.SIGKILL:
        code = last_code
    fields = {"event": "child_ended", "pid": process.pid, "code": code}
    level, outcome = (logging.INFO, "failed") if code else (logging.DEBUG, "has ended")
    log.log(level, "Process %d %s", process.pid, outcome, extra=fields)


@asynccontextmanager
async def child_process(module: str, order: object, niceness: int = 0) -> AsyncIterator[Process]:
    """Runs a module that calls `take_order`. Leaving kills it."""
    process = await start_child(module)
    assert process.stdin
    try:
        with suppress(OSError):  # It is gone already, or lower still.
            os.setpriority(os.PRIO_PROCESS, process.pid, niceness)
        process.stdin.write(pickle.dumps(order))
        yield process
    finally:
        await end_child(process)


def take_order() -> Any:
    """What the parent gave `child_process`."""
    # A terminal or a service manager signals the whole group; the parent decides what follows.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    logs.start_in_child()
    order = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    return order


def _end_with_parent() -> None:
    os.read(0, 1)  # The pipe closes however the parent ends.
    os._exit(1)
