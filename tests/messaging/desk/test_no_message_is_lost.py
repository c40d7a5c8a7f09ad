"""Whatever a customer sends gets the bot's answer, a notice, or a place in staff's lists."""

from protocol.errors import Status
from tests.support.clients import WsClient, eventually
from tests.support.databases import on_sqlite
from tests.support.desk import age, notices, set_rules, told
from tests.support.model_server import Pause
from tests.support.questions import CONFIDENT
from tests.support.ws_client import NativeClient

ANSWER = "A grounded answer."


@on_sqlite
async def test_what_came_with_the_request_waits_for_staff(team_server, team, model, connect):
    ann = team[0]
    reachable, silent, cut = [await connect(NativeClient, team_server) for _ in range(3)]
    await reachable.send("assistant", "水壶漏水，转人工，13800138000")
    assert (await ann.chat(reachable))["handOff"]["contact"] == "13800138000"
    await silent.send("assistant", "My kettle leaks, get me a human")
    await age(team_server, silent, 31)
    await ann.sit_down()
    model.script["generate"] = [Pause()]
    await cut.send("assistant", CONFIDENT)
    await cut.call("HOA")
    set_rules(team_server, graceSeconds=1)
    await ann.set_away()
    for each in (silent, cut):
        await told(each, "We have your message")
    assert set(await ann.listed("followUps")) == {c.user_id for c in (reachable, silent, cut)}


@on_sqlite
async def test_the_offer_takes_no_small_talk_and_hides_no_answer(team_server, team, connect):
    customer = await connect(WsClient, team_server)
    await customer.send("assistant", "talk to a human")
    await customer.ask("ok")
    assert await team[0].listed("followUps") == []
    await customer.send("assistant", CONFIDENT)
    await eventually(lambda: ANSWER in customer.texts)
    assert await team[0].listed("followUps") == [customer.user_id]


@on_sqlite
async def test_a_rating_follows_thanks_and_takes_no_question(team_server, ann, connect):
    customer = await connect(NativeClient, team_server)
    for said, rating in ((["thanks", "5"], 5), ([f"1, {CONFIDENT}"], None)):
        await customer.call("HOA")
        await ann.do("claim", customer)
        await customer.call("HOM", text="The form was still open", contact="555 0100")
        assert (await ann.chat(customer))["unread"] == 1
        await ann.do("close", customer)
        await customer.ask(said[0])
        for text in said[1:]:
            await customer.send("assistant", text)
        assert (await ann.chat(customer))["handOff"]["rating"] == rating


@on_sqlite
async def test_notices_for_attachments_and_their_language(team_server, ann, connect):
    customer = await connect(WsClient, team_server)
    for _ in range(2):
        await customer.call("MS", "assistant", "Home", type=4, data='{"lat": 1, "long": 2}')
    await told(customer, "“转人工”。 The bot reads only text")
    await customer.ask(CONFIDENT)
    for text in ("转人工", "iPhone Pro Max", "cancel"):
        await customer.send("assistant", text)
    await told(customer, "请重新提问")
    assert len(notices(customer)) == 3 and "第 1 位" in notices(customer)[1].detail


@on_sqlite
async def test_asking_over_and_over_is_refused(team_server, ann, connect):
    customer = await connect(NativeClient, team_server)
    for _ in range(10):
        await customer.call("HOA")
        await customer.call("HOC")
    assert await customer.status("HOA") == Status.RATE_LIMITED
    assert await customer.ask(CONFIDENT) == ANSWER
