"""A knowledge store for each test. A migration is slow, so they share a database and empty it."""

import pytest
from sqlalchemy import select

from agent.bots import ASSISTANT
from agent.bots.store import BotStore
from agent.knowledge.chunks import Chunk
from agent.knowledge.store import KnowledgeStore
from storage import graph_tables, learning_tables, vote_tables
from storage import knowledge_tables as tables
from storage.database import Database
from storage.schema import migrate

BOT = ASSISTANT.id
_TABLES = (
    tables.sources,
    tables.chunks,
    tables.loose_chunks,
    tables.edits,
    tables.examples,
    tables.embeddings,
    graph_tables.nodes,
    graph_tables.blocks,
    vote_tables.votes,
    vote_tables.vote_heads,
    learning_tables.weight_heads,
    learning_tables.weight_sets,
    learning_tables.weight_parts,
    learning_tables.voted_questions,
)


@pytest.fixture(scope="session")
def open_shared(new_database, tmp_path_factory):
    url = new_database().get("FEIDA_DATABASE_URL")
    path = tmp_path_factory.mktemp("knowledge") / "feida.db"
    return lambda: Database.mysql(url) if url else Database.sqlite(path)


@pytest.fixture
async def knowledge(open_shared):
    database = open_shared()
    await migrate(database)
    await BotStore(database).register_built_in()
    async with database.transaction() as connection:
        for table in _TABLES:
            await connection.execute(table.delete())
    yield KnowledgeStore(database)
    await database.close()


@pytest.fixture
async def rival(knowledge, open_shared):
    """The same data, with connections and locks of its own, as another process has."""
    database = open_shared()
    yield KnowledgeStore(database)
    await database.close()


def faq(name, answer="Yes."):
    return Chunk(name, f"{name}?", answer, f"{name}?")


async def live_ids(store, bot=BOT):
    return [chunk_id for each in await store.manifests(bot, -1) for chunk_id in each.ids]


async def live(store, bot=BOT):
    """What search would hold. Fails if a manifest names an erased row."""
    read = await store.read(ids := await live_ids(store, bot))
    return [read[chunk_id] for chunk_id in ids]


async def texts(store):
    return [chunk.text for chunk in await live(store)]


async def stored_ids(store):
    return {row.id for row in await store.database.rows(select(tables.chunks.c.id))}


async def all_that_sql_holds(store):
    return str([await store.database.rows(select(table)) for table in _TABLES])
