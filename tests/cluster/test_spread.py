"""Bots' indexes over several nodes, which run in this process on a real MySQL and Redis."""

import asyncio
import gc
import weakref
from contextlib import AsyncExitStack

import pytest

from agent.answers import OPERATOR
from agent.bots.profile import Change
from agent.bots.spread import errands, router, stock
from agent.knowledge import keyword_follower
from agent.knowledge.keyword_follower import folders_in
from agent.knowledge.library import Library
from feida.settings import Settings
from feida.wiring import open_core
from tests.support.knowledge import faq

BOTS = [f"shop{number}" for number in range(6)]


class Cores(list):
    """Nothing runs in the background, so a test decides how far a handover has come."""

    def __init__(self, folder, **settings):
        self.folder, self.settings, self.stacks = folder, settings, {}

    async def add(self, name):
        settings = Settings(data=self.folder / name, **self.settings)
        self.stacks[name] = stack = AsyncExitStack()
        opening = open_core(settings, with_manual=False, node_label=name)
        self.append(core := await stack.enter_async_context(opening))
        await self.until(lambda: all(len(each.cluster.nodes) == len(self) for each in self), ())
        return core

    async def remove(self, core):
        super().remove(core)
        await self.stacks.pop(core.cluster.node.label).aclose()

    async def until(self, holds, tended=None):
        async with asyncio.timeout(30):
            while not holds():
                for core in self if tended is None else tended:
                    await core.agent.registry.read()
                    await core.agent.registry.check_libraries()
                    await core.agent.registry.tend_share()
                await asyncio.sleep(0.02)

    async def settle(self):
        def is_settled(core):
            placement = core.agent.registry._router.placement
            return core.agent.libraries.keys() == share_of(core) and all(
                holder.is_ready for bot in core.agent.bots for holder in placement.describe(bot)
            )

        await self.until(lambda: all(map(is_settled, self)))

    def on_disk(self, core):
        return {*folders_in(self.folder / core.cluster.node.label / "indexes").values()}


def share_of(core):
    copies = core.agent.registry._shelving.copies
    return {bot for bot in core.agent.bots if core.cluster.holds(bot, copies)}


async def first_text(core, bot, query="refund"):
    ranking = await core.agent.search(core.agent.bot(bot), query, [], 1)
    return ranking.results[0].text if ranking.results else None


async def answer(core, bot):
    async def recall():
        return []

    return (await core.agent.answer(core.agent.bot(bot), OPERATOR, "refund?", recall, len)).answer


@pytest.fixture
async def new_cores(mysql, migrated, shared_redis, tmp_path):
    await (database := await migrated.mysql(mysql)).close()
    url = database.engine.url.set(drivername="mysql", query={}).render_as_string(False)
    cores = Cores(tmp_path, database_url=url, redis_url=shared_redis.url, spare_index_minutes=0)

    async def make(names, copies, bots):
        cores.settings["index_copies"] = copies
        for name in names:
            core = await cores.add(name)
        for bot in bots:
            await core.agent.registry.store.add(bot, Change())
            await core.knowledge.put(bot, "faq", [faq("refund", f"Ask {bot}.")])
        for core in cores:
            await core.agent.registry.read()
        await cores.settle()
        return cores

    yield make
    for core in [*cores]:
        await cores.remove(core)


