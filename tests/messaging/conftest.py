import pytest

from storage.database import Database


@pytest.fixture
def people(server, connect, transport):
    """Connects that many new users over the transport under test."""

    async def make(count):
        return [await connect(transport, server) for _ in range(count)]

    return make


@pytest.fixture
async def stored(server):
    """The shared server's database, for what only an operator can set."""
    url = server.settings.get("FEIDA_DATABASE_URL")
    database = Database.mysql(url) if url else Database.sqlite(server.data / "feida.db")
    yield database
    await database.close()
