"""What happens when nobody acts: staff vanish, time passes, the server dies."""

from tests.conftest import SHOP
from tests.support.clients import WsClient, eventually
from tests.support.databases import on_sqlite
from tests.support.desk import Staffer, age, notices, set_rules, told
from tests.support.model_server import Pause, verdict
from tests.support.questions import CONFIDENT, UNSURE
from tests.support.turns import stored_turns, story
from tests.support.ws_client import NativeClient


async def test_a_vanished_member_of_staff_then_an_empty_desk(team_server, ann, bob, connect):
    waiting, served = [await connect(NativeClient, team_server) for _ in range(2)]
    await waiting.call("HOA")
    await served.call("HOA")
    await ann.do("claim", served)
    await served.send("assistant", "Are you there?")
    set_rules(team_server, graceSeconds=1)
    await ann.vanish()
    await told(served, "someone else to help you. You are number 1")
    assert await bob.listed("queue") == [served.user_id, waiting.user_id]

    await bob.set_away()
    await told(waiting, "Write your message")
    await told(served, "We have your message")
    assert await bob.listed("followUps") == [served.user_id]


@on_sqlite
async def test_a_demotion_ends_the_stream_and_frees_the_chat(team_server, bob, connect):
    cat = await Staffer(team_server, team_server.team_login(name="Cat")).sit_down()
    customer = await connect(NativeClient, team_server)
    await customer.call("HOA")
    await cat.do("claim", customer)
    assert team_server.request(f"/api/users/{cat.id}", {"role": "member"}, method="PATCH")[0] == 200
    await eventually(cat.stream.done)
    await told(customer, "someone else")


@on_sqlite
async def test_nothing_hangs_for_ever(team_server, ann, connect):
    answered, ignored, queued = [await connect(NativeClient, team_server) for _ in range(3)]
    for each in (answered, ignored, queued):
        await each.call("HOA")
    for each in (answered, ignored):
        await ann.do("claim", each)
    await ann.do("reply", answered, text="Anything else?")
    for each in (answered, ignored, queued):
        await age(team_server, each, 31)
    await told(answered, "How did we do?")
    await told(ignored, "someone else")
    await told(queued, "nobody is free")
    await age(team_server, queued, 31)
    await eventually(lambda: queued.pushed("HON")[-1]["state"] == "bot")
    assert (await ann.chat(queued))["handOff"]["ending"] == "lapsed"


@on_sqlite
async def test_a_removed_bot_ends_its_hand_offs(team_server, ann, connect):
    assert team_server.request("/api/bots", {"id": "brief"})[0] == 201
    customer = await connect(NativeClient, team_server)
    await customer.call("HOA", "brief")
    team_server.request("/api/bots/brief", method="DELETE")
    await told(customer, "no longer available")
    assert await ann.listed("queue") == []
    assert (await ann.attempt("take-over", customer, "brief"))[0] == 409


async def test_no_team_then_a_team_then_a_crash(new_server, new_database, model, connect):
    server = new_server(new_database() | model.settings)
    server.ingest(SHOP)
    server.start()
    model.script["grade"] = verdict("irrelevant")
    alone = await connect(NativeClient, server)
    for question in (UNSURE, UNSURE, "talk to a human", UNSURE):
        await alone.ask(question)
    assert not notices(alone) and (await alone.call("HOG"))["offer"] == "none"

    ann, bob = [await Staffer(server, server.team_login(name=n)).sit_down() for n in ("Ann", "Bob")]
    model.script["generate"] = ["Half", Pause()]
    kept, lost = [await connect(WsClient, server) for _ in range(2)]
    turn = await kept.send("assistant", CONFIDENT)
    await eventually(lambda: "Half" in story(kept))
    await ann.do("take-over", kept)
    await lost.send("assistant", "转人工")
    await bob.do("claim", lost)
    await alone.call("HOA")
    server.kill()
    model.reset()

    server.start()
    await ann.sit_down()
    assert (await ann.listed("mine"), await ann.listed("others")) == (
        [kept.user_id],
        [lost.user_id],
    )
    assert await ann.listed("queue") == [alone.user_id]
    set_rules(server, graceSeconds=1)
    await eventually(lambda: ann.heard_of(lost))
    assert await ann.listed("queue") == [lost.user_id, alone.user_id]
    assert (await stored_turns(server, turn))[0].state == "handed_off" and not model.calls
    assert server.stop() == 0 and "Traceback" not in server.log
    for each in (ann, bob):
        await each.vanish()
