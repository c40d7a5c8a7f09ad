"""A bot in a group."""

import json

import pytest

from agent.chat_text import without_mention
from feida.client import Answer, RequestRefused
from protocol import wire_pb2 as pb
from protocol.errors import Status
from protocol.people import MemberType
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.model_server import Cite, Pause
from tests.support.python_client import client_for, take
from tests.support.questions import CONFIDENT
from tests.support.tcp_bodies import chat
from tests.support.turns import stored_turns, story
from tests.support.ws_client import NativeClient


def mention(client, group, text, *targets, kind=1, **more):
    content = {"type": 1, "searchableContent": text, "mentionedType": kind}
    return client.send(group, "", content=content | {"mentionedTargets": targets}, **more)


async def answer_to(client, question_id):
    def found():
        return [m for m in client.inbox if m.sender == "assistant" and m.id > question_id]

    return (await eventually(found))[0]


def last_prompt(model):
    return json.dumps(model.calls_of("generate")[-1].body["messages"])


async def test_a_mention_is_answered_in_the_group_and_streamed_to_native_members(server, connect):
    owner, web = await connect(NativeClient, server), await connect(WsClient, server)
    phone, outsider = await connect(TcpClient, server), await connect(NativeClient, server)
    group = await owner.call("GC", "Tea", web.user_id, phone.user_id, "assistant", "guide")
    await web.send(group, "@Assistant typed, but not a mention")
    await mention(web, group, "@all opening hours", kind=2)
    await mention(web, group, "@Assistant not for it", "assistant", tos=[phone.user_id])
    content = pb.MessageContent(
        type=1,
        searchable_content="@Assistant 智能助手 怎么开发票？",
        mentioned_type=1,
        mentioned_target=["assistant"],
    )
    sent = pb.Message(conversation=chat(group), from_user="", content=content)
    await phone.request("MS", sent)

    for member in (owner, web, phone):
        answer = await answer_to(member, 0)
        assert (answer.target, answer.text[:6]) == (group, "在订单页面点")
    assert {(piece["g"], piece["t"]) for piece in owner.pieces} == {(group, "assistant")}
    assert "".join(piece["d"] for piece in owner.pieces) == answer.text
    assert web.pieces == phone.pieces == outsider.events == []
    assert [m.sender for m in await web.history(group)].count("assistant") == 1

    await owner.call("GQ", group)
    ranks = {member["memberId"]: member["type"] for member in await web.call("GPGM", group)}
    assert ranks["assistant"] == ranks["guide"] == 0 and MemberType.OWNER in ranks.values()


async def test_memory_stays_with_those_who_heard_it(claude_server, model, connect):
    ann, bob, carol = [await connect(NativeClient, claude_server) for _ in range(3)]
    group = await ann.call("GC", "Tea", bob.user_id, "assistant")

    async def ask(tag, **more):
        asked = await mention(ann, group, f"@Assistant {CONFIDENT} {tag}", "assistant", **more)
        await answer_to(ann, asked)
        return [tag for tag in ("#private", "#open", "#aside", "@") if tag in last_prompt(model)]

    await ann.ask(f"{CONFIDENT} #private")
    assert await ask("#open") == ["#open"]
    await answer_to(bob, 0)
    heard = len(bob.events)
    assert await ask("#aside", tos=["assistant"]) == ["#open", "#aside"]
    assert len((await bob.settle()).events) == heard
    assert [m.sender for m in await bob.history(group)].count("assistant") == 1
    assert await ask("") == ["#open"]
    await ann.call("GAM", group, carol.user_id)
    assert await ask("") == []
    await ann.ask(CONFIDENT)
    assert "#private" in last_prompt(model) and "#open" not in last_prompt(model)


async def test_removal_cuts_a_stream_and_a_removed_bot_is_not_asked(claude_server, model, connect):
    model.script["generate"] = ["Half", more := Pause(), " more", Pause()]
    ann, bob = [await connect(NativeClient, claude_server) for _ in range(2)]
    group = await ann.call("GC", "Tea", bob.user_id, "assistant")
    ids = [await mention(ann, group, CONFIDENT, "assistant") for _ in range(2)]
    await eventually(lambda: "Half" in story(bob))
    assert await bob.status("SAS", ids[0]) == Status.NO_PERMISSION
    await ann.call("GKM", group, bob.user_id)
    more.set()
    await eventually(lambda: " more" in story(ann))
    await ann.call("GKM", group, "assistant")
    await eventually(lambda: model.calls_of("generate")[0].was_abandoned)
    ids.append(await mention(ann, group, CONFIDENT, "assistant"))

    while "pending" in (states := [row.state for row in await stored_turns(claude_server, *ids)]):
        await ann.settle()
    assert states == ["dropped", "dropped"] and len(model.calls_of("generate")) == 1
    assert story(await ann.settle()) == ["start", "Half", " more", "start", "done"]
    assert [step for step in story(await bob.settle()) if isinstance(step, str)] == [
        *("start", "Half", "start", "done")
    ]


async def test_the_python_client_asks_watches_and_stops_in_a_group(claude_server, model):
    model.script["generate"] = ["Five days.", Cite(0), " And", Pause()]
    async with client_for(claude_server) as ann, client_for(claude_server) as bob:
        group = await ann.create_group("Tea", bob.user_id, "assistant")
        with pytest.raises(RequestRefused, match="not in that group"):
            await ann.ask("guide", CONFIDENT, group=group)
        answer = await ann.ask("assistant", CONFIDENT, group=group)
        (watched,) = [event for event in await take(bob.events(), 3) if isinstance(event, Answer)]
        await eventually(lambda: watched.text.endswith("And"))
        stored = await answer.stop()
        assert stored == await watched and stored.chat == watched.chat == group
        assert stored.is_stopped and stored.citations[0].quote

        await ann.recall(stored.id)
        assert (await bob.history(group, 1))[0].citations == ()
        cut = await ann.ask("assistant", CONFIDENT, group=group)
        await ann.remove_members(group, "assistant")
        with pytest.raises(RequestRefused, match="left the group"):
            await cut


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("@Assistant 智能助手 怎么开发票", "怎么开发票"),
        ("请问＠智能助手，怎么开发票", "请问怎么开发票"),
        ("@智能助手K200多少钱", "K200多少钱"),
        ("hours? @assistant", "hours?"),
        ("@Assistant: mail a@assistant.io or @Assistants", "mail a@assistant.io or @Assistants"),
        ("@my-nickname hours?", "hours?"),
    ],
)
def test_the_mention_is_taken_out(typed, asked):
    assert without_mention(typed, ["Assistant", "智能助手", "Assistant 智能助手"]) == asked
