"""The database as a child process that builds an index uses it."""

import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import URL

from storage.database import Database, driver_error

log = logging.getLogger(__name__)


@asynccontextmanager
async def database_for(job: str, url: URL) -> AsyncIterator[Database]:
    """A failure inside ends the process. It says why in the log, since its stderr goes nowhere."""
    database = Database(url)
    try:
        yield database
    except Exception as error:
        log.error("Could not %s: %s", job, driver_error(error))
        sys.exit(1)
    finally:
        await database.close()
