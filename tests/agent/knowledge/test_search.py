"""Search and quoting, over a real database and a real index."""

import shutil

import pytest

from agent.bots import ASSISTANT, register
from agent.knowledge.chunks import Chunk
from agent.knowledge.library import Library
from agent.knowledge.quoting import quote
from agent.knowledge.store import KnowledgeStore
from messaging.users import Users
from storage.knowledge_tables import chunks

FILLER = "Our story began long ago in a small town by the sea, far from any city. " * 7
DOCUMENTS = {
    "return": "退货需要在七天内申请。",
    "model": "型号 XR-200 支持快充。",
    "stems": "Parcels are shipped on weekdays.",
    "prose": f"{FILLER}The warranty lasts two years. {FILLER}",
    "steps": f"{FILLER}\n\nTo reset the router:\n\n1. Unplug it.\n2. Wait.\n3. Plug it in.\n\nBye.",
    "table": f"{FILLER}\n\n| Plan | Seats |\n| --- | --- |\n| Basic | 3 |\n| Gold | 20 |\n",
}


@pytest.fixture
async def store(database):
    await register(database, Users(database), ASSISTANT)
    store = KnowledgeStore(database)
    await store.put("assistant", "all", [Chunk(name, "", text) for name, text in DOCUMENTS.items()])
    return store


@pytest.fixture
def library(store, tmp_path):
    return Library(store, "assistant", tmp_path)


async def found(library, query):
    return [hit.chunk.document_id for hit in await library.search(query, "", 3)]


async def test_words_are_found_in_any_form(library):
    queries = {
        "怎么退货": "return",
        "ｘｒ２００快充": "model",
        "xr-200": "model",
        "SHIPPING parcel": "stems",
    }
    assert {query: (await found(library, query))[0] for query in queries} == queries


async def test_query_syntax_is_only_text(library):
    assert await found(library, 'terms:* "退货 -(') == ["return"]
    assert await found(library, "?!") == []


async def test_a_quote_is_the_sentence_the_steps_or_the_row_that_answers(library):
    async def quoted(question):
        return quote((await library.search(question, "", 1))[0])

    assert (await quoted("How long is the warranty?")).startswith("The warranty lasts two years.")
    assert (await quoted("How do I reset the router?")).endswith(
        "1. Unplug it.\n2. Wait.\n3. Plug it in."
    )
    assert (
        await quoted("How many seats has Gold?") == "| Plan | Seats |\n| --- | --- |\n| Gold | 20 |"
    )


async def test_ingesting_again_replaces_a_source_and_leaves_the_others(store, library, database):
    assert (await store.put("assistant", "b", [Chunk("old", "", "zebra")])).status == "added"
    assert await found(library, "zebra") == ["old"]
    assert (await store.put("assistant", "b", [Chunk("new", "", "zebra")])).status == "replaced"
    assert (await store.put("assistant", "b", [Chunk("new", "", "zebra")])).status == "unchanged"
    assert await found(library, "zebra 退货") == ["return", "new"]
    assert len(await database.rows(chunks.select())) == len(DOCUMENTS) + 1

    await store.remove("assistant", "b")
    assert await found(library, "zebra 退货") == ["return"]


@pytest.mark.parametrize("damage", ["deleted", "corrupt"])
async def test_a_lost_index_is_rebuilt_from_sql(store, library, tmp_path, damage):
    await library.refresh()
    (meta,) = tmp_path.glob("*/meta.json")
    if damage == "deleted":
        shutil.rmtree(meta.parent)
    else:
        meta.write_text("not an index")
    assert await found(Library(store, "assistant", tmp_path), "退货") == ["return"]
