"""Search by meaning, with the real encoder and ChromaDB. A worker is slow to start, so each test
follows one through several events."""

import asyncio
import shutil
import sqlite3
from contextlib import closing

import psutil
from sqlalchemy import select

from agent.knowledge.chunks import Chunk
from storage.knowledge_tables import embeddings
from tests.support import processes
from tests.support.databases import on_sqlite
from tests.support.knowledge import BOT
from tests.support.libraries import ENCODER, children_running, found, until
from tests.support.server import FEIDA, clean_environment

KNOWLEDGE = [
    Chunk("pets", "", "Dogs and cats are welcome in every room."),
    Chunk("parking", "", "The garage holds forty vehicles."),
    Chunk("breakfast", "", "早餐从七点开始供应。"),
]


async def stored_vectors(knowledge):
    return dict(await knowledge.database.rows(select(embeddings.c.digest, embeddings.c.vector)))


def collections(indexes):
    with closing(sqlite3.connect(indexes / "vectors" / "chroma.sqlite3")) as chroma:
        return chroma.execute("SELECT count(*) FROM collections").fetchone()[0]


@on_sqlite
async def test_vectors_find_paraphrases_and_follow_each_change(knowledge, new_library, tmp_path):
    await knowledge.put(BOT, "hotel", KNOWLEDGE)
    library = new_library(ENCODER)
    by_keywords = new_library(in_same_process=True)
    await library.settle()
    for question, expected in {"bring my puppy?": "pets", "哪里停车": "parking"}.items():
        assert await found(by_keywords, question) == []
        assert (await found(library, question))[0] == expected
    assert (library.status.method, by_keywords.status.method) == ("hybrid", "keywords")

    # A burst is served whole. What a flood leaves to keywords is searched again afterwards.
    flood = [f"bring my puppy {number}?" for number in range(60)]
    await asyncio.gather(*(found(library, question) for question in flood[:10]))
    assert library.counts.without_encoder == 0
    (worker,) = children_running(psutil.Process(), "meaning.worker")
    worker.suspend()
    flooding = asyncio.gather(*(found(library, question) for question in flood[10:]))
    await until(lambda: library.counts.without_encoder)
    worker.resume()
    await flooding
    await library.settle()
    assert {(await found(library, question))[0] for question in flood} == {"pets"}

    # Encoding a text again would put its own vector back.
    mark = next(iter((await stored_vectors(knowledge)).values()))
    async with knowledge.database.transaction() as connection:
        await connection.execute(embeddings.update().values(vector=mark))
    moved = Chunk("animals", "", KNOWLEDGE[0].text)
    await knowledge.put(BOT, "hotel", [moved, KNOWLEDGE[2], Chunk("pool", "", "Swim until ten.")])
    assert "parking" not in await found(library, "garage")
    await library.settle()
    assert sorted(v == mark for v in (await stored_vectors(knowledge)).values()) == [0, 1, 1]

    joined, other = new_library(ENCODER), new_library("/another/encoder")
    await joined.settle()
    await other.settle()
    assert (await found(joined, "游泳"))[0] == "pool"
    assert len(children_running(psutil.Process(), "meaning.worker")) == 1
    assert ENCODER in other.status.vectors.reason

    for encoder, state in {"/missing": "unavailable", "off": "off", ENCODER: "serving"}.items():
        library.encoder = encoder
        await library.settle()
        assert library.status.vectors.state == state
        assert (await found(library, "swim"))[0] == "pool"

    assert collections(tmp_path) == len(list(tmp_path.glob("vectors/*/"))) == 1
    await library.erase()
    assert (collections(tmp_path), await stored_vectors(knowledge)) == (0, {})
    assert [*tmp_path.glob("*.keywords-*/"), *tmp_path.glob("vectors/*/")] == []


def status_of(server):
    return server.request("/api/status")[1]["search"]["assistant"]


def search(server, query):
    _, reply = server.request("/api/search", {"query": query})
    return reply["method"], [result["text"] for result in reply["results"]]


async def test_a_server_starts_offline_and_outlives_its_worker_and_its_vectors(
    new_server, tmp_path
):
    saved = processes.run(
        [*FEIDA, "encoder", "--to", "saved"],
        env=clean_environment({"FEIDA_ENCODER": ENCODER}),
        cwd=tmp_path,
    )
    assert saved.returncode == 0, saved.stderr
    server = new_server(
        {
            "FEIDA_ENCODER": str(tmp_path / "saved"),
            "FEIDA_ENCODER_CACHE": str(tmp_path / "empty"),
            "HF_HUB_OFFLINE": "1",
        }
    ).start()

    def is_hybrid():
        return "pets" in str(server.request("/api/search", {"query": "小狗"})[1]["results"][:1])

    entry = {"question": "Are dogs allowed?", "answer": "Yes.", "id": "pets"}
    assert server.request("/api/knowledge/items", entry)[0] == 201
    await until(is_hybrid)
    assert status_of(server)["method"] == "hybrid"

    (worker,) = children_running(psutil.Process(server.process.pid), "meaning.worker")
    worker.kill()
    shutil.rmtree(server.data / "indexes" / "vectors")
    await until(lambda: status_of(server)["vectors"]["state"] == "unavailable")
    assert status_of(server)["method"] == "keywords"
    assert search(server, "dog") == ("keywords", ["Yes."])
    await until(is_hybrid)

    (worker,) = children_running(psutil.Process(server.process.pid), "meaning.worker")
    assert server.stop() == 0
    await asyncio.to_thread(worker.wait, 30)
    assert "Traceback" not in server.log
    shutil.rmtree(tmp_path / "saved")


@on_sqlite
def test_status_is_for_operators_and_says_that_the_encoder_is_off(server):
    assert status_of(server) == {
        "method": "keywords",
        "encoder": "off",
        "vectors": {"state": "off", "reason": "the encoder is set to off"},
        "chunks_to_index": 0,
    }
    assert server.request("/api/status", key=None)[0] == 401
    assert server.request("/api/status", key=server.guest().token)[0] in (401, 403)
