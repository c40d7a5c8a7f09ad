"""A question to a bot, as the user's devices see it: start, deltas, done, the stored answer."""

import asyncio

import pytest

from tests.support.clients import TcpClient, WsClient, eventually
from tests.support.model_server import End, ErrorEvent, Hangup, HttpError, Pause, verdict
from tests.support.questions import CONFIDENT, UNSURE
from tests.support.turns import story


def without_deltas(client):
    return [step for step in story(client) if step in ("start", "done") or isinstance(step, tuple)]


async def test_every_device_sees_the_stream_and_then_the_answer(claude_server, model, connect):
    model.script["generate"] = ["Two\n", "\nlines 🍵"]
    web = await connect(WsClient, claude_server)
    phone = await connect(TcpClient, claude_server, claude_server.login(web.user_id))
    stranger = await connect(WsClient, claude_server)
    await web.ask(CONFIDENT)
    await phone.receives(2)

    expected = ["start", "Two\n", "\nlines 🍵", "done", ("stored", "Two\n\nlines 🍵")]
    assert story(web) == story(phone) == expected
    assert [kind for kind, _ in web.events] == ["ack", *["SAI"] * 4, "MN", "message"]
    assert {(piece["i"], piece["t"]) for piece in web.pieces} == {
        (web.events[0][1]["messageId"], "assistant")
    }
    assert stranger.events == []


async def test_with_no_key_the_answer_streams_the_same_way(server, connect, transport):
    client = await connect(transport, server)
    answer = await client.ask("怎么开发票")
    assert answer == "在订单页面点击“申请发票”即可。"
    start, *deltas, done, stored = story(client)
    assert (start, "".join(deltas), done, stored) == ("start", answer, "done", ("stored", answer))


async def test_only_a_private_text_to_a_bot_starts_a_turn(claude_server, model, connect):
    client, friend = await connect(WsClient, claude_server), claude_server.login()
    await client.send(friend.user_id, "refunds, to a person")
    await client.send("assistant", "[表情] refunds", content_type=7)
    await client.send("assistant", "refunds, typing", content_type=91)
    group = {"conversationType": 1, "target": "assistant", "content": {"type": 1}}
    assert await client.request("MS", group) == ""
    await client.ask(CONFIDENT)
    assert [call.kind for call in model.calls] == ["generate"]


async def test_a_resent_question_is_answered_once(server, connect, transport):
    client = await connect(transport, server)
    await client.send("assistant", "opening hours", local_id=1)
    await client.receives(1)
    await client.send("assistant", "opening hours", local_id=1)
    await client.ask("hello")
    assert len(await client.history("assistant")) == 4


async def test_chat_goes_on_while_a_bot_is_thinking(claude_server, model, connect):
    model.script["generate"] = [pause := Pause(), "A grounded answer."]
    alice, bob = await connect(WsClient, claude_server), await connect(TcpClient, claude_server)
    await alice.send("assistant", CONFIDENT)
    await alice.send(bob.user_id, "meanwhile")
    assert await bob.receives(1) == ["meanwhile"]
    assert story(alice) == ["start"]
    pause.set()
    assert await alice.receives(1) == ["A grounded answer."]


async def test_quick_questions_are_streamed_one_after_another(server, connect, transport):
    client = await connect(transport, server)
    questions = ["opening hours", "kettle price", "teapot price", "hello"]
    await asyncio.gather(*[client.start_send("assistant", question) for question in questions])
    answers = await client.receives(4)
    assert all(
        part in text for part, text in zip(["9:00", "59", "24", "Hello"], answers, strict=True)
    )
    assert without_deltas(client) == [s for a in answers for s in ("start", "done", ("stored", a))]


async def test_the_next_stream_waits_until_the_last_answer_is_pulled(server, connect, transport):
    slow = await connect(transport, server)
    slow.pulls_on_notice = False
    quick = await connect(WsClient, server, server.login(slow.user_id))
    first, second = await quick.ask("opening hours"), await quick.ask("kettle price")
    await slow.friends()
    assert without_deltas(slow) == []
    await slow.answer_notice(slow.ignored_notices[0])
    await slow.friends()
    assert without_deltas(slow) == ["start", "done"]

    slow.pulls_on_notice = True
    slow.answer_notice([head for kind, head in slow.events if kind == "MN"][-1])
    await slow.receives(4)
    assert story(slow)[-5:] == [("stored", first), "start", second, "done", ("stored", second)]


