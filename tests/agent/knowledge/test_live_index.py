"""The keyword index follows SQL: through damage, replacements, deletions and large imports."""

import asyncio
import shutil

import psutil
import pytest
from filelock import FileLock

from agent.knowledge import edits, indexing
from agent.knowledge.chunks import Chunk
from agent.knowledge.items import Target
from agent.knowledge.keyword_follower import KeywordFollower
from agent.knowledge.keyword_index import FORMAT
from agent.knowledge.processes import child_process
from agent.knowledge.shared_read import SharedRead
from tests.support.databases import on_sqlite
from tests.support.knowledge import BOT, faq
from tests.support.libraries import children_running, found, until

PARTS = [Chunk(f"p{n}", "", f"Part {n} is in bin {n % 7}.") for n in range(400)]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / f"{BOT}.keywords-{FORMAT}"


def _overwrite_start(path):
    data = path.read_bytes()
    path.write_bytes(b"\xff" * (len(data) // 4) + data[len(data) // 4 :])


DAMAGE = {
    "deleted": (None, None),
    "no list of files": ("meta.json", lambda path: path.write_text("{")),
    "a file missing": ("*.idx", lambda path: path.unlink()),
    "a file cut short": ("*.term", lambda path: path.write_bytes(b"")),
    "texts overwritten": ("*.store", _overwrite_start),
}


@on_sqlite
@pytest.mark.parametrize("kind", DAMAGE)
async def test_a_lost_or_damaged_index_is_rebuilt(knowledge, new_library, folder, kind):
    await knowledge.put(BOT, "parts", PARTS[:30])
    await new_library().load_keywords()
    pattern, damage = DAMAGE[kind]
    if pattern:
        (path,) = folder.glob(pattern)
        damage(path)
    else:
        shutil.rmtree(folder)
    library = new_library()
    results = await asyncio.gather(*(found(library, f"part {n}") for n in (11, 12, 13)))
    assert [ids[0] for ids in results] == ["p11", "p12", "p13"]


async def test_each_search_sees_one_whole_version(knowledge, rival, library):
    def edition(number):
        return [Chunk(f"{number} {side}", "", f"Tariff {side} {number}") for side in "ab"]

    async def replace():
        for number in range(1, 8):
            await rival.put(BOT, "tariffs", edition(number))

    await knowledge.put(BOT, "tariffs", edition(0))
    writing, seen = asyncio.create_task(replace()), []
    while not seen or seen[-1] < 7:
        first, second = sorted(await found(library, "tariff"))
        assert (first[0], first[-1], second[-1]) == (second[0], "a", "b")
        seen.append(int(first[0]))
    await writing
    assert seen == sorted(seen)


async def test_a_large_import_is_indexed_in_a_child_and_deletions_do_not_wait_for_it(
    knowledge, library, cold_children
):
    memos = [Chunk(f"memo{n}", "", f"Refund refund {n}.") for n in range(30)]
    await knowledge.put(BOT, "memos", memos)
    await knowledge.put(BOT, "faq", [faq("refund of a deposit"), faq("parking"), faq("hours")])
    await library.load_keywords()
    await knowledge.put(BOT, "parts", PARTS)
    await library.check()
    (child,) = await until(lambda: children_running(psutil.Process(), "knowledge.indexing"))
    child.suspend()
    try:
        assert library.status.chunks_to_index
        await knowledge.remove(BOT, "memos")
        assert await found(library, "refund") == ["refund of a deposit"]
        await edits.change_item(knowledge, BOT, Target("hours"), None, "At nine.", None)
        await library.follow_edit()
        await edits.delete_item(knowledge, BOT, Target("parking"))
        assert await found(library, "parking") == []
        assert await found(library, "hours") == ["hours"]
        assert await found(library, "part 399") == []
    finally:
        child.resume()
    await library.refresh()
    assert (await found(library, "part 399"))[0] == "p399"
    assert (await library.search("hours", [], 1)).hits[0].chunk.text == "At nine."
    assert await found(library, "parking") == []


@on_sqlite
async def test_search_goes_on_while_another_process_indexes_an_import(knowledge, library, folder):
    await knowledge.put(BOT, "faq", [faq("parking"), faq("hours")])
    await library.load_keywords()
    with FileLock(f"{folder}.lock"):
        await knowledge.put(BOT, "parts", PARTS)
        assert await found(library, "parking") == ["parking"]
        await until(lambda: library.status.chunks_to_index == len(PARTS))
        await edits.delete_item(knowledge, BOT, Target("parking"))
        assert await found(library, "parking") == []


async def test_callers_share_a_read_but_never_one_that_began_before_them():
    state, reads, gate = ["old"], [], asyncio.Event()

    async def read():
        reads.append(value := state[0])
        await gate.wait()
        return value

    shared = SharedRead(read)
    first = asyncio.create_task(shared())
    await until(lambda: reads)
    state[0] = "new"
    impatient, *later = (asyncio.create_task(shared()) for _ in range(4))
    await asyncio.sleep(0)
    impatient.cancel()
    gate.set()
    assert await asyncio.gather(first, *later) == ["old", "new", "new", "new"]
    assert reads == ["old", "new"]


@on_sqlite
async def test_a_search_that_is_stopped_as_the_index_catches_up_ends(knowledge, tmp_path):
    follower = KeywordFollower(knowledge, BOT, tmp_path)
    await follower.refresh()
    await knowledge.put(BOT, "shop", [faq("refund")])
    searching = asyncio.create_task(follower.current())
    follower.on_change = searching.cancel
    await asyncio.wait([searching])
    await follower.close()
    assert searching.cancelled()


@on_sqlite
async def test_a_child_that_cannot_index_says_why(knowledge, folder, capfd):
    folder.write_text("A file is in the way.")
    order = indexing.Order(knowledge.database.engine.url, BOT, folder)
    async with child_process(indexing.__name__, order) as process:
        assert await process.wait() == 1
    logged = capfd.readouterr().err
    assert f"Could not index {BOT}'s knowledge" in logged and "File exists" in logged
