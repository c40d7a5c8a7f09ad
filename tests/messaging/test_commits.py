"""The commit path from inside, where a test can plant what a client cannot."""

import asyncio

import pytest
from sqlalchemy import select

from messaging.clock import MessageIds
from messaging.limits import RateLimit
from messaging.turns import Outcome, TurnState
from messaging.users import Role
from protocol.errors import Refused, Status
from protocol.model import Content
from protocol.replies import Notice, Sent
from protocol.requests import Pull
from storage.cluster.membership import Cluster
from storage.tables import inbox_entries
from tests.support.inside import node, online, pulled, send_all


async def test_a_message_that_the_database_rejects_fails_alone(database):
    reject = "SELECT RAISE(ABORT, 'no')" if database.is_sqlite else "SIGNAL SQLSTATE '45000'"
    rule = (
        f"WHEN instr(NEW.body, 'poison') BEGIN {reject}; END"
        if database.is_sqlite
        else f"IF instr(NEW.body, 'poison') THEN {reject}; END IF"
    )
    async with database.engine.connect() as connection:
        await connection.exec_driver_sql(
            f"CREATE TRIGGER t BEFORE INSERT ON messages FOR EACH ROW {rule}"
        )
    messaging = await node(database)
    alice, bob = await online(messaging, "alice"), await online(messaging, "bob")

    results = await send_all(messaging, alice, "bob", ["a", "b", "poison", "c", "d"])
    assert [type(result) for result in results] == [Sent, Sent, Refused, Sent, Sent]
    assert [m.content.text for m in await pulled(bob, Pull(4, True))] == ["a", "b", "c", "d"]
    assert bob.head == 5


async def test_two_nodes_share_inboxes_and_a_recheck_announces_what_the_other_wrote(database):
    one, two = await node(database), await node(database)
    alice, bob = await online(one, "alice"), await online(two, "bob")
    for _ in range(10):
        results = await asyncio.gather(
            send_all(one, alice, "bob", "abc"), send_all(two, bob, "alice", "xyz")
        )
        assert {type(result) for sent in results for result in sent} == {Sent}
    await send_all(one, alice, "bob", ["last"])

    rows = await database.rows(select(inbox_entries).where(inbox_entries.c.user_id == "bob"))
    assert sorted(row.sequence for row in rows) == list(range(2, 63))
    await two.hub.recheck_heads()
    assert isinstance(bob.device[-1], Notice) and bob.device[-1].last == 62
    assert [m.content.text for m in await pulled(bob, Pull(61, True))] == [*"abc" * 10, "last"]


async def test_only_the_current_lease_settles_a_turn_and_only_once(database):
    messaging = await node(database)
    await messaging.users.ensure("bot", Role.BOT)
    alice = await online(messaging, "alice")
    await send_all(messaging, alice, "bot", ["question"])
    (stale,) = messaging.sending.turn_taker
    await messaging.turns.move([stale.question.id], stale.run, 7, renew=True)
    (resumed,) = await messaging.turns.load(await messaging.turns.pending_outside([stale.run]))

    with pytest.raises(Refused):
        await messaging.sending.settle(
            Outcome(stale, TurnState.ANSWERED), Content(1, "from the old run")
        )
    await messaging.sending.settle(
        Outcome(resumed, TurnState.ANSWERED), Content(1, "from the new run")
    )
    with pytest.raises(Refused):
        await messaging.sending.settle(Outcome(resumed, TurnState.ANSWERED), Content(1, "again"))
    assert [m.content.text for m in await pulled(alice, Pull(2, True))] == ["from the new run"]
    assert await messaging.turns.pending_outside([]) == []


async def test_ids_rise_when_the_clock_steps_back():
    ids = MessageIds(0, Cluster())
    first, second = ids.reserve(2, 1767225600000), ids.reserve(1, 1767225500000)
    assert [*first, *second] == [529509069619200000, 529509069619201024, 529509069619202048]


@pytest.mark.parametrize(("enabled", "allowed"), [(True, 3), (False, 10)])
def test_a_rate_limit_allows_a_burst_per_key(enabled, allowed):
    limit, spent = RateLimit("tests", per_second=0.01, burst=3, enabled=enabled), 0
    try:
        while spent < 10:
            limit.spend("one")
            spent += 1
    except Refused as refusal:
        assert refusal.status is Status.RATE_LIMITED
    limit.spend("another")
    assert spent == allowed
