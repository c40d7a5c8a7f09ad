"""From the bot to a person and back, as customers and staff see it."""

import asyncio
import json
import urllib.request
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import insert

from protocol.errors import Status
from storage.widget_tables import widget_visitors
from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.databases import on_sqlite
from tests.support.desk import age, notices, set_rules, told
from tests.support.model_server import verdict
from tests.support.questions import CONFIDENT, CONFIDENT_ZH, UNSURE
from tests.support.turns import database_of, lessons, story
from tests.support.ws_client import NativeClient

ANSWER = "A grounded answer."
CONFLICT = Status.ALREADY_REQUESTED


async def stands(client, **wanted):
    await eventually(lambda: any(wanted.items() <= s.items() for s in client.pushed("HON")[-1:]))


async def test_the_whole_round_in_plain_messages(team_server, ann, model, connect, transport):
    customer = await connect(transport, team_server)
    assert await customer.ask(CONFIDENT_ZH) == ANSWER
    calls = len(model.calls)
    await customer.send("assistant", "转人工")
    await customer.send("assistant", "转人工！")
    await customer.send("assistant", "水壶漏水")
    await told(customer, "第 1 位")
    assert await ann.listed("queue") == [customer.user_id]
    waiting = await ann.chat(customer)
    assert (waiting["unread"], waiting["handOff"]["reason"]) == (1, "words")
    assert waiting["awaitingSince"] and len(notices(customer)) == 1

    await ann.do("claim", customer)
    await ann.do("notes", customer, text="a private remark")
    reply = await ann.do("reply", customer, text="给您换一个", localId=str(customer.inbox[0].id))
    again = await ann.do("reply", customer, text="给您换一个", localId=reply["localId"])
    assert again == reply and (await ann.chat(customer))["awaitingSince"] is None
    await customer.send("assistant", "谢谢")
    await ann.do("close", customer)
    await told(customer, "评分")
    await customer.send("assistant", "５，很快")
    await told(customer, "感谢")
    assert len(model.calls) == calls

    assert await customer.ask(CONFIDENT) == ANSWER
    assert customer.texts.count("给您换一个") == 1
    assert {said.sender for said in customer.inbox} == {"assistant"}
    remembered = json.dumps([call.body for call in model.calls], ensure_ascii=False)
    assert "换一个" not in remembered and "漏水" not in remembered
    other = await connect(transport, team_server, team_server.login(customer.user_id))
    seen = [*other.inbox, *customer.inbox, *await customer.history("assistant", count=99)]
    assert "private remark" not in remembered + repr(seen)

    transcript = await ann.transcript(customer)
    assert [m["notice"] or m["kind"] for m in transcript] == [
        *("customer", "bot", "customer", "queued", "customer", "customer", "joined", "note"),
        *("staff", "customer", "rate", "customer", "rated", "customer", "bot"),
    ]
    assert transcript[8]["author"] == {"id": ann.id, "name": "Ann"}
    assert transcript[1]["answer"]["path"] == "confident" and transcript[1]["answer"]["sources"]
    chat = await ann.chat(customer)
    assert (chat["state"], chat["handOff"]["rating"], chat["handOff"]["comment"]) == (
        "bot",
        5,
        "很快",
    )
    assert customer.user_id in await ann.listed("closed")
    ((kind, asked, _),) = await lessons(team_server, customer.user_id)
    assert (kind, asked) == ("hand_off", [CONFIDENT_ZH])


async def test_the_button_and_a_live_position(team_server, ann, bob, connect):
    line = [await connect(NativeClient, team_server, team_server.guest()) for _ in range(3)]
    first, second, third = line
    assert (await first.call("HOG"))["offer"] == "person"
    for place, each in enumerate([*line], 1):
        assert (await each.call("HOA", language="zh"))["position"] == place
    await third.call("HOA")
    assert (await told(third, "第 3 位")).notes == {"notice": "queued"} and len(third.inbox) == 1

    await second.call("HOC")
    await stands(third, position=2)
    assert await second.status("HOC") == await second.status("HOR", rating=5) == CONFLICT
    await ann.do("claim", third)
    await stands(third, state="with_person", staff="Ann", position=0)
    await ann.do("release", third)
    await stands(third, state="queued", position=1)
    await stands(first, position=2)
    await first.send("assistant", "Cancel")
    await stands(first, state="bot")

    await ann.do("claim", third)
    for action in ("reply", "close", "release", "claim", "take-over"):
        body = {"text": "Hello"} if action == "reply" else {}
        assert (await bob.attempt(action, third, **body))[0] == 409
    _, key = team_server.request("/api/keys", {"name": "Desk", "scope": "desk"})
    close = f"/api/desk/chats/assistant/{third.user_id}/close"
    assert team_server.request(close, {}, key["secret"])[0] == 409
    assert (await ann.attempt("transfer", third, to=first.user_id))[0] == 409
    await ann.do("transfer", third, to=bob.id)
    await stands(third, staff="Bob")
    assert await bob.listed("mine") == await ann.listed("others") == [third.user_id]
    await bob.do("reply", third, text="Hello")
    await eventually(lambda: third.inbox[-1].notes == {"staff": "Bob"})
    assert await third.status("AV", third.inbox[-1].id, "down") == Status.NO_PERMISSION
    await bob.do("close", third)
    await stands(third, state="closed", canRate=True)
    assert await third.status("HOR", rating=6) == Status.UNREADABLE
    assert not (await third.call("HOR", rating=2, comment="Slow"))["canRate"]
    assert await third.status("HOR", rating=5) == CONFLICT
    await eventually(lambda: ann.heard_of(third)[-1]["handOff"]["comment"] == "Slow")


