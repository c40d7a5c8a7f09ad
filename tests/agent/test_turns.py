"""Answers through reconnects, stops, fragments and crashes: one bubble and one outcome."""

import asyncio
import json

import pytest

from agent.chat_text import is_fragment
from protocol.errors import Status
from tests.conftest import SHOP
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.model_server import Cite, Pause, Used
from tests.support.questions import CONFIDENT, CONFIDENT_ZH
from tests.support.turns import stored_turns, story
from tests.support.ws_client import NativeClient

FRAGMENTS = ["那个", "水壶", "保修多久"]


async def half_answered(client, model):
    model.script["generate"] = ["Half", pause := Pause(), " and half"]
    turn = await client.send("assistant", CONFIDENT)
    await eventually(lambda: "Half" in story(client))
    return turn, pause


def answers(client):
    return [said for said in client.inbox if said.sender == "assistant"]


async def answered(client, count=1):
    await eventually(lambda: len(answers(client)) >= count)
    return answers(client)


def questions_put(model):
    return [json.dumps(call.body["messages"], ensure_ascii=False) for call in model.calls]


async def test_citations_and_costs_are_stored_with_the_answer(claude_server, model, connect):
    model.script["generate"] = ["Five days.", Cite(0), Used(700, 30)]
    native = await connect(NativeClient, claude_server)
    plain = await connect(WsClient, claude_server, claude_server.login(native.user_id))
    turn = await native.send("assistant", CONFIDENT)
    (answer,) = await answered(native)
    (citation,) = answer.notes["citations"]
    assert citation["quote"] in model.calls_of("generate")[0].passages[0]
    assert (await native.history("assistant"))[0].notes == answer.notes
    assert (await answered(plain))[0].notes == (await plain.history("assistant"))[0].notes == {}

    (row,) = await stored_turns(claude_server, turn)
    trace = json.loads(row.trace)
    assert (row.state, row.answer_id, trace["calls"]) == ("answered", answer.id, len(model.calls))
    assert row.input_tokens >= 700 and row.output_tokens >= 30
    assert citation["id"] in [source["id"] for source in trace["sources"]]
    assert 0 <= trace["first_text_ms"] <= trace["total_ms"]


@pytest.mark.parametrize("kind", [NativeClient, WsClient, TcpClient])
async def test_a_device_that_joins_mid_answer_gets_the_text_so_far(
    claude_server, model, connect, kind
):
    asker = await connect(WsClient, claude_server)
    _, pause = await half_answered(asker, model)
    late = await connect(kind, claude_server, claude_server.login(asker.user_id))
    await eventually(lambda: "Half" in story(late))
    pause.set()
    await answered(late)
    assert late.events[0][1].text == CONFIDENT
    assert story(late) == ["start", "Half", " and half", "done", ("stored", "Half and half")]
    assert len(model.calls_of("generate")) == 1


@pytest.mark.parametrize(
    ("kind", "replayed"),
    [(NativeClient, ["start", "Half", " and half"]), (WsClient, []), (TcpClient, [])],
)
async def test_a_reconnect_is_sent_text_again_only_if_it_can_reset_its_bubble(
    claude_server, model, connect, kind, replayed
):
    dropped = await connect(kind, claude_server)
    turn, pause = await half_answered(dropped, model)
    await dropped.abort()
    back = await (await connect(kind, claude_server, dropped.login, dropped.cursor)).settle()
    pause.set()
    await answered(back)
    assert story(back) == [*replayed, "done", ("stored", "Half and half")]
    assert {piece["i"] for piece in back.pieces} == {str(turn)}


async def test_a_stop_from_another_device_keeps_the_text_and_reaches_the_queue(
    claude_server, model, connect
):
    phone = await connect(TcpClient, claude_server)
    web = await connect(NativeClient, claude_server, claude_server.login(phone.user_id))
    stranger = await connect(NativeClient, claude_server)
    running, _ = await half_answered(phone, model)
    waiting = await phone.send("assistant", "水壶保修多久？")
    calls = len(model.calls)
    assert await stranger.status("SAS", running) == Status.NO_PERMISSION
    for turn in (waiting, running):
        await web.call("SAS", turn)

    stopped = [(said.text, said.notes["stopped"]) for said in await answered(web, 2)]
    assert stopped == [("Half", True), ("已停止。", True)]
    await answered(phone, 2)
    assert story(phone)[:4] == ["start", "Half", "done", ("stored", "Half")]
    await eventually(lambda: model.calls_of("generate")[0].was_abandoned)
    assert len(model.calls) == calls
    assert await web.status("SAS", running) == await web.status("SAS", 1) == 0
    rows = await stored_turns(claude_server, running, waiting)
    assert [row.state for row in rows] == ["stopped", "stopped"]


async def test_recalling_a_question_stops_its_answer_and_is_forgotten(
    claude_server, model, connect, transport
):
    client = await connect(transport, claude_server)
    turn, _ = await half_answered(client, model)
    await client.call("MR", turn)
    assert (await answered(client))[0].text == "Half"
    model.reset()
    await client.ask(CONFIDENT_ZH)
    assert model.calls and not any(CONFIDENT in asked for asked in questions_put(model))


