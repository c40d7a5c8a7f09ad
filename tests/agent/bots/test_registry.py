"""Following the bots in SQL: what many cost, and a removal that was cut short."""

import asyncio

import pytest
from sqlalchemy import event

from agent.bots.profile import Change
from feida.settings import Settings
from feida.wiring import open_core
from protocol.errors import Refused
from tests.support.knowledge import faq, stored_ids


async def test_following_many_bots_takes_one_query_and_still_sees_a_change(tmp_path):
    async with open_core(Settings(data=tmp_path), with_manual=False) as core:
        registry, queries = core.agent.registry, []
        for number in range(20):
            await registry.store.add(f"bot{number}", Change())
        await registry.read()
        await asyncio.gather(*(own.load_keywords() for own in registry.libraries.values()))
        await registry.empty_ids()
        engine = core.database.engine.sync_engine
        event.listen(engine, "before_cursor_execute", lambda *call: queries.append(call[2]))

        await registry.read()
        await registry.check_libraries()
        assert len(queries) == 1
        assert len(await registry.empty_ids()) == 22
        assert len(queries) == 2

        await core.knowledge.put("bot7", "faq", [faq("refund")])
        assert registry.bots.keys() - await registry.empty_ids() == {"bot7"}


async def test_a_removal_that_was_cut_short_takes_no_more_knowledge_and_is_finished(tmp_path):
    async with open_core(Settings(data=tmp_path), with_manual=False) as core:
        store = core.agent.registry.store
        await store.add("tea", Change())
        await core.knowledge.put("tea", "faq", [faq(f"q{number}") for number in range(600)])
        await store.remove("tea")
        with pytest.raises(Refused):
            await core.knowledge.put("tea", "late", [faq("late")])
        assert len(await stored_ids(core.knowledge)) == 600

        await core.eraser.finish_removals()
        assert not await stored_ids(core.knowledge)