async def test_two_bots_stream_together_on_the_web_and_never_on_tcp(claude_server, model, connect):
    pause = Pause()
    model.script["classify"] = verdict("off_topic")
    model.script["reject"] = lambda call: (
        ["guide"] if "Guide" in call.body["system"] else ["slow", pause]
    )
    web = await connect(WsClient, claude_server)
    phone = await connect(TcpClient, claude_server, claude_server.login(web.user_id))
    await web.send("assistant", "first")
    await eventually(lambda: "slow" in story(phone))
    await web.ask("second", bot="guide")
    await phone.receives(3)
    pause.set()
    await asyncio.gather(web.receives(2), phone.receives(4))

    assert [piece["t"] for piece in web.pieces].count("guide") == 3
    assert story(phone) == ["start", "slow", ("stored", "guide"), "done", ("stored", "slow")]


@pytest.mark.parametrize("returns", ["mid-stream", "afterwards"])
async def test_a_web_client_that_dropped_is_told_its_stream_ended(
    claude_server, model, connect, returns
):
    model.script["generate"] = ["Half", pause := Pause(), " and half"]
    dropped = await connect(WsClient, claude_server)
    witness = await connect(WsClient, claude_server, claude_server.login(dropped.user_id))
    await dropped.send("assistant", CONFIDENT)
    await eventually(lambda: "Half" in story(dropped))
    await dropped.close()
    if returns == "afterwards":
        pause.set()
        await witness.receives(2)
    back = await connect(WsClient, claude_server, dropped.login, dropped.cursor)
    pause.set()
    await back.receives(1)
    assert story(back) == ["done", ("stored", "Half and half")]
    assert back.pieces[0]["i"] == dropped.pieces[0]["i"]


async def test_old_answers_are_not_streamed_to_a_new_device(server, connect, transport):
    client = await connect(WsClient, server)
    answer = await client.ask("opening hours")
    assert story(await connect(transport, server, server.login(client.user_id))) == [
        ("stored", answer)
    ]


@pytest.mark.parametrize(
    ("kind", "steps", "kept", "says"),
    [
        ("generate", [HttpError(500)], "", "returned an error"),
        ("generate", [HttpError(401, "authentication_error")], "", "returned an error"),
        ("generate", [HttpError(429, "rate_limit_error")], "", "busy"),
        ("generate", [HttpError(529, "overloaded_error")], "", "busy"),
        ("generate", ["Half", ErrorEvent()], "Half\n\n", "busy"),
        ("generate", ["Half", Hangup()], "Half\n\n", "cut off"),
        ("generate", ["Half", Hangup(cleanly=True)], "Half\n\n", "cut off"),
        ("generate", ["Half", End("pause_turn")], "Half\n\n", "cut off"),
        ("generate", ["```\ncode", End("max_tokens")], "```\ncode\n```\n\n", "length limit"),
        ("generate", ["Half", End("model_context_window_exceeded")], "Half\n\n", "length limit"),
        ("generate", ["Half", "x" * 70_000], "Half\n\n", "length limit"),
        ("generate", [End("refusal")], "", "declined"),
        ("generate", [], "", "returned an error"),
        ("classify", [HttpError(400)], "", "returned an error"),
        ("grade", [HttpError(400)], "", "returned an error"),
        ("grade", ["It is not relevant"], "", "returned an error"),
    ],
    ids=lambda value: repr(value)[:50],
)
async def test_a_model_failure_ends_in_done_and_one_message_that_says_so(
    claude_server, model, connect, kind, steps, kept, says
):
    model.script[kind] = steps
    client = await connect(TcpClient, claude_server)
    # Only an unsure search is checked by the model.
    answer = await client.ask(CONFIDENT if kind == "generate" else UNSURE)
    assert answer.startswith(f"{kept}Sorry") and says in answer
    start, *deltas, done, stored = story(client)
    assert (start, "".join(deltas), done, stored) == ("start", answer, "done", ("stored", answer))
    assert len(await client.history("assistant")) == 2


async def test_a_stall_ends_in_the_customers_language(new_server, model, connect):
    server = new_server(model.settings | {"FEIDA_MODEL_TIMEOUT": "1"}).start()
    model.script["classify"] = verdict("off_topic")
    model.script["reject"] = ["先", 0.6, "说", 0.6, "一半", Pause()]
    client = await connect(WsClient, server)
    assert await client.ask("讲个故事") == "先说一半\n\n抱歉，AI 模型响应超时，请重试。"
    assert await eventually(lambda: model.calls_of("reject")[0].was_abandoned)


async def test_a_question_that_is_blank_or_too_long_costs_no_model_call(
    claude_server, model, connect
):
    client = await connect(WsClient, claude_server)
    assert await client.ask("  ") == "Hello! How can I help you?"
    assert "too long" in await client.ask("refunds " * 2000)
    assert model.calls == []
    assert await client.ask(CONFIDENT) == "A grounded answer."
