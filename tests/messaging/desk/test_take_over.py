"""After a take-over the bot says nothing more, wherever its answer had got to."""

import asyncio

import pytest
from sqlalchemy import select

from storage.desk_tables import desk_chats
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.databases import on_sqlite
from tests.support.desk import told
from tests.support.model_server import Pause, verdict
from tests.support.questions import CONFIDENT, CONFIDENT_ZH, UNSURE
from tests.support.turns import database_of, stored_turns, story
from tests.support.ws_client import NativeClient


@pytest.fixture
async def devices(team_server, connect):
    """One customer's: native, FshareIM's web client, and its app."""
    user_id = team_server.login().user_id
    kinds = (NativeClient, WsClient, TcpClient)
    return [await connect(kind, team_server, team_server.login(user_id)) for kind in kinds]


async def check_silence(server, ann, devices, turn_ids, shown):
    await ann.do("reply", devices[0], text="Ann here")
    for device in devices:
        await eventually(lambda device=device: "Ann here" in device.texts)
        told_so = story(device)
        assert [part for part in told_so if part not in ("start", "done")] == [
            *shown,
            ("stored", "Ann here"),
        ]
        # A native client drops a bubble that closes empty, and the others at the next message.
        assert told_so[-2] == "done"
    assert story(devices[0])[len(shown) + 1 :].count("start") == 1
    rows = await stored_turns(server, *turn_ids)
    assert [(row.state, row.answer_id) for row in rows] == [("handed_off", None)] * len(turn_ids)
    assert "bot" not in [message["kind"] for message in await ann.transcript(devices[0])]


async def heard(devices, part):
    await eventually(lambda: all(part in story(device) for device in devices))


@on_sqlite
async def test_before_any_text(team_server, ann, model, devices):
    model.script["grade"] = [pause := Pause(), *verdict("relevant")]
    turn = await devices[0].send("assistant", UNSURE)
    await eventually(lambda: model.calls_of("grade"))
    await heard(devices, "start")
    await ann.do("take-over", devices[0])
    pause.set()
    await check_silence(team_server, ann, devices, [turn], [])


async def test_mid_stream_with_questions_behind(team_server, ann, model, devices):
    model.script["generate"] = ["Half", Pause(), " and half"]
    turns = [await devices[0].send("assistant", text) for text in (CONFIDENT, CONFIDENT_ZH, UNSURE)]
    await heard(devices, "Half")
    await ann.do("take-over", devices[0])
    await eventually(lambda: model.calls[0].was_abandoned)
    await check_silence(team_server, ann, devices, turns, ["Half"])
    assert len(model.calls) == 1


async def test_just_before_the_save(team_server, ann, model, devices):
    model.script["generate"] = ["Whole", pause := Pause()]
    turn = await devices[0].send("assistant", CONFIDENT)
    await heard(devices, "Whole")
    # The take-over waits for this lock, and the finished answer waits behind the take-over.
    async with database_of(team_server) as database, database.transaction() as connection:
        own = select(desk_chats).filter_by(customer_id=devices[0].user_id)
        await connection.execute(own.with_for_update())
        taking = asyncio.create_task(ann.do("take-over", devices[0]))
        for _ in range(5):
            await ann.chat(devices[0])
        pause.set()
        await heard(devices, "done")
    await taking
    await check_silence(team_server, ann, devices, [turn], ["Whole"])


async def test_a_device_that_was_away_lets_its_half_answer_go(team_server, ann, model, connect):
    model.script["generate"] = ["Half", Pause()]
    customer = await connect(WsClient, team_server)
    turn = await customer.send("assistant", CONFIDENT)
    await heard([customer], "Half")
    await customer.abort()
    await ann.do("take-over", customer)
    back = await connect(WsClient, team_server, customer.login, customer.cursor)
    await told(back, "Ann has joined")
    assert [(piece["i"], piece["f"]) for piece in back.pieces] == [(str(turn), True)]
