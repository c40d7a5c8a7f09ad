"""Replacing sources, and what races, failures and kills leave behind."""

import asyncio
import random

import pytest
from msgspec.structs import astuple, replace

from agent.knowledge import chunk_rows, drafts
from agent.knowledge.chunk_rows import ChunkRows
from agent.knowledge.chunks import Chunk
from agent.knowledge.edits import change_item
from agent.knowledge.examples import Example, teach
from agent.knowledge.items import Target
from protocol.errors import Refused
from storage.paging import PAGE_ROWS
from tests.support.knowledge import BOT, all_that_sql_holds, faq, live, live_ids, stored_ids, texts


def many(answer, count=PAGE_ROWS + 20):
    return [faq(f"q{number}", answer) for number in range(count)]


def after_staging(monkeypatch, action):
    """Runs `action` once, between a large write's first transaction and its last."""
    stage = ChunkRows.stage

    async def staged(*arguments):
        await stage(*arguments)
        monkeypatch.setattr(ChunkRows, "stage", stage)
        await action()

    monkeypatch.setattr(ChunkRows, "stage", staged)


async def test_only_what_changed_is_written_and_reported(knowledge):
    first = [faq("same"), faq("reworded", "Old."), faq("dropped", "Secret 😀"), faq("Same")]
    assert (await knowledge.put(BOT, "faq", first)).status == "added"
    same, _, _, other_case = await live_ids(knowledge)
    second = [faq("Same"), faq("new"), faq("reworded", "New."), faq("same")]
    changes = await knowledge.put(BOT, "faq", second)
    assert astuple(changes)[:6] == ("replaced", 4, 4, 1, 1, 1)
    assert [(item.change, item.id) for item in changes.items] == [
        ("added", "new"),
        ("changed", "reworded"),
        ("removed", "dropped"),
    ]
    assert await live(knowledge) == second
    assert (await live_ids(knowledge))[::3] == [other_case, same]
    assert "Secret" not in await all_that_sql_holds(knowledge)

    version = await knowledge.version(BOT)
    assert (await knowledge.put(BOT, "faq", second)).status == "unchanged"
    assert await knowledge.version(BOT) == version


async def test_manifests_tell_what_changed_since_a_version(knowledge):
    await knowledge.put(BOT, "kept", [faq("a")])
    await knowledge.put(BOT, "removed", [Chunk("b", "", "Twice."), Chunk("b", "", "Twice.")])
    await knowledge.put("guide", "removed", [faq("c")])
    version, old_ids = await knowledge.version(BOT), await live_ids(knowledge)
    await knowledge.remove(BOT, "removed")
    (manifest,) = await knowledge.manifests(BOT, version)
    assert (manifest.version, list(manifest.ids)) == (version + 1, [])
    assert list((await knowledge.read(old_ids)).values()) == [faq("a")]
    assert [source.location for source in await knowledge.sources(BOT)] == ["kept"]
    assert await live(knowledge, "guide") == [faq("c")]

    await knowledge.put(BOT, "removed", [Chunk("b", "", "Twice.")])
    assert len({*old_ids, *await live_ids(knowledge)}) == 4
    with pytest.raises(Refused, match="no source 'other'"):
        await knowledge.remove(BOT, "other")


@pytest.mark.parametrize("ending", [RuntimeError, asyncio.CancelledError])
async def test_a_failed_or_killed_write_keeps_the_old_version(knowledge, monkeypatch, ending):
    async def fail():
        raise ending

    await knowledge.put(BOT, "faq", [faq("old")])
    after_staging(monkeypatch, fail)
    with pytest.raises(ending):
        await knowledge.put(BOT, "faq", many("New."))
    assert await live(knowledge) == [faq("old")]
    await knowledge.sweep()  # A killed writer looks like a slow one, for a while.
    assert len(await stored_ids(knowledge)) == (1 if ending is RuntimeError else 1 + PAGE_ROWS)
    monkeypatch.setattr(chunk_rows, "now_ms", lambda: 2**60)
    await knowledge.sweep()
    assert await stored_ids(knowledge) == set(await live_ids(knowledge))


async def test_a_write_whose_rows_were_swept_starts_again(knowledge, rival, monkeypatch):
    monkeypatch.setattr(chunk_rows, "ABANDONED_AFTER_MS", -1)
    after_staging(monkeypatch, rival.sweep)
    await knowledge.put(BOT, "faq", many("New."))
    assert await live(knowledge) == many("New.")
    assert await stored_ids(knowledge) == set(await live_ids(knowledge))


async def test_an_edit_made_during_an_import_survives_it(knowledge, rival, monkeypatch):
    await knowledge.put(BOT, "faq", [faq("kept")])
    after_staging(monkeypatch, lambda: change_item(rival, BOT, Target("kept"), text="Mine."))
    await knowledge.put(BOT, "faq", [faq("kept"), *many("New.")])
    assert await live(knowledge) == [faq("kept", "Mine."), *many("New.")]
    await knowledge.put(BOT, "faq", [faq("kept")])
    assert len(await stored_ids(knowledge)) == 1


async def test_racing_writers_lose_nothing_and_leave_nothing(knowledge, rival):
    chance = random.Random(4)
    await knowledge.put(BOT, "faq", many("0", 12))

    async def importing(store):
        for _ in range(4):
            await store.put(BOT, "faq", many(str(chance.randrange(3)), 12))
            await store.sweep()

    async def editing(store, numbers):
        for number in numbers:
            await change_item(store, BOT, Target(f"q{number}"), text="Mine.")
            await teach(store, BOT, [Example(f"asked {number}", ["q11"])])

    await asyncio.gather(
        importing(knowledge), importing(rival), editing(knowledge, [0, 1]), editing(rival, [2, 3])
    )
    found = await texts(knowledge)
    assert (found[:4], len(found), len(set(found[4:]))) == (["Mine."] * 4, 12, 1)
    assert (await live(knowledge))[11].learned.count("asked") == 4
    assert await stored_ids(knowledge) == set(await live_ids(knowledge))


async def test_large_entries_fit_the_packet_and_limits_are_stated(knowledge, monkeypatch):
    large = [faq(str(number), "'" * 900_000) for number in range(10)]  # 18 MB once escaped.
    await knowledge.put(BOT, "faq", large)
    with pytest.raises(Refused, match="over 1,000,000 characters"):
        await knowledge.put(BOT, "faq", [replace(large[0], title="x" * 200_000)])
    monkeypatch.setattr(drafts, "MAX_SOURCE_CHUNKS", 20)
    with pytest.raises(Refused, match="21 chunks, over the limit of 20"):
        await knowledge.put(BOT, "faq", many("", 21))
    assert await live(knowledge) == large
