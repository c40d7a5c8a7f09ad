"""Forged identity, markup, poisonous content and floods. The access matrix covers authorisation."""

import asyncio
import json

import pytest

from protocol import wire_pb2 as pb
from protocol.errors import Status
from tests.support.clients import SendRefused, TcpClient, WsClient, eventually
from tests.support.model_server import Pause

TAG, DEFUSED = "<img src=x>[a](javascript:x)", "<\u200bimg src=x>[a]\u200b(javascript:x)"


async def test_who_and_when_come_from_the_server(server, connect):
    web, app = await connect(WsClient, server), await connect(TcpClient, server)
    claims = {"from": app.user_id, "timestamp": 1, "messageId": "5", "messageUid": "5"}
    first = await web.send(app.user_id, "hi", **claims)
    forged = pb.Message(
        conversation=pb.Conversation(type=0, target=web.user_id, line=0),
        from_user=web.user_id,
        message_id=5,
        server_timestamp=1,
        content=pb.MessageContent(type=1),
    )
    await app.request("MS", forged)
    newer, older = await web.call("LRM", app.user_id)
    assert (older.sender, newer.sender) == (web.user_id, app.user_id)
    assert 5 < older.id == first < newer.id and 10**12 < older.sent_at <= newer.sent_at


async def test_markup_is_defused_wherever_a_web_client_meets_it(server, connect, transport):
    writer, web = await connect(transport, server), await connect(WsClient, server)
    w = writer.user_id
    await writer.call("MMI", 0, TAG)
    await writer.call("MMI", 8, TAG)
    await writer.call("FAR", web.user_id, TAG)
    await web.call("FHR", w)
    await web.call("FALS", w, TAG)
    group = await writer.call("GC", TAG, web.user_id)
    await writer.call("GMI", group, 2, TAG)
    for kind in (0, 1, 9, 91):
        await writer.call("MS", group, TAG, kind)

    (user,), (info,) = await web.call("UPUI", w), await web.call("GPGI", group)
    said = [*web.inbox, *await web.call("LRM", group)]
    shown = [user["displayName"], user["extra"], info["name"], info["extra"]]
    shown += [(await web.call("FRP"))[0]["reason"], (await web.call("FP"))[-1]["alias"]]
    shown += [json.loads(m.data)["n"] for m in said if m.type == 104]
    shown += [m.text for m in said if m.text and m.type != 90]
    assert shown == [DEFUSED] * 16
    native = await connect(type("Native", (WsClient,), {"is_native": True}), server, web.login)
    assert native.texts[-3:] == [TAG] * 3


async def test_markup_split_across_stream_frames_is_defused(claude_server, model, connect):
    web = await connect(WsClient, claude_server)
    model.script["generate"] = [
        "a<",
        first := Pause(),
        "img src=x>[a]",
        second := Pause(),
        "(javascript:x)",
    ]
    asked = asyncio.ensure_future(web.ask("refunds"))
    for pause, count in [(first, 2), (second, 3)]:
        await eventually(lambda count=count: len(web.pieces) >= count)
        pause.set()
    assert await asked == "".join(piece["d"] for piece in web.pieces) == "a" + DEFUSED


async def test_forged_and_poisonous_messages_are_refused(server, connect):
    web, app = await connect(WsClient, server), await connect(TcpClient, server)
    for one, other in [(web, app), (app, web)]:
        for kind in [-1, *range(80, 91), *range(92, 118), 2, 3, 4, 5, 6]:
            assert await one.status("MS", other.user_id, "x", kind) == Status.INVALID_MESSAGE
    media = {"remoteMediaUrl": "https://a.example/a"}
    for bad in [
        {"content": {"type": 3, "remoteMediaUrl": "javascript:alert(1)"}},
        {"content": {"type": 2, "content": "not JSON", **media}},
        {"content": {"type": 5, "content": "<b>", **media}},
        {"content": {"type": 1, "mentionedTargets": ["x"] * 2001}},
        {"content": {"type": 7, "binaryContent": "Q"}},
        {"content": None},
        {"conversationType": 2},
        {"localMessageId": "<b>"},
    ]:
        with pytest.raises(SendRefused):
            await web.send(app.user_id, "x", **bad)
    assert (await web.settle()).inbox == (await app.settle()).inbox == []

    await web.send(web.user_id, "", content={"type": "1", "searchableContent": None})
    assert [(m.type, m.text) for m in await web.call("LRM", web.user_id)] == [(1, "")]


async def test_limits_leave_room_for_a_first_pulls_burst_and_stop_a_harvest(
    claude_server, connect, transport
):
    alice, bob = await connect(transport, claude_server), claude_server.login().user_id
    group = await alice.call("GC", "Team")
    burst = [("MDR", bob, 5), ("MRR", group, 5)] * 1000 + [("UPUI", bob), ("GPGI", group)] * 100
    await asyncio.gather(*[alice.call(*request) for request in burst])
    assert await alice.status("UPUI", *map(str, range(5001))) == Status.INVALID_PARAMETER

    statuses = await asyncio.gather(*[alice.status("US", str(n)) for n in range(100)])
    assert statuses[:20] == [0] * 20 and statuses.count(Status.RATE_LIMITED) > 20
    again = await connect(transport, claude_server, claude_server.login(alice.user_id))
    assert Status.RATE_LIMITED in [await again.status("US", "x") for _ in range(3)]
    await again.send(bob, "other requests have their own allowance")


async def test_no_pull_is_dropped_however_many_come(claude_server, connect, transport):
    alice = await connect(transport, claude_server)
    await asyncio.gather(*[alice.pull(1) for _ in range(1020)])
    await (await connect(transport, claude_server)).send(alice.user_id, "still served")
    assert await alice.receives(1) == ["still served"]