async def test_of_two_claims_at_once_one_wins(team_server, ann, bob, connect):
    for _ in range(3):
        customer = await connect(NativeClient, team_server)
        await customer.call("HOA")
        results = await asyncio.gather(*(each.attempt("claim", customer) for each in (ann, bob)))
        assert sorted(status for status, _ in results) == [200, 409]
        winner = ann if results[0][0] == 200 else bob
        assert (await ann.chat(customer))["staff"]["id"] == winner.id
        assert [m["notice"] for m in await ann.transcript(customer)] == ["queued", "joined"]


async def test_a_message_is_left_and_its_reply_waits(team_server, team, connect, transport):
    ann, customer = team[0], await connect(transport, team_server)
    await customer.send("assistant", "I want to talk to a human")
    await told(customer, "Write your message")
    await customer.send("assistant", "My kettle leaks")
    await told(customer, "We have your message")
    contact = await customer.send("assistant", "kim@example.com")
    await told(customer, "how to reach you")
    assert await customer.ask(CONFIDENT) == ANSWER
    assert await ann.listed("followUps") == [customer.user_id]
    assert (await ann.chat(customer))["handOff"]["contact"] == "kim@example.com"
    await customer.call("MR", contact)
    assert (await ann.chat(customer))["handOff"]["contact"] == ""
    assert "kim@" not in json.dumps(await ann.transcript(customer))
    await customer.close()

    await ann.do("claim", customer)
    await ann.do("reply", customer, text="A new one is on its way")
    back = await connect(transport, team_server, customer.login, customer.cursor)
    assert back.texts[-1] == "A new one is on its way"


@on_sqlite
async def test_outside_opening_hours_the_form_is_offered(team_server, ann, connect):
    zone = "Pacific/Kiritimati"
    later = (datetime.now(ZoneInfo(zone)).weekday() + 3) % 7
    set_rules(
        team_server, timeZone=zone, hours=[{"day": later, "opens": "09:00", "closes": "18:00"}]
    )
    customer = await connect(NativeClient, team_server)
    assert not (await ann.get("team"))["isOpen"]
    for _ in range(2):
        assert (await customer.call("HOA"))["state"] == "offered"
    assert await customer.status("HOM", text=" ") == Status.INVALID_MESSAGE
    for _ in range(2):
        left = await customer.call("HOM", text="Call me", contact="555 0100", localMessageId="7")
    assert (left["state"], left["hasContact"]) == ("follow_up", True)
    await customer.settle()
    assert [s.notes.get("notice", s.text) for s in customer.inbox] == [
        "offered",
        "Call me",
        "message_left",
    ]

    set_rules(team_server)
    assert (await customer.call("HOA"))["state"] == "queued"
    assert (await customer.call("HOC"))["state"] == "follow_up"
    for zone in ("Mars/Olympus", "../etc", "", "Asia", "a\0"):
        assert team_server.request("/api/desk/rules", {"timeZone": zone}, method="PUT")[0] == 400


@on_sqlite
async def test_misses_in_a_row_bring_a_person(team_server, team, model, connect):
    model.script["grade"] = verdict("irrelevant")
    customer = await connect(WsClient, team_server)
    for question in (UNSURE, CONFIDENT, UNSURE):
        await customer.ask(question)
    assert not notices(customer)
    await customer.ask(UNSURE)
    await told(customer, "To leave them a message")
    for _ in range(2):  # With nobody there the bot goes on, and the offer is not repeated.
        assert "don't know" in await customer.ask(UNSURE)
    assert len(notices(customer)) == 1

    ann = await team[0].sit_down()
    answer = await customer.ask(UNSURE)
    await told(customer, "number 1")
    assert story(customer)[-2:] == ["done", ("stored", answer)]
    assert (await ann.chat(customer))["handOff"]["reason"] == "misses"


