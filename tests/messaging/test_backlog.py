"""Pulls that cannot simply go on from a cursor: a long backlog, or another server's cursor."""

import asyncio

from tests.support.clients import TcpClient, WsClient


async def test_a_long_backlog_is_cut_and_history_fills_each_gap(server, connect):
    alice, busy, quiet = [await connect(WsClient, server) for _ in range(3)]
    alice.pulls_on_notice = busy.pulls_on_notice = False
    group = await busy.call("GC", "Team")
    await busy.send(group, "before she joined")
    await busy.call("GAM", group, alice.user_id)
    short = [await alice.send(quiet.user_id, "mine"), await quiet.send(alice.user_id, "theirs")]
    left = await busy.call("GC", "Left", alice.user_id)
    short.append(await busy.send(left, "while she was in"))
    await busy.call("GKM", left, alice.user_id)
    await busy.send(left, "after she went")
    sent = {
        chat: await asyncio.gather(*[busy.start_send(target, "text") for _ in range(count)])
        for chat, target, count in [(group, group, 250), (busy.user_id, alice.user_id, 800)]
    }

    for transport in (WsClient, TcpClient):
        fresh = await (await connect(transport, server, alice.login)).settle()
        ids = [m.id for m in fresh.inbox]
        assert ids == sorted(set(ids)) and set(short) < set(ids)
        assert [m.type for m in fresh.inbox if m.target == left] == [104, 1, 106]
        assert fresh.cursor == fresh.head and "MN" not in dict(fresh.events)
        assert fresh.gaps.keys() == sent.keys()
        for chat, before in fresh.gaps.items():
            held = [message_id for message_id in sent[chat] if message_id in ids]
            assert len(held) >= 20 and before == held[0]
            while page := await fresh.call("LRM", chat, before, 10**6):
                assert len(page) <= 200
                held[:0], before = [m.id for m in reversed(page) if m.type == 1], page[-1].id
            assert held == sent[chat]

    await quiet.send(alice.user_id, "and on it goes")
    assert (await fresh.settle()).texts[len(ids) :] == ["and on it goes"]


async def test_every_device_that_moves_from_another_server_gets_everything(
    server, connect, transport
):
    alice, bob = await connect(WsClient, server), server.login().user_id
    await alice.send(bob, "first")
    cursors = [10**15, 10**15, 10**15 - 7]
    moved = [await connect(transport, server, server.login(bob), cursor) for cursor in cursors]
    await alice.send(bob, "second")
    for device in moved:
        assert (await device.settle()).texts == ["first", "second"]
        assert device.cursor > 10**15
    back = await connect(transport, server, moved[0].login, moved[0].cursor)
    assert back.inbox == []
