"""Questions and their streams across nodes, and through a node's freeze or drain."""

import asyncio
import signal
from types import SimpleNamespace
from unittest import mock

import aiohttp
import pytest
from sqlalchemy import update

from agent.phrases import INTERNAL_ERROR
from agent.turn_runner import TurnRunner
from messaging import turn_leases
from messaging.users import Role
from protocol.errors import Status
from storage.tables import turns
from tests.agent.test_group_answers import mention
from tests.agent.test_turns import FRAGMENTS, answered, half_answered
from tests.conftest import SHOP
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.inside import node, online, send_all
from tests.support.model_server import HttpError, Pause
from tests.support.questions import CONFIDENT, CONFIDENT_ZH
from tests.support.server import API_KEY
from tests.support.turns import database_of, stored_turns, story
from tests.support.ws_client import NativeClient

WHOLE = ["start", "Half", " and half", "done", ("stored", "Half and half")]


async def test_a_stream_reaches_devices_that_are_elsewhere_or_move_there(pair, model, connect):
    asker = await connect(WsClient, pair[0])
    await half_answered(asker, model)
    pause = model.script["generate"][1]
    late = await connect(NativeClient, pair[1], pair[1].login(asker.user_id))
    phone = await connect(TcpClient, pair[1], pair[1].login(asker.user_id))
    await eventually(lambda: "Half" in story(late) and "Half" in story(phone))
    # Each may still show "Half", and cannot take it back.
    moved = []
    for client, other in ((phone, pair[0]), (asker, pair[1])):
        await client.abort()
        moved.append(await connect(type(client), other, client.login, client.cursor))
    pause.set()
    await asyncio.gather(*map(answered, [late, *moved]))
    assert story(late) == WHOLE
    assert [story(client) for client in moved] == [WHOLE[-2:]] * 2
    assert len(model.calls_of("generate")) == 1

    model.script["generate"] = [HttpError(429, "rate_limit_error")]
    await moved[0].send("assistant", CONFIDENT_ZH)
    busy = (await answered(late, 2))[1].text
    assert story(late)[5:] == ["start", busy, "done", ("stored", busy)] and "繁忙" in busy


async def test_one_chat_is_one_queue_whichever_node_is_asked(pair, model, connect):
    here = await connect(NativeClient, pair[0])
    there = await connect(NativeClient, pair[1], pair[1].login(here.user_id))
    stranger = await connect(NativeClient, pair[1])
    running, _ = await half_answered(here, model)
    model.script["generate"] = ["Two years."]
    devices = (there, here, there)
    ids = [
        await each.send("assistant", text) for each, text in zip(devices, FRAGMENTS, strict=True)
    ]
    recalled = await there.send("assistant", CONFIDENT_ZH)
    await there.call("MR", recalled)
    while len({row.run for row in await stored_turns(pair[0], running, *ids, recalled)}) > 1:
        await asyncio.sleep(0.01)
    assert await stranger.status("SAS", running) == Status.NO_PERMISSION
    await there.call("SAS", running)
    for client in (here, there):
        texts = [said.text for said in await answered(client, 3)]
        assert texts[:2] == ["Half", "Two years."] and texts[2] in ("已停止。", "Stopped.")
        assert story(client) == [s for t in texts for s in ("start", t, "done", ("stored", t))]
    rows = await stored_turns(pair[0], running, *ids, recalled)
    assert [row.state for row in rows] == ["stopped", "merged", "merged", "answered", "stopped"]
    assert {row.lease for row in rows} == {1}


async def test_staff_on_another_node_cut_an_answer_short(pair, model, connect):
    staff = pair[1].team_login()
    customer = await connect(NativeClient, pair[0])
    turn, _ = await half_answered(customer, model)
    path = f"/api/desk/chats/assistant/{customer.user_id}/take-over"
    assert pair[1].request(path, {}, key=staff.token)[0] == 200
    await eventually(lambda: model.calls_of("generate")[0].was_abandoned)
    await answered(customer)
    assert story(customer) == ["start", "Half", "start", "done"]
    assert (await stored_turns(pair[0], turn))[0].state == "handed_off"


async def test_a_departure_on_another_node_reaches_a_groups_stream(pair, model, connect):
    model.script["generate"] = ["Half", more := Pause(), " more", Pause()]
    asker = await connect(NativeClient, pair[0])
    owner, leaver = [await connect(NativeClient, pair[1]) for _ in range(2)]
    group = await owner.call("GC", "Tea", asker.user_id, leaver.user_id, "assistant")
    await mention(asker, group, CONFIDENT, "assistant")
    await eventually(lambda: "Half" in story(leaver))
    await owner.call("GKM", group, leaver.user_id)
    await eventually(lambda: "done" in story(leaver))
    more.set()
    await eventually(lambda: " more" in story(owner))
    await owner.call("GKM", group, "assistant")
    await eventually(lambda: "done" in story(owner))
    await eventually(lambda: model.calls_of("generate")[0].was_abandoned)
    heard = [[step for step in story(each) if isinstance(step, str)] for each in (owner, leaver)]
    assert heard == [
        ["start", "Half", " more", "start", "done"],
        ["start", "Half", "start", "done"],
    ]


