"""Background work that repeats, and outlives a failure."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from storage.database import DATABASE_ERRORS, driver_error
from storage.lookout import LOOK_SECONDS, Watch

log = logging.getLogger(__name__)


async def repeat(
    job: Callable[[], Awaitable[None]], seconds: float, watch: Watch | None = None
) -> None:
    """Rests for about `seconds` before each run, and then until the `watch` is due."""
    name = getattr(job, "func", job).__qualname__
    while True:
        await asyncio.sleep(on_the_beat(seconds))
        if watch:
            await watch.wait()
        try:
            await job()
            continue
        except DATABASE_ERRORS as error:
            log.warning("%s will be tried again: %s", name, driver_error(error))
        except Exception:
            log.exception("%s failed", name)
        if watch:
            watch.wake()


def on_the_beat(seconds: float) -> float:
    """Shortened so that timers go off together, since each waking costs more than most jobs."""
    if seconds < LOOK_SECONDS:
        return seconds
    return seconds - (asyncio.get_running_loop().time() + seconds) % LOOK_SECONDS


async def rest(has_work: asyncio.Event, seconds: float | None) -> None:
    """Until there is work, or for that long. Work that comes afterwards ends the next rest."""
    with suppress(TimeoutError):
        # Python 3.11's `wait_for` loses a cancellation that comes together with work.
        async with asyncio.timeout(seconds):
            await has_work.wait()
    has_work.clear()