@pytest.mark.parametrize("kind", [NativeClient, WsClient, TcpClient])
async def test_fragments_get_one_answer_and_are_all_remembered(claude_server, model, connect, kind):
    pause = Pause()
    model.script = {job: [pause, *steps] for job, steps in model.script.items()}
    client = await connect(kind, claude_server)
    ids = [await client.send("assistant", FRAGMENTS[0])]
    ids.append(await client.send("assistant", FRAGMENTS[1]))
    await eventually(lambda: any("那个水壶" in asked for asked in questions_put(model)))
    ids.append(await client.send("assistant", FRAGMENTS[2]))
    pause.set()
    (answer,) = await answered(client)
    assert "".join(FRAGMENTS) in json.dumps(model.calls_of("generate")[-1].body, ensure_ascii=False)

    told = story(client)
    if kind is NativeClient:
        assert answer.notes["fragments"] == [str(each) for each in ids[:2]]
        assert told[:2] == ["start", "done"] and client.pieces[-1]["i"] == str(ids[2])
    else:
        assert told.count("start") == told.count("done") == 1
        assert len({piece["i"] for piece in client.pieces}) == 1
    assert "".join(piece["d"] for piece in client.pieces) == answer.text
    rows = await stored_turns(claude_server, *ids)
    assert [row.state for row in rows] == ["merged", "merged", "answered"]
    assert {row.answer_id for row in rows} == {answer.id}
    assert json.loads(rows[1].trace)["calls"] >= 1

    await client.ask(CONFIDENT)
    assert model.calls_of("generate")[-1].body["messages"][0]["content"] == "".join(FRAGMENTS)


async def test_with_no_key_fragments_are_used_however_fast_they_come(server, connect):
    quick, slow = await connect(WsClient, server), await connect(TcpClient, server)
    ids = await asyncio.gather(*[quick.start_send("assistant", text) for text in FRAGMENTS])
    await eventually(lambda: any("保修两年" in said.text for said in answers(quick)))
    assert all(row.answer_id for row in await stored_turns(server, *ids))
    assert "保修两年" in [await slow.ask(text) for text in FRAGMENTS][-1]


async def test_two_whole_questions_back_to_back_get_two_answers(claude_server, model, connect):
    model.script["generate"] = [pause := Pause(), "An answer."]
    client = await connect(WsClient, claude_server)
    ids = [await client.send("assistant", text) for text in ("水壶保修多久", CONFIDENT)]
    pause.set()
    await answered(client, 2)
    assert [row.state for row in await stored_turns(claude_server, *ids)] == ["answered"] * 2


def test_only_what_leads_up_to_a_question_is_a_fragment():
    fragments = ["我想问一下", "水壶", "在吗", "你好", "那个电水壶", "我昨天下的订单，", "Hi"]
    fragments += ["I have a question", "I want to ask", "about the kettle"]
    whole = ["保修多久", "能退吗", "怎么开发票", "营业时间", "我要退货", "包不包邮", "退货。"]
    whole += ["opening hours", "refunds?", "who are you", "I want a refund", "is it free"]
    assert [text for text in fragments + whole if is_fragment(text)] == fragments


async def test_a_crash_leaves_each_turn_one_outcome(new_server, new_database, model, connect):
    server = new_server(new_database() | model.settings)
    server.ingest(SHOP)
    server.start()
    assert server.request("/api/bots", {"id": "doomed", "sequential": True})[0] == 201
    web = await connect(WsClient, server)
    phone = await connect(TcpClient, server, server.login(web.user_id))
    native = await connect(NativeClient, server, server.login(web.user_id))
    first, _ = await half_answered(web, model)
    queued = [await web.send("assistant", text, local_id=n) for n, text in enumerate(FRAGMENTS, 1)]
    recalled = await web.send("assistant", CONFIDENT_ZH)
    await web.call("MR", recalled)
    model.script["classify"] = [Pause()]
    orphan = await web.send("doomed", CONFIDENT)
    await asyncio.gather(phone.settle(), native.settle())
    server.kill()
    assert server.run("bot", "remove", "doomed", "--yes").returncode == 0

    model.reset()
    model.script["generate"] = ["Again", pause := Pause()]
    server.start()
    back = [await connect(type(c), server, c.login, c.cursor) for c in (web, phone, native)]
    await eventually(lambda: "Again" in story(back[2]))
    assert await back[0].send("assistant", FRAGMENTS[2], local_id=3) == queued[2]
    pause.set()
    for client in back:
        assert [said.text for said in await answered(client, 3)] == ["Again", "Again", "Stopped."]
    # FshareIM's clients may still show "Half", and cannot take it back.
    for client in back[:2]:
        assert not any(piece["d"] for piece in client.pieces if str(first) in piece["i"])
    rows = await stored_turns(server, first, *queued, recalled, orphan)
    states = ["answered", "merged", "merged", "answered", "stopped"]
    assert [row.state for row in rows[:5]] == states
    assert rows[5].state == "failed"
    assert "no longer available" in (await back[0].history("doomed"))[0].text
    assert len(await back[0].history("assistant")) == 5 + 3
    assert "Traceback" not in server.log
