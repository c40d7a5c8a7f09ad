"""The queue for the models, and the daily token budgets."""

import asyncio

import pytest

from agent.answers import OPERATOR, Asker
from agent.capacity import budget as budget_module
from agent.capacity.budget import Budget, DailyTokens
from agent.capacity.slots import Overloaded, Slots
from agent.models import Usage
from storage.cluster.membership import Cluster
from tests.conftest import SHOP
from tests.support.clients import WsClient, eventually
from tests.support.model_server import Pause, Used
from tests.support.questions import CONFIDENT, CONFIDENT_ZH


class Crowd:
    """Askers who hold their place until they are told to finish."""

    def __init__(self, slots):
        self.slots, self.served, self.refused, self.tasks = slots, [], [], []

    async def arrive(self, *askers):
        self.tasks += [asyncio.create_task(self._ask(asker)) for asker in askers]
        await self._settle()

    async def finish(self, place):
        self.tasks[place].cancel()
        await self._settle()

    async def _ask(self, asker):
        try:
            async with self.slots.held_by(asker):
                self.served.append(asker.id)
                await asyncio.Future()
        except Overloaded:
            self.refused.append(asker.id)

    async def _settle(self):
        for _ in range(5):
            await asyncio.sleep(0)


async def test_those_who_wait_are_served_in_rotation():
    crowd = Crowd(Slots(4, 2, 30))
    await crowd.arrive(*[OPERATOR] * 9, Asker("ann"), Asker("gus", True))
    assert crowd.refused == [""]
    for place in range(4):
        await crowd.finish(place)
    assert crowd.served[4:] == ["", "ann", "gus", ""]


async def test_guests_and_single_users_leave_room_for_others():
    crowd = Crowd(Slots(8, 2, 30))
    await crowd.arrive(*[Asker(f"g{n}", True) for n in range(5)], *[Asker("ann")] * 5, Asker("bo"))
    assert (crowd.served, crowd.refused) == (["g0", "g1", *["ann"] * 4, "bo"], ["g4"])


async def test_a_place_is_not_lost_to_one_who_left_as_it_was_called():
    crowd = Crowd(Slots(1, 1, 30))
    await crowd.arrive(Asker("ann"), Asker("bo"), Asker("gus", True))
    crowd.tasks[0].cancel()
    await crowd.finish(1)
    assert crowd.served == ["ann", "gus"]


def spend(budget, asker, tokens):
    with budget.charging(asker, Usage(1, tokens - 1, 1)):
        pass


async def test_each_budget_is_spent_alone_and_outlasts_a_restart(database, monkeypatch):
    limits = DailyTokens(others=300, per_user=200, guests=150, per_guest_address=100)
    ann, bo = Asker("ann"), Asker("bo")
    gus, gwen, far = (
        Asker("gus", True, "here"),
        Asker("gwen", True, "here"),
        Asker("x", True, "far"),
    )

    async def with_room(budget):
        return [a for a in (OPERATOR, ann, bo, gus, gwen, far) if await budget.has_room(a)]

    first = Budget(database, Cluster(), limits)
    assert len(await with_room(first)) == 6
    spend(first, ann, 200)
    spend(first, gus, 100)
    assert await with_room(first) == [OPERATOR, bo, far]
    await first.close()

    second = Budget(database, Cluster(), limits)
    assert await with_room(second) == [OPERATOR, bo, far]
    spend(second, far, 50)
    assert await with_room(second) == [OPERATOR, bo]
    spend(second, OPERATOR, 100)
    assert await with_room(second) == []
    tomorrow = budget_module._today() + 1
    monkeypatch.setattr(budget_module, "_today", lambda: tomorrow)
    assert len(await with_room(second)) == 6
    await second.close()


async def test_answers_under_way_count_towards_a_budget(database):
    budget = Budget(database, Cluster(), DailyTokens(*[1000] * 4))
    assert await budget.has_room(OPERATOR)
    with budget.charging(OPERATOR, Usage()):
        assert not await budget.has_room(OPERATOR)
    assert await budget.has_room(OPERATOR)
    await budget.close()


@pytest.fixture
def limited(new_server, model):
    def start(**settings):
        server = new_server(model.settings | settings)
        server.ingest(SHOP)
        return server.start()

    return start


async def test_overload_is_a_polite_notice_and_needs_no_model_for_an_faq(limited, model, connect):
    server = limited(FEIDA_MAX_ANSWERS="1", FEIDA_QUEUE_SECONDS="0.2")
    model.script["generate"] = [pause := Pause(), "At last."]
    first, second = await connect(WsClient, server), await connect(WsClient, server)
    await first.send("assistant", CONFIDENT)
    await eventually(lambda: model.calls_of("generate"))
    assert await second.ask(CONFIDENT_ZH) == "当前咨询量较大，请稍后再试。"
    assert await second.ask("怎么开发票？") == "在订单页面点击“申请发票”即可。"
    assert "a lot of questions" in await second.ask(CONFIDENT)
    pause.set()
    assert await first.receives(1) == ["At last."]
    assert await second.ask(CONFIDENT) == "At last."


async def test_guests_who_spent_their_budget_get_quotes_and_starve_nobody(limited, model, connect):
    server = limited(FEIDA_GUEST_DAILY_TOKENS="1000")
    model.script["generate"] = ["Written.", Used(900, 100)]
    guest, member = await connect(WsClient, server, server.guest()), await connect(WsClient, server)
    assert await guest.ask(CONFIDENT) == "Written."
    model.calls.clear()
    other = await connect(WsClient, server, server.guest())
    assert "over 40 euros" in await other.ask(CONFIDENT)
    assert model.calls == []
    assert await member.ask(CONFIDENT) == "Written."
    assert "FEIDA_GUEST_DAILY_TOKENS is spent" in server.log
