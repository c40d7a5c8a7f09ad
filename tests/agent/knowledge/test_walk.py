"""What the walk adds to a search, as knowledge, weights and blocks change."""

import asyncio

import numpy as np
import pytest

from agent.knowledge import edits
from agent.knowledge.chunks import Chunk
from agent.knowledge.examples import Example, teach
from agent.knowledge.graph import blocks, follower
from agent.knowledge.graph.edges import join
from agent.knowledge.graph.rows import NodeRows, in_order
from agent.knowledge.graph.sensitive import SensitiveWords
from agent.knowledge.graph.weights import EdgeWeights
from agent.knowledge.items import Target
from agent.knowledge.keys import node_key
from agent.knowledge.live_chunks import LiveChunks
from protocol.errors import Refused
from tests.support.databases import on_sqlite
from tests.support.graphs import put_file
from tests.support.knowledge import BOT, faq, live_ids
from tests.support.libraries import found

QUESTION = "Does the Metro bicycle fold?"
FILES = {
    "metro.md": "# Metro bicycle\n\nThe Metro uses [this frame](frame.md).",
    "frame.md": "# Frame\n\nSteel, made by Acme, with [hinges](hinge.md).",
    "hinge.md": "# Hinges\n\nThey fold flat.",
}


@pytest.fixture(autouse=True)
async def bicycles(knowledge):
    for name, text in FILES.items():
        await put_file(knowledge, f"/kb/{name}", text)


async def related(library, question=QUESTION):
    await library.graph.settle()
    return {hit.chunk.title: hit for hit in (await library.search(question, [], 1)).related}


async def test_it_adds_linked_pages_and_changes_no_hit(library):
    added = await related(library)
    assert [(step.edge, step.id) for step in added["Hinges"].via] == [
        ("hit", "metro.md"),
        ("link", "frame.md"),
        ("link", "hinge.md"),
    ]
    walked = await library.search(QUESTION, [], 1)
    assert added["Frame"].score == 2 * added["Hinges"].score == walked.confidence / 2
    library.graph.is_on = False
    assert await library.search(QUESTION, [], 1) == walked._replace(related=(), sequel=None)


@on_sqlite
async def test_what_neither_an_author_nor_the_question_points_to_is_left_out(library):
    assert list(await related(library, "Metro bicycle")) == ["Frame"]


@on_sqlite
async def test_an_unnumbered_section_comes_only_to_a_question_about_order(knowledge, library):
    await put_file(
        knowledge, "/kb/tea.md", "# Boil\n\nHot.\n\n# Steep\n\nWait.\n\n# Pour\n\nSlowly."
    )
    asked = ["steep", "steep, and next?", "before I steep"]
    assert [list(await related(library, one)) for one in asked] == [[], ["Pour"], ["Boil"]]


@on_sqlite
async def test_a_link_to_a_long_page_lands_on_the_section_that_was_asked_for(knowledge, library):
    sections = "".join(f"## Part {n}\n\nAbout it.\n\n" for n in range(20))
    await put_file(knowledge, "/kb/frame.md", f"{sections}## Storing\n\nIt can fold.")
    assert next(iter(await related(library))) == "frame › Storing"


async def test_it_follows_another_process_and_sql_keeps_up(knowledge, rival, library):
    await related(library)
    await edits.change_item(rival, BOT, Target("frame.md"), text="Now in titanium.")
    assert (await related(library))["Frame"].chunk.text == "Now in titanium."
    await rival.remove(BOT, "/kb/frame.md")
    assert await related(library) == {}
    rows = NodeRows(knowledge.database, BOT)
    assert sorted(await rows.ids()) == sorted(await live_ids(knowledge))
    await library.erase()
    assert len(await rows.ids()) == 0


async def test_a_graph_that_is_behind_hands_on_nothing_old(rival, library, monkeypatch):
    await related(library)
    monkeypatch.setattr(follower, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(follower, "make_rows", lambda *_: asyncio.Future())
    await edits.change_item(rival, BOT, Target("frame.md"), text="Now in titanium.")
    await library.load_keywords()
    result = await library.search(QUESTION, [], 1)
    assert result.hits and not result.related


async def test_a_large_change_is_built_apart_and_a_restart_reads_it(
    knowledge, new_library, monkeypatch
):
    monkeypatch.setattr(follower, "_SMALL_CHANGE", 2)
    monkeypatch.setattr(follower, "make_rows", None)
    first = await new_library().graph.settle()
    monkeypatch.setattr(follower, "build_apart", None)
    for again in await new_library().graph.settle(), await read_graph(knowledge, BOT):
        assert len(again.keys) == 3 and np.array_equal(again.targets, first.targets)


@on_sqlite
async def test_weights_steer_it_and_outlast_other_changes(knowledge, library):
    metro = (await library.search(QUESTION, [], 1)).hits[0].chunk
    ends = [np.array([node_key(c)]) for c in (metro, (await related(library))["Frame"].chunk)]
    stamp, library.graph.weights = library.graph.stamp, EdgeWeights.of(*ends, [0.01])
    assert library.graph.stamp != stamp
    await teach(knowledge, BOT, [Example("tubes", ["frame.md"]), Example("bike", ["metro.md"])])
    await knowledge.put(BOT, "other", [Chunk("other", "Other", "Something else.")])
    assert await related(library) == {}
    library.graph.weights = EdgeWeights()
    assert "Frame" in await related(library)


@pytest.mark.parametrize(("word", "left"), [("ACME", []), ("flat", ["Frame"]), ("uses", [])])
@on_sqlite
async def test_a_sensitive_word_prunes_each_path_through_it(library, word, left):
    library.graph.sensitive = SensitiveWords([word])
    assert list(await related(library)) == left
    assert (await found(library, QUESTION))[0] == "metro.md"


async def test_a_blocked_document_is_neither_found_nor_walked_through(knowledge, rival, library):
    await related(library)
    await blocks.block(rival, BOT, ["frame.md"])
    assert not (await library.search(QUESTION, [], 1)).related
    await put_file(rival, "/kb/frame.md", FILES["frame.md"] + " New.")
    assert await found(library, "steel Acme") == [] and await related(library) == {}
    await blocks.unblock(rival, BOT, ["frame.md"])
    assert await found(library, "steel Acme") == ["frame.md"] and await related(library)


async def test_a_wrong_id_blocks_and_unblocks_nothing(knowledge):
    await knowledge.put(BOT, "s", [faq("a")])
    await blocks.block(knowledge, BOT, ["a", "a"])
    for change, known in (blocks.block, "frame.md"), (blocks.unblock, "a"):
        with pytest.raises(Refused, match="typo"):
            await change(knowledge, BOT, [known, "typo"])
    assert [block.id for block in await blocks.list_blocks(knowledge, BOT)] == ["a"]


async def read_graph(store, bot_id):
    """As SQL holds it, with no follower."""
    live = LiveChunks(store, bot_id)
    await live.read()
    order = in_order(ids for _, ids in sorted(live.manifests.items()))
    return join(await NodeRows(store.database, bot_id).read(order), order)