async def test_a_turn_that_no_node_was_told_of_is_answered(pair, model, connect):
    """As one stored by an older Feida is, which names no run."""
    client = await connect(NativeClient, pair[0])
    turn, _ = await half_answered(client, model)
    model.script["generate"] = ["Again"]
    async with database_of(pair[0]) as database, database.transaction() as connection:
        await connection.execute(update(turns).filter_by(id=turn).values(run=0))
    await answered(client)
    assert story(client) == ["start", "Half", "start", "done", "start", "Again", *stored("Again")]


def stored(text):
    return ["done", ("stored", text)]


async def test_answers_outlive_a_freeze_a_drain_and_a_hurried_stop(new_nodes, model, connect):
    first, second = new_nodes(model.settings | {"FEIDA_DRAIN_SECONDS": "60"}).add(2)
    first.ingest(SHOP)
    native = await connect(NativeClient, second)
    web = await connect(WsClient, second, second.login(native.user_id))
    asker = await connect(NativeClient, first, first.login(native.user_id))

    _, stale = await half_answered(asker, model)
    await eventually(lambda: "Half" in story(native))
    model.script["generate"] = ["Again", pause := Pause()]
    first.process.send_signal(signal.SIGSTOP)
    await eventually(lambda: "Again" in story(native))
    stale.set()
    first.process.send_signal(signal.SIGCONT)
    await eventually(lambda: "Again" in story(asker))
    pause.set()
    await asyncio.gather(*map(answered, (native, web, asker)))
    again = ["start", "Half", "start", "done", "start", "Again", *stored("Again")]
    assert story(native) == story(asker) == again
    assert story(web) == ["start", "Half", *stored("Again")]

    for client in (native, asker):
        client.events.clear()
    _, pause = await half_answered(asker, model)
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {API_KEY}"}) as http:
        streaming = await http.post(f"{first.url}/stream", json={"question": CONFIDENT_ZH})
        assert await streaming.content.readany() == b"Half"
        model.script["generate"] = ["Next"]
        waiting = await asker.send("assistant", CONFIDENT_ZH)
        first.process.send_signal(signal.SIGTERM)
        await eventually(lambda: first.request("/ready") == (503, {"status": "stopping"}))
        with pytest.raises(aiohttp.ClientError):
            await http.ws_connect(f"{first.url}/ws")
        pause.set()
        assert await streaming.read() == b" and half"
    await answered(native, 3)
    assert await asyncio.to_thread(first.process.wait, 20) == 0
    assert story(native) == [*WHOLE, "start", "Next", *stored("Next")]
    assert story(asker)[:5] == WHOLE
    assert (await stored_turns(second, waiting))[0].lease == 1

    # With no time to drain, as after a second signal.
    _, pause = await half_answered(native, model)
    await eventually(lambda: story(native).count("Half") == 2)
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {API_KEY}"}) as http:
        streaming = await http.post(f"{second.url}/stream", json={"question": "Do you ship free?"})
        await streaming.content.readany()
        second.process.send_signal(signal.SIGTERM)
        await eventually(lambda: second.request("/ready")[0] == 503)
        assert await asyncio.to_thread(second.stop) == 0
        assert "cut off" in await streaming.text()
    model.script["generate"] = ["At last"]
    back = await connect(NativeClient, first.start(), native.login, native.cursor)
    assert (await answered(back))[0].text == "At last"
    assert "Traceback" not in first.log + second.log


async def test_a_turn_that_raises_is_begun_again_in_its_place_and_then_fails(migrated, tmp_path):
    database = await migrated.sqlite(tmp_path / "feida.db")
    messaging = await node(database)
    agent = mock.Mock(answer=mock.AsyncMock(side_effect=ValueError))
    agent.bot.return_value = SimpleNamespace(language="en")
    messaging.sending.turn_taker = runner = TurnRunner(agent, messaging, mock.Mock(), 10)
    await messaging.users.ensure("bot", Role.BOT)
    alice = await online(messaging, "alice")
    with mock.patch.object(turn_leases, "_SWEEP_SECONDS", 0.01):
        running = asyncio.create_task(runner.run())
        await send_all(messaging, alice, "bot", ["First?", "Second?"])
        await eventually(lambda: alice.head == 5 and runner.is_idle)
        running.cancel()
        await asyncio.wait([running])
    assert [call.args[2] for call in agent.answer.call_args_list] == ["First?"] * 3 + [
        "Second?"
    ] * 3
    entries, _ = await messaging.archive.entries("alice", 3, 5)
    assert [message.content.text for _, message in entries] == [INTERNAL_ERROR.en] * 2
    await database.close()
