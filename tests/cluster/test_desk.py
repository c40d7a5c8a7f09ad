"""Staff and customers on different nodes."""

import asyncio
from unittest import mock

from agent.bots.store import BotStore
from messaging.logins import Login
from messaging.service import Messaging
from messaging.users import Role
from protocol.hand_off import Standing, State
from protocol.requests import AskForPerson
from storage.cluster.membership import Cluster
from tests.support.clients import eventually
from tests.support.desk import Staffer, age, notices, told
from tests.support.inside import Recorder, online
from tests.support.ws_client import NativeClient


def standing_of(customer):
    return {"state": "", "position": 0, **(customer.pushed("HON") or [{}])[-1]}


async def test_a_hand_off_across_nodes(pair, connect):
    one, two = pair
    login = one.team_login()
    ann = await Staffer(one, login).sit_down()
    first, second = await connect(NativeClient, one), await connect(NativeClient, two)
    await first.call("HOA")
    await second.call("HOA")
    await eventually(lambda: ann.heard_of(second) and standing_of(second)["position"] == 2)
    await second.call("MS", "assistant", type=91)
    await eventually(lambda: any(event.get("typing") for event in ann.events))

    await ann.do("claim", first)
    await eventually(lambda: standing_of(second)["position"] == 1)
    await Staffer(two, login).do("close", first)
    await eventually(lambda: standing_of(first)["state"] == "closed")

    await age(one, second, 31)  # Both nodes are looking for what is due.
    await told(second, "nobody is free")
    await eventually(lambda: standing_of(second)["state"] == "offered")
    assert len(notices(await second.settle())) == 2
    await ann.vanish()


class Desk:
    """A node's desk in the test's own process."""

    @classmethod
    async def start(cls, database, redis):
        desk = cls()
        desk.cluster = Cluster()
        await desk.cluster.join(database, "node", redis.url, 5)
        desk.messaging = await Messaging.open(database, desk.cluster)
        desk.messaging.sending.turn_taker = Recorder()
        desk.running = asyncio.create_task(desk.messaging.desk.run())
        return desk

    async def open_tab(self):
        stream = self.messaging.desk.board.watch(Login("ann", "pc", Role.STAFF), lambda: False)
        await anext(stream)
        return stream

    async def has_saved(self, staff):
        await eventually(lambda: self.messaging.desk.presence.saved == staff)

    async def presence(self):
        return (await self.messaging.desk.reading.team()).staff[0].presence

    async def die(self):
        self.running.cancel()
        await asyncio.wait([self.running])
        await self.cluster.leave()


async def test_presence_and_standings_as_nodes_come_go_and_miss_notes(
    mysql, migrated, shared_redis
):
    database = await migrated.mysql(mysql)
    one, two = [await Desk.start(database, shared_redis) for _ in range(2)]
    await one.messaging.users.ensure("ann", Role.STAFF)
    await BotStore(database).register_built_in()
    tab, other_tab = await one.open_tab(), await two.open_tab()
    await other_tab.aclose()
    await two.has_saved(set())
    three = await Desk.start(database, shared_redis)
    assert await three.presence() == "online"

    feed = await online(one.messaging, "carol")
    feed.device.is_native = True
    customers = two.messaging.desk.customers
    with mock.patch.object(two.cluster.bus, "send_to_users") as lost:
        await customers.ask(feed, AskForPerson("assistant"))
        await eventually(lambda: lost.call_count >= 3)  # The notice, standings and the desk's.
    one.cluster.bus.note_gap()
    while not (await anext(tab)).reset:
        pass
    await eventually(lambda: Standing("assistant", State.QUEUED, "person", 1) in feed.device)

    other_tab = await two.open_tab()
    one.messaging.desk.board.close()
    await one.has_saved(set())
    await one.die()
    assert await three.presence() == "online"
    await two.die()
    async with asyncio.timeout(8):  # Well inside the heartbeat's lease.
        while await three.presence() != "offline":
            await asyncio.sleep(0.02)
    await three.die()
    await database.close()
