"""Starts an import's process at low priority, follows it, and makes sure that it ends."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE
from collections.abc import AsyncGenerator
from contextlib import suppress

import msgspec

from agent.knowledge.imports import child
from agent.knowledge.imports.child import Order, Step

_NICENESS = 10
_MAX_STEP_BYTES = 2**26


class ProcessLost(Exception):
    """It crashed or was killed, so the import may go better another time."""


async def steps_of(order: Order) -> AsyncGenerator[Step, None]:
    """Closing the generator kills the process. Raises ProcessLost."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", child.__name__),
        stdin=PIPE,
        stdout=PIPE,
        limit=_MAX_STEP_BYTES,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert process.stdin and process.stdout
    try:
        with suppress(OSError):  # It is gone already, or lower still.
            os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
        process.stdin.write(pickle.dumps(order))
        while (line := await process.stdout.readline()).endswith(b"\n"):
            yield msgspec.json.decode(line, type=Step)
        if code := await process.wait():
            raise ProcessLost(f"exit code {code}")
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
        process.stdin.close()