async def test_thumbs_down_bring_a_person(team_server, ann, connect):
    customer = await connect(NativeClient, team_server)
    for count, question in enumerate((CONFIDENT, CONFIDENT_ZH)):
        await customer.ask(question)
        answer_id = customer.inbox[-1].id
        for _ in range(2 - count):  # The same thumb again is not a second one.
            assert (await customer.call("HOG"))["state"] == "bot"
            await customer.call("AV", answer_id, "down")
    assert (await ann.chat(customer))["handOff"]["reason"] == "thumbs"
    assert (await ann.transcript(customer))[1]["answer"]["thumb"] == "down"
    await customer.call("HOC")
    await customer.call("AV", answer_id, "down")
    assert (await customer.call("HOG"))["state"] == "bot"


@on_sqlite
async def test_the_guide_hands_nobody_off(team_server, ann, connect):
    customer = await connect(NativeClient, team_server)
    assert (await customer.call("HOG", "guide"))["offer"] == "none"
    assert await customer.status("HOA", "guide") == CONFLICT
    assert await customer.status("HOA", ann.id) == Status.NOT_FOUND
    await customer.ask("talk to a human", "guide")
    assert not notices(customer) and await ann.listed("queue") == []


@on_sqlite
async def test_files_typing_and_recalls_reach_the_other_side(team_server, ann, connect):
    customer = await connect(TcpClient, team_server)
    await customer.ask(CONFIDENT)
    await ann.do("take-over", customer)
    assert await lessons(team_server, customer.user_id) == []
    sent = await customer.call("MS", "assistant", "a sticker", type=7)
    await eventually(lambda: [c for c in ann.heard_of(customer) if c["unread"] == 1])
    await customer.call("MR", sent)
    await eventually(lambda: ann.heard_of(customer)[-1]["last"]["content"]["type"] == 80)
    assert (await ann.do("read", customer))["unread"] == 0

    await customer.call("MS", "assistant", type=91)
    await eventually(lambda: any("typing" in event for event in ann.events))
    await ann.do("typing", customer)
    await eventually(lambda: customer.inbox[-1].type == 91)

    _, upload = await ann.request("uploads", {"name": "发票.txt", "kind": "file"})
    put = urllib.request.Request(upload["uploadUrl"], b"Paid", method="PUT")
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(put).close()
    file = {"kind": "file", "url": upload["url"], "name": "发票.txt", "size": 4}
    await ann.do("reply", customer, attachment=file)
    await eventually(lambda: customer.texts[-1] == "[文件] 发票.txt")
    bad = file | {"url": "javascript:alert(1)"}
    for body in ({}, {"attachment": bad}, {"text": "Both", "attachment": file}):
        assert (await ann.attempt("reply", customer, **body))[0] == 400


async def test_lists_and_transcripts_come_in_pages(team_server, ann, connect):
    line = [await connect(NativeClient, team_server) for _ in range(3)]
    for each in line:
        await each.call("HOA")
    page = await ann.get("chats?list=queue&limit=2")
    rest = await ann.get(f"chats?list=queue&limit=2&after={page['next']}")
    assert [c["customer"]["id"] for c in page["chats"] + rest["chats"]] == [c.user_id for c in line]
    assert rest["next"] is None and page["counts"]["queue"] == 3
    assert (await ann.get("chats?bot=guide"))["chats"] == []

    ids = [str(await line[0].send("assistant", f"Line {n}")) for n in range(5)]
    for query, wanted in {
        "": ids[3:],
        f"&before={ids[3]}": ids[1:3],
        f"&after={ids[0]}": ids[1:3],
        f"&around={ids[2]}": ids[1:3],
    }.items():
        assert [m["id"] for m in await ann.transcript(line[0], f"?limit=2{query}")] == wanted

    customer = line[0].user_id
    for path in (f"{customer}/assistant", "assistant/nobody", f"assistant/{customer}%20"):
        assert (await ann.request(f"chats/{path}"))[0] == 404
        assert (await ann.request(f"chats/{path}/claim", {}))[0] == 404
    for path in ("chats", "stream", f"chats/assistant/{customer}/messages"):
        assert team_server.request(f"/api/desk/{path}", key=line[0].login.token)[0] == 403
    assert (await ann.request("rules"))[0] == 403


@on_sqlite
async def test_asking_again_later_tells_the_position(team_server, ann, connect):
    customer = await connect(WsClient, team_server)
    await customer.send("assistant", "人工客服")
    await age(team_server, customer, 2)
    await customer.send("assistant", "人工")
    await told(customer, "目前排在第 1 位")


@on_sqlite
async def test_a_guest_goes_by_the_name_that_the_page_gave(team_server, ann, connect):
    guest = await connect(NativeClient, team_server, team_server.guest())
    await guest.call("HOA")
    assert (await ann.chat(guest))["customer"]["name"].startswith("Guest")
    async with database_of(team_server) as database, database.transaction() as connection:
        row = (guest.user_id, "assistant", "Kim", "", "", None, 0)
        await connection.execute(insert(widget_visitors).values(row))
    assert (await ann.chat(guest))["customer"]["name"] == "Kim"
