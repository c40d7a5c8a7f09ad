"""Starts an import's process at low priority, and follows it."""

from collections.abc import AsyncGenerator

import msgspec

from agent.knowledge.imports import child
from agent.knowledge.imports.child import Order, Step
from agent.knowledge.processes import LOW_PRIORITY, child_process
from storage.errors import PlainError


class ProcessLost(PlainError):
    """It crashed or was killed, so the import may go better another time."""


async def steps_of(order: Order) -> AsyncGenerator[Step, None]:
    """Closing the generator kills the process. Raises ProcessLost."""
    async with child_process(child.__name__, order, LOW_PRIORITY) as process:
        assert process.stdout
        while (line := await process.stdout.readline()).endswith(b"\n"):
            yield msgspec.json.decode(line, type=Step)
        if code := await process.wait():
            raise ProcessLost(f"exit code {code}")
