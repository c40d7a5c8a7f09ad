"""Background work that repeats, and outlives a failure."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from storage.database import DATABASE_ERRORS, driver_error

log = logging.getLogger(__name__)


async def repeat(job: Callable[[], Awaitable[None]], seconds: float) -> None:
    name = getattr(job, "func", job).__qualname__
    while True:
        await asyncio.sleep(seconds)
        try:
            await job()
        except DATABASE_ERRORS as error:
            log.warning("%s will be tried again: %s", name, driver_error(error))
        except Exception:
            log.exception("%s failed", name)


async def rest(has_work: asyncio.Event, seconds: float | None) -> None:
    """Until there is work, or for that long. Work that comes afterwards ends the next rest."""
    with suppress(TimeoutError):
        # Python 3.11's `wait_for` loses a cancellation that comes together with work.
        async with asyncio.timeout(seconds):
            await has_work.wait()
    has_work.clear()