async def test_each_node_holds_its_share_serves_all_and_hands_over(new_cores, monkeypatch):
    one, two = cores = await new_cores("ab", 1, BOTS)
    for core in cores:
        assert [await first_text(core, bot) for bot in BOTS] == [f"Ask {bot}." for bot in BOTS]
        await core.agent.registry.sweep()
        assert cores.on_disk(core) == core.agent.libraries.keys() == share_of(core)
        assert await core.agent.registry.empty_ids() == {"assistant", "guide"}

    far = min(share_of(two) & {*BOTS})
    (holder,) = (await one.agent.registry.library(far).report()).holders
    assert (holder.label, holder.is_ready) == ("b", True)
    assert [await answer(one, far), await answer(one, far)] == [f"Ask {far}."] * 2
    assert one.agent.registry.counts[far].cached_answers == 1
    await two.knowledge.put(far, "faq", [faq("refund", "Within a week.")])
    assert await answer(one, far) == "Within a week."
    await one.agent.registry.store.change(far, Change(sensitive_words=["week"]))
    await one.agent.registry.read()
    assert "week" not in await answer(one, far)
    assert two.agent.bots[far].sensitive_words

    # A newcomer loads nothing until it is tended, and the former holders go on serving.
    three = await cores.add("c")
    moved = min(share_of(three) & {*BOTS} - {far})
    (former,) = [core for core in (one, two) if moved in core.agent.libraries]
    await cores.until(
        lambda: len(three.agent.registry._router.placement.describe(moved)) == 2, [one, two]
    )
    for core in cores:
        assert await first_text(core, moved) == f"Ask {moved}."
    assert not three.agent.libraries[moved].is_loaded

    gc.disable()  # A server's first libraries are frozen, so only counting can free them.
    try:
        index = weakref.ref(former.agent.libraries[moved].graph.follower.keywords)
        await cores.settle()
        await cores.until(lambda: index() is None)
    finally:
        gc.enable()

    former.agent.registry._shelving.folders._spare_seconds = 600
    await former.agent.registry.sweep()
    assert moved in cores.on_disk(former)
    await former.agent.registry.drop_copies({moved})
    assert moved not in cores.on_disk(former)

    # Taken over from a node that has gone, it is not searched while its vectors are loading.
    with monkeypatch.context() as patch:
        patch.setattr(Library, "is_whole", False)
        await cores.remove(three)
        await cores.until(lambda: moved in former.agent.libraries, ())
        searching = asyncio.create_task(first_text(former, moved))
        await cores.until(lambda: former.agent.libraries[moved].graph.follower.version > 0, ())
        assert not (await asyncio.wait([searching], timeout=0.1))[0]
    assert await searching == f"Ask {moved}."
    for core in cores:
        assert await first_text(core, moved) == f"Ask {moved}."
    number = three.cluster.node.number
    await cores.remove(one)
    assert (await cores.add("c")).cluster.node.number == number


async def test_a_slow_holder_is_waited_for_and_a_silent_or_stuck_one_is_not(new_cores, monkeypatch):
    cores = await new_cores("abc", 2, ["tea"])
    (asker,) = [core for core in cores if "tea" not in core.agent.libraries]
    first, second = holders = [core for core in cores if core is not asker]
    monkeypatch.setattr(errands, "_REPLY_SECONDS", 0.02)
    monkeypatch.setattr(router, "_SECOND_TRY_SECONDS", 0)
    monkeypatch.setattr(stock, "_BORROWED_SECONDS", 0)
    performed, perform = [], router.perform

    async def slowly(task, library):
        performed.append(library)
        await asyncio.sleep(0.1)
        return await perform(task, library)

    with monkeypatch.context() as patch:
        patch.setattr(router, "perform", slowly)
        await asyncio.gather(first_text(asker, "tea"), first_text(asker, "tea"))
    assert sorted(map(id, performed)) == sorted(id(core.agent.libraries["tea"]) for core in holders)

    async def on_a_full_disk(live, folder, on_long_work, catch_up=keyword_follower.catch_up):
        if folder.is_relative_to(cores.folder / first.cluster.node.label):
            raise OSError
        return await catch_up(live, folder, on_long_work)

    def is_ready(core):
        holders = asker.agent.registry._router.placement.describe("tea")
        return next(each.is_ready for each in holders if each.label == core.cluster.node.label)

    with monkeypatch.context() as patch:
        patch.setattr(keyword_follower, "catch_up", on_a_full_disk)
        patch.setattr(keyword_follower, "_RETRY_SECONDS", 0)
        await asker.knowledge.put("tea", "faq", [faq("refund", "Gladly.")])
        await cores.until(lambda: not is_ready(first))
        assert [await first_text(core, "tea") for core in cores] == ["Gladly."] * 3
    await cores.settle()

    with monkeypatch.context() as patch:
        patch.setattr(first.cluster.bus, "_answerers", {})
        # With the other one busy, the silent one is asked first.
        patch.setitem(asker.agent.registry._errands.under_way, second.cluster.node.number, 9)
        patch.setattr(errands, "_SILENT_SECONDS", 1)
        assert await first_text(asker, "tea") == "Gladly."
        assert "tea" not in asker.agent.libraries
        patch.setattr(errands, "_SILENT_SECONDS", 0.05)
        patch.setattr(second.cluster.bus, "_answerers", {})
        assert await first_text(asker, "tea") == "Gladly."
        await asker.agent.registry.tend_share()
        assert "tea" in asker.agent.libraries
    for core in holders:
        core.cluster.bus.note_gap()
    await cores.settle()
    assert "tea" not in asker.agent.libraries
