"""Background work that repeats, and outlives a failure."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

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
