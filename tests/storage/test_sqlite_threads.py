"""The thread behind a SQLite connection."""

import asyncio
from threading import Event

from storage.sqlite_threads import SqliteConnection


async def test_a_close_ends_when_the_connection_is_stopped_under_it():
    """SQLAlchemy does both to a query that is cancelled twice, as when a server stops."""
    connection, may_end = await SqliteConnection(":memory:"), Event()
    query = asyncio.create_task(connection.visit(lambda _: may_end.wait()))
    closing = asyncio.create_task(connection.close())
    await asyncio.sleep(0)
    stopping = connection.stop()
    may_end.set()
    async with asyncio.timeout(10):
        await asyncio.gather(query, closing, stopping)
