"""Webhooks from a real server to a receiver on a loopback port."""

import asyncio
import json

import pytest

from tests.support.admin_calls import call, once
from tests.support.clients import WsClient
from tests.support.databases import on_sqlite
from tests.support.desk import Staffer
from tests.support.receiver import ALLOWS_LOOPBACK, Receiver
from tests.support.ws_client import NativeClient

TOKEN = "a-token-that-opens-the-group"


@pytest.fixture
async def receiver():
    async with Receiver() as receiver:
        yield receiver


@pytest.fixture
async def add_hook(server, receiver):
    added = []

    async def add(path, **more):
        body = {"name": path, "url": receiver.url + path, **more}
        added.append(await call(server, "/api/webhooks", body))
        return added[-1]

    yield add
    for hook in added:
        await call(server, f"/api/webhooks/{hook['id']}", method="DELETE")


@pytest.fixture
async def staff(server):
    staff = await Staffer(server, server.team_login(name="Mei")).sit_down()
    yield staff
    await staff.set_away()
    await staff.vanish()


async def log_of(server, hook):
    return (await call(server, f"/api/webhooks/{hook['id']}/deliveries"))["deliveries"]


async def test_a_support_conversation_is_sent_signed_and_in_order_and_nothing_else(
    server, connect, receiver, add_hook, staff
):
    receiver.replies["/slow"] = asyncio.Event()
    await add_hook("/slow")
    hook = await add_hook("/all")
    await add_hook("/ratings", events=["rating"])
    ann, bob = [await connect(NativeClient, server) for _ in range(2)]
    await ann.send(bob.user_id, "private")
    await ann.send(await ann.call("GC", "Tea", bob.user_id, "assistant"), "private")
    answer = await ann.ask("What are your opening hours?")
    await ann.call("AV", ann.inbox[-1].id, "down")
    await ann.call("HOA")
    await staff.do("claim", ann)
    await staff.do("notes", ann, text="private")
    await staff.do("reply", ann, text="你好")
    await staff.do("close", ann)
    await ann.call("HOR", rating=5, comment="Quick")

    ratings = [each.body["data"] for each in await receiver.gets("/ratings", 2)]
    assert (ratings[0]["thumb"], ratings[0]["message"]["text"]) == ("down", answer)
    assert (ratings[1]["rating"], ratings[1]["comment"]) == (5, "Quick")
    log = await once(lambda: log_of(server, hook), lambda log: not any(d["nextAt"] for d in log))
    sent = receiver.at("/all")
    assert all(each.is_signed_with(hook["secret"]) and b"private" not in each.raw for each in sent)
    sent = [each for each in sent if each.body["data"]["customer"]["id"] == ann.user_id]
    stored = [each["eventId"] for each in log[::-1] if each["customer"] == ann.user_id]
    assert [each.headers["webhook-id"] for each in sent] == stored
    assert hook["secret"] not in json.dumps(await call(server, "/api/webhooks"))
    told = [
        (said["from"], said["text"]) if body["type"] == "message.created" else body["type"]
        for body in (each.body for each in sent)
        if (said := body["data"].get("message", {})).get("kind") != "notice"
    ]
    assert told == [
        ("customer", "What are your opening hours?"),
        ("bot", answer),
        "rating.answer",
        "hand_off.queued",
        "hand_off.claimed",
        ("staff", "你好"),
        "hand_off.closed",
        "rating.hand_off",
    ]

    renewed = await call(server, f"/api/webhooks/{hook['id']}/secret", {})
    assert (await call(server, f"/api/webhooks/{hook['id']}/test", {}))["state"] == "delivered"
    trial = receiver.at("/all")[-1]
    assert trial.is_signed_with(renewed["secret"]) and trial.is_signed_with(hook["secret"])


async def test_a_group_hears_of_those_who_still_wait_and_its_token_is_never_shown(
    server, connect, receiver, add_hook, staff
):
    path = f"/hook/{TOKEN}"
    receiver.replies[path] = {"text": '{"code": 0}'}
    hook = await add_hook(path, name="Team", format="feishu", language="zh", secret="s3cret")
    ann = await connect(NativeClient, server, server.login(displayName="@all [x](a.example)"))
    await ann.call("HOA")
    (post,) = await receiver.gets(path, 1)
    text, link = post.body["content"]["text"].split("\n")
    assert text.startswith("[Feida] 有客户正在等待人工客服：＠all ［x］（a·example）")
    assert link == f"{server.url}/desk#/desk/assistant/{ann.user_id}"

    receiver.replies[path] = {"text": json.dumps({"code": 11232, "msg": TOKEN})}
    tried = await call(server, f"/api/webhooks/{hook['id']}/test", {})
    assert (tried["state"], tried["problem"], tried["code"]) == ("failed", "rate_limited", 11232)
    await staff.do("claim", ann)
    await staff.do("release", ann)
    await staff.do("close", ann)
    # A new address ends the rest that the old one asked for.
    await call(server, f"/api/webhooks/{hook['id']}", {"url": f"{receiver.url}{path}?2"}, "PATCH")
    log = await once(lambda: log_of(server, hook), lambda log: log[0]["state"] != "pending")
    assert [each["state"] for each in log] == ["skipped", "failed", "delivered"]

    shown = [hook, log, *[await call(server, f"/api/{each}") for each in ("webhooks", "audit")]]
    for secret in (TOKEN, "s3cret"):
        assert secret not in json.dumps(shown) + server.log


@on_sqlite
async def test_bad_webhooks_are_refused_and_only_admins_see_any(server, receiver):
    for bad in (
        {"url": "ftp://127.0.0.1/"},
        {"url": "http://127.0.0.1:99999/"},
        {"url": "127.0.0.1/hook"},
        {"events": []},
        {"name": " "},
        {"secret": "mine"},
    ):
        assert server.request("/api/webhooks", {"name": "A", "url": receiver.url} | bad)[0] == 400
    assert server.request("/api/webhooks", key=server.team_login().token)[0] == 403
    assert server.request("/api/webhooks")[1] == {"webhooks": []}


async def test_a_retry_outlives_a_kill_and_leaves_out_what_was_recalled(
    new_server, connect, receiver
):
    server = new_server(ALLOWS_LOOPBACK).start()
    receiver.replies["/"] = {"status": 503}
    hook = await call(server, "/api/webhooks", {"name": "A", "url": receiver.url})
    ann = await connect(WsClient, server)
    first = await ann.send("assistant", "my card number")
    await once(lambda: log_of(server, hook), lambda log: log[-1]["problem"])
    await ann.call("MR", first)
    last = await ann.send("assistant", "sent just before the kill")
    server.kill()

    failed = receiver.received[0]
    receiver.received, receiver.replies = [], {}
    await asyncio.to_thread(server.start)
    # Long enough for a lease that the kill left to run out.
    await once(lambda: log_of(server, hook), lambda log: not any(d["nextAt"] for d in log), 45)
    by_message = {int(each.body["data"]["message"]["id"]): each for each in receiver.received}
    assert by_message[first].headers["webhook-id"] == failed.headers["webhook-id"]
    assert b"card" in failed.raw and b"card" not in by_message[first].raw
    assert by_message[last].body["data"]["message"]["text"] == "sent just before the kill"
