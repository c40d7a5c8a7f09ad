"""What many bots cost a process that follows them."""

from sqlalchemy import event

from agent.bots.profile import Change
from feida.settings import Settings
from feida.wiring import open_core
from tests.support.knowledge import faq


async def test_following_many_bots_takes_one_query_and_still_sees_a_change(tmp_path):
    async with open_core(Settings(data=tmp_path), with_manual=False) as core:
        registry, queries = core.agent.registry, []
        for number in range(20):
            await registry.store.add(f"bot{number}", Change())
        await registry.read()
        await core.agent.warm_up()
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
