"""What passes beside stored messages: reports, typing and call signals."""

import asyncio

from messaging.clock import now_ms
from protocol.errors import Status
from tests.support.clients import TcpClient, WsClient, eventually


async def reports(client, since=0):
    listed = await client.call("MRP", since)
    return {(r["reportType"], r["uid"], r["target"]): r["date"] for r in listed}


async def test_reports_keep_the_latest_date_and_reach_only_the_authors(server, connect, people):
    alice, bob, carol = await people(3)
    a, b = alice.user_id, bob.user_id
    group = await alice.call("GC", "Team", b, carol.user_id)
    await asyncio.gather(bob.call("MDR", a, 2000), bob.call("MDR", a, 1000))
    (version, *_) = await eventually(lambda: alice.pushed("MRN"))
    assert await reports(alice, version) == {(1, b, b): 2000}

    started = now_ms()
    await asyncio.gather(
        bob.call("MDR", a, 1500),
        bob.call("MRR", "assistant", 5),
        bob.call("MRR", a, 2**62),
        bob.call("MRR", group, 3000, a, b, "nobody"),
    )
    async with asyncio.timeout(15):
        while len(found := await reports(alice)) < 3:
            await asyncio.sleep(0.02)
    assert started <= found[2, b, b] <= now_ms()
    assert found == {(1, b, b): 2000, (2, b, b): found[2, b, b], (2, b, group): 3000}
    assert await reports(bob) == await reports(carol) == {}
    assert bob.pushes == carol.pushes == []

    # A client keeps no cursor for reports, so one notice after connecting must cover all.
    later = await connect(type(alice), server, server.login(a))
    (version,) = (await later.settle()).pushed("MRN")
    assert await reports(later, version) == found


async def test_transparent_messages_go_only_to_those_online(server, connect, people):
    alice, bob = await people(2)
    laptop = await connect(WsClient, server, server.login(alice.user_id))
    phone = await connect(TcpClient, server, server.login(bob.user_id))
    ids = [await alice.call("MS", bob.user_id, type=kind, data="sdp") for kind in (91, 403, 405)]
    taken = await alice.call("MS", bob.user_id, type=406)
    # One such request is written to a whole group at once, so it cannot be large.
    refusal = await alice.status("MS", bob.user_id, type=403, data="x" * 70_000)
    assert refusal == Status.INVALID_MESSAGE

    for device in (bob, phone):
        heard = [(m.id, m.sender, m.detail) for m in (await device.settle()).inbox]
        assert heard == [(message_id, alice.user_id, "sdp") for message_id in ids]
        assert device.cursor == 1 and "MN" not in dict(device.events)
    assert {m.flag for m in phone.inbox} == {4}
    assert [m.id for m in (await laptop.settle()).inbox] == [taken]
    assert alice.inbox == await bob.call("LRM", alice.user_id) == []
    assert (await connect(WsClient, server, server.login(bob.user_id))).head == 1


async def test_a_calls_signals_keep_their_order_and_its_end_is_stored(server, connect, transport):
    app, called = await connect(TcpClient, server), await connect(transport, server)
    called.pulls_on_notice = False
    call = [(400, 0), (405, 4), (403, 4), (403, 0)]
    ids = await asyncio.gather(
        *[app.call("MS", called.user_id, type=kind, flag=flag) for kind, flag in call]
    )
    assert (await called.settle()).inbox == []
    called.pulls_on_notice = True
    await called.answer_notice(called.ignored_notices[0])
    ids.append(await app.call("MS", called.user_id, type=402, flag=4))
    assert [m.id for m in (await called.settle()).inbox] == ids
    assert all(abs(m.sent_at - now_ms()) < 90_000 for m in called.inbox)

    was_offline = await connect(transport, server, server.login(called.user_id))
    assert [m.type for m in was_offline.inbox] == [400, 402]
    assert [m.type for m in await called.call("LRM", app.user_id)] == [400]
