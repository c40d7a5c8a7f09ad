"""What FshareIM's own clients need beyond the wire format. Each test says how one showed it."""

from protocol import wire_pb2 as pb
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.model_server import Pause

CALL_START, CALL_END, TIP = 400, 402, 90


async def test_an_owner_who_leaves_hands_the_group_on(server, connect):
    """The old Android app offers an owner no other way out."""
    owner, heir = await connect(WsClient, server), await connect(WsClient, server)
    group_id = await owner.call("GC", "Team", heir.user_id)
    phone = await connect(TcpClient, server, server.login(owner.user_id))

    await phone.call("GQ", group_id)

    members = await heir.call("GPGM", group_id)
    assert [(m["memberId"], m["type"]) for m in members] == [(heir.user_id, 2)]
    assert (await heir.call("GPGI", group_id))[0]["owner"] == heir.user_id


async def test_the_last_member_can_leave(server, connect):
    owner = await connect(WsClient, server)
    group_id = await owner.call("GC", "Team")
    phone = await connect(TcpClient, server, server.login(owner.user_id))

    await phone.call("GQ", group_id)

    assert await owner.call("GPGM", group_id) == []


async def test_a_stream_waits_for_its_question_on_another_device(claude_server, model, connect):
    """The desktop client only appends, so it drew the answer above the question."""
    model.script["generate"] = ["Three ", pause := Pause(), "days."]
    asker = await connect(WsClient, claude_server)
    other = await connect(WsClient, claude_server, claude_server.login(asker.user_id))
    other.pulls_on_notice = False
    await asker.send("assistant", "How long does shipping take?")
    await eventually(lambda: any(piece["d"] for piece in asker.pieces))
    await other.friends()  # Whatever was pushed to it has now arrived.

    other.pulls_on_notice = True
    await other.answer_notice(other.head + 1)
    pause.set()

    assert await other.receives(2) == ["How long does shipping take?", "Three days."]
    assert next(kind for kind, _ in other.events if kind in ("SAI", "message")) == "message"


async def test_a_hang_up_does_not_overtake_its_call(server, connect):
    """Android flags a hang-up as transparent. Arriving first, it is ignored and the call rings."""
    caller, callee = await connect(TcpClient, server), await connect(TcpClient, server)
    callee.pulls_on_notice = False
    for kind, flag in (CALL_START, 0), (CALL_END, 4):
        message = pb.Message(
            conversation=pb.Conversation(type=0, target=callee.user_id, line=0),
            from_user=caller.user_id,
            content=pb.MessageContent(type=kind, content="call-1", persist_flag=flag),
        )
        await caller.request("MS", message)

    await callee.pull(callee.head)

    await callee.receives(2)
    assert [said.type for said in callee.inbox] == [CALL_START, CALL_END]


async def test_a_tip_has_a_preview(server, connect):
    """vue-chat's chat list shows only the searchable text, which left the row blank."""
    asker, friend = await connect(WsClient, server), await connect(WsClient, server)
    await asker.call("FAR", friend.user_id, "Hello")
    await friend.call("FHR", asker.user_id)

    tip = await eventually(lambda: next((m for m in asker.inbox if m.type == TIP), None))
    assert "You are now friends" in tip.text


async def test_a_group_call_is_refused(server, connect):
    """A second one while it rings makes vue-chat throw, and lose the rest of that pull."""
    caller, member = await connect(WsClient, server), await connect(WsClient, server)
    group_id = await caller.call("GC", "Team", member.user_id)

    assert await caller.status("MS", group_id, type=CALL_START, tos=[member.user_id]) == 254

    await caller.send(group_id, "after")
    await eventually(lambda: "after" in member.texts)
    assert CALL_START not in [said.type for said in member.inbox]
