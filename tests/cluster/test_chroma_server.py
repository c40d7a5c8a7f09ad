"""Vectors in a real Chroma server. The workers' shelves run here, with a stand-in encoder."""

import asyncio
import subprocess
import sys

import numpy as np
import pytest

from agent.bots.store import BotStore
from agent.knowledge.chunks import Chunk
from agent.knowledge.keys import digest
from agent.knowledge.meaning.chroma_server import ChromaUnavailable, check_chroma
from agent.knowledge.meaning.wire import Order, Request
from agent.knowledge.store import KnowledgeStore
from tests.support.libraries import until
from tests.support.server import clean_environment, free_port


class ChromaServer:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self, folder):
        flags = ["--path", folder, "--host", "127.0.0.1", "--port", str(self.port)]
        # What `chroma run` calls, without its second of imports.
        run = "import chromadb_rust_bindings as rust, sys; rust.cli(['chroma', *sys.argv[1:]])"
        self.process = subprocess.Popen(
            [sys.executable, "-c", run, "run", *flags],
            stdout=subprocess.DEVNULL,
            env=clean_environment({"ANONYMIZED_TELEMETRY": "False"}),
        )

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def chroma(tmp_path):
    (server := ChromaServer()).start(tmp_path / "chroma")
    yield server
    server.kill()


async def test_holders_share_a_collection_that_outlasts_an_outage_and_an_emptying(
    chroma, mysql, migrated, tmp_path, monkeypatch
):
    from agent.knowledge.meaning import shelf
    from agent.knowledge.meaning.encoder import Card

    encoded = []

    class Encoder:
        card, digest = Card("", 99, 8, 0, "", "", 0), "e"

        def __init__(self, folder):
            pass

        def encode(self, texts):
            encoded.extend(texts)
            return np.stack([np.random.default_rng(abs(digest(t))).normal(size=8) for t in texts])

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(shelf, "Encoder", Encoder)
    monkeypatch.setattr(shelf, "is_converted", bool)
    monkeypatch.setattr(shelf, "_RETRY_SECONDS", 0.1)
    monkeypatch.setattr(shelf, "_AUDIT_SECONDS", 0.1)
    ours, theirs = await migrated.mysql(mysql), await migrated.sqlite(tmp_path / "other.db")
    for database, count in ((ours, 40), (theirs, 3)):
        await BotStore(database).register_built_in()
        chunks = [Chunk(f"d{n}", "", f"Passage {n} of {count}.") for n in range(count)]
        await KnowledgeStore(database).put("assistant", "all", chunks)
    shelves = [
        await shelf.Shelf.open(Order(database.engine.url, tmp_path, tmp_path, chroma.url))
        for database in (ours, ours, theirs)
    ]
    bots = [each.followed(Request(0, "assistant", "stand-in", True)) for each in shelves]

    def sizes():
        return sorted(each.count() for each in shelves[0]._chroma.client.list_collections())

    async def all_serve(version=1):
        await until(lambda: [bot.status.version for bot in bots] == [version, version, 1])

    try:
        await all_serve()
        assert (sizes(), len(encoded)) == ([3, 40], 43)
        assert not (tmp_path / "vectors").exists()

        chroma.kill()
        await until(lambda: all(bot.status.state == "unavailable" for bot in bots))
        with pytest.raises(ChromaUnavailable, match="does not answer"):
            check_chroma(chroma.url)
        chunks = [Chunk(f"d{n}", "", f"Passage {n} of 40.") for n in range(30)]
        await KnowledgeStore(ours).put("assistant", "all", chunks)
        chroma.start(tmp_path / "empty")
        await all_serve(2)
        assert (sizes(), len(encoded)) == ([3, 30], 43)

        collection = bots[0].follower.index._collection
        collection.delete(collection.get(limit=5)["ids"])
        await until(lambda: sizes() == [3, 30])

        shelves[1].forget("assistant")
        await shelves[1].drop("assistant")
        assert sizes() == [3, 30]
    finally:
        for bot in bots:
            bot.task.cancel()
        await asyncio.wait([bot.task for bot in bots])
        for database in (ours, theirs, *(each._store.database for each in shelves)):
            await database.close()
