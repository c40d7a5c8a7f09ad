"""Orders of events, and spans of time, that a client cannot bring about at will."""

from time import monotonic

from sqlalchemy import event

from messaging import backlog
from messaging import feed as feed_module
from messaging.backlog import Backlog
from protocol.model import Content, Conversation
from protocol.replies import Recalled
from protocol.requests import CreateGroup, GetGroups, LeaveGroup, Pull, Recall, Send
from tests.support.inside import node, online, pulled, send_all


def texts(messages):
    return [message.content.text for message in messages]


async def test_a_recall_is_replayed_until_the_device_has_surely_heard_it(database, monkeypatch):
    messaging = await node(database)
    alice, bob = await online(messaging, "alice"), await online(messaging, "bob")
    (sent,) = await send_all(messaging, alice, "bob", ["oops"])
    messaging.hub.leave(bob)
    await messaging.recalls.recall(alice, Recall(sent.message_id))

    replays, now = [], feed_module.now_ms()
    monkeypatch.setattr(feed_module, "now_ms", lambda: now + 60_000)
    for seconds_until_its_last_frame in (0.1, 25, 0.1):
        bob = await online(messaging, "bob", cursor=2)
        replays.append(bob.device.count(Recalled(sent.message_id, "alice")))
        bob.device.heard_at = monotonic() + seconds_until_its_last_frame
        messaging.hub.leave(bob)
        await messaging.close()
        messaging = await node(database)
    assert replays == [1, 1, 0]


async def test_a_resend_after_a_restart_still_learns_of_the_recall(database):
    messaging, results = await node(database), []
    send = Send(Conversation("alice"), Content(1, "oops"), local_id=7)
    alice = await online(messaging, "alice")
    await messaging.sending.send(alice, send, results.append)
    await messaging.sending.drain()
    await messaging.recalls.recall(alice, Recall(results[0].message_id))

    messaging = await node(database)
    alice = await online(messaging, "alice")
    await messaging.sending.send(alice, send, results.append)
    await messaging.sending.drain()
    assert alice.device == [Recalled(results[0].message_id, "alice")]


async def test_a_cut_backlog_keeps_own_messages_when_another_arrives_meanwhile(
    database, monkeypatch
):
    messaging = await node(database)
    alice, bob = await online(messaging, "alice"), await online(messaging, "bob")
    await send_all(messaging, alice, "bob", ["mine"])

    async def is_long_and_slow(*_):
        await send_all(messaging, bob, "alice", ["meanwhile"])
        return True

    monkeypatch.setattr(Backlog, "is_long", is_long_and_slow)
    assert texts(await pulled(alice, Pull(0, False))) == ["mine", "meanwhile"]


async def test_a_device_with_a_cursor_gets_gaps_only_in_what_it_missed(database, monkeypatch):
    monkeypatch.setattr(backlog, "_MAX_WHOLE_BACKLOG", 100)
    messaging = await node(database)
    alice, bob, carol = [await online(messaging, name) for name in ("alice", "bob", "carol")]
    await send_all(messaging, carol, "bob", ["held"] * 250)
    await pulled(bob, Pull(0, True))
    await send_all(messaging, alice, "bob", map(str, range(250)))
    await send_all(messaging, carol, "bob", ["missed"])

    pages = []
    await bob.pull(Pull(251, False), pages.append)
    (page,) = pages
    assert texts(page.messages) == [*map(str, range(50, 250)), "missed"]
    assert [(gap.conversation.target, gap.before) for gap in page.gaps] == [
        ("alice", page.messages[0].id)
    ]


async def test_a_tab_gets_what_another_sent_just_before_it_closed(database):
    messaging = await node(database)
    first, second = await online(messaging, "alice"), await online(messaging, "alice")
    await messaging.sending.send(first, Send(Conversation("alice"), Content(1, "bye"), (), 7), id)
    messaging.hub.leave(first)
    await messaging.sending.drain()
    assert texts(await pulled(second, Pull(1, True))) == ["bye"]


async def test_a_pull_that_outlives_its_connection_does_not_count_as_served(database):
    messaging = await node(database)
    alice, bob = await online(messaging, "alice"), await online(messaging, "bob")
    await send_all(messaging, alice, "bob", ["never written"])
    bob.end()
    await pulled(bob, Pull(1, True))
    back = await online(messaging, "bob", cursor=None)
    assert texts(await pulled(back, Pull(2, False))) == ["never written"]


async def test_asking_for_many_unknown_groups_costs_one_query(database):
    messaging = await node(database)
    alice, queries = await online(messaging, "alice"), []
    event.listen(database.engine.sync_engine, "after_cursor_execute", lambda *_: queries.append(1))
    found = await messaging.groups.describe(alice, GetGroups([f"g{n}" for n in range(1000)]))
    assert (found.groups, len(queries)) == ([], 1)


async def test_many_groups_are_described_in_two_queries_as_each_is_alone(database):
    messaging = await node(database)
    alice, bob = await online(messaging, "alice"), await online(messaging, "bob")
    bob.device.base_url, groups, queries = "", messaging.groups, []
    ids = [(await groups.create(alice, CreateGroup(name, ["bob"]))).group_id for name in "abcd"]
    await groups.leave(bob, LeaveGroup(ids[0]))
    await groups.leave(alice, LeaveGroup(ids[1]))
    alone = [(await groups.describe(bob, GetGroups([each]))).groups[0] for each in ids]
    assert [group.member_count for group in alone] == [0, 1, 2, 2]
    assert (await groups.describe(bob, GetGroups(ids))).groups == alone

    messaging.rosters.forget_all()
    event.listen(database.engine.sync_engine, "after_cursor_execute", lambda *_: queries.append(1))
    assert ((await groups.describe(bob, GetGroups(ids))).groups, len(queries)) == (alone, 2)
