"""The graph's routes and what each node asks of the model, through the real SDK."""

import asyncio

import pytest

from tests.conftest import SHOP
from tests.support.clients import WsClient, eventually
from tests.support.model_server import HttpError, Pause, verdict
from tests.support.questions import CONFIDENT_ZH, UNSURE

BROAD = "price of the kettle and the teapot, and shipping"
OFF_TOPIC = "Write a poem about the sea"


def ask(server, question, **more):
    return server.request("/ask", {"question": question, **more})[1]


def kinds(model):
    return [call.kind for call in model.calls]


def new_bot(server, bot_id, **fields):
    assert server.request("/api/bots", {"id": bot_id, **fields})[0] == 201
    server.ingest(SHOP, bot=bot_id)
    return bot_id


@pytest.fixture(scope="session")
def sequential(claude_server):
    return new_bot(claude_server, "sequential", sequential=True)


@pytest.fixture(scope="session")
def strict(claude_server):
    return new_bot(
        claude_server,
        "strict",
        language="zh",
        persona="Speak like a tea master.",
        model="claude-haiku-5-5",
        offTopic="decline",
        fallback="请致电门店。",
        sensitiveWords=["赌博", "ass", "柠檬酸"],
    )


def test_a_sure_faq_match_is_given_word_for_word_with_no_model(claude_server, model):
    reply = ask(claude_server, "what are the opening hours")
    assert reply["answer"] == "We open from 9:00 to 18:00.\n\nOn Sundays we are closed."
    assert (reply["path"], reply["citations"][0]["id"], model.calls) == ("faq", "hours", [])


def test_a_confident_retrieval_takes_one_call(claude_server, model):
    reply = ask(claude_server, CONFIDENT_ZH)
    assert (reply["answer"], reply["path"]) == ("A grounded answer.", "confident")
    assert kinds(model) == ["generate"] and "保修两年" in model.calls[0].passages[0]


@pytest.mark.parametrize("last", ["classify", "grade"])
async def test_an_unsure_draft_starts_with_its_checks_and_waits_for_both(
    claude_server, model, connect, last
):
    model.script[last] = [check := Pause(), *model.script[last]]
    model.script["generate"] = ["Held, ", rest := Pause(), "then live."]
    client = await connect(WsClient, claude_server)
    await client.send("assistant", UNSURE)
    await eventually(lambda: sorted(kinds(model)) == ["classify", "generate", "grade"])
    await asyncio.sleep(0.1)
    assert not any(piece["d"] for piece in (await client.settle()).pieces)
    check.set()
    await eventually(lambda: any(piece["d"] == "Held, " for piece in client.pieces))
    rest.set()
    assert await client.receives(1) == ["Held, then live."]


@pytest.mark.parametrize(
    ("check", "word", "begins"),
    [("grade", "irrelevant", "I don't know"), ("classify", "off_topic", "A general answer.")],
)
async def test_a_refused_draft_is_cut_off_and_never_shown(
    claude_server, model, connect, check, word, begins
):
    model.script[check] = [pause := Pause(), *verdict(word)]
    model.script["generate"] = ["Unchecked", Pause()]
    client = await connect(WsClient, claude_server)
    await client.send("assistant", UNSURE)
    await eventually(lambda: model.calls_of("generate"))
    pause.set()
    (answer,) = await client.receives(1)
    assert answer.startswith(begins) and "".join(p["d"] for p in client.pieces) == answer
    await eventually(lambda: model.calls_of("generate")[0].was_abandoned)


def test_a_draft_that_failed_matters_only_if_it_was_passed(claude_server, model):
    model.script["generate"] = [HttpError(400)]
    assert ask(claude_server, UNSURE)["path"] == "failed"
    model.script["grade"] = [0.05, *verdict("irrelevant")]
    assert ask(claude_server, UNSURE)["path"] == "fallback"


def test_a_check_that_failed_shows_no_draft(claude_server, model):
    model.script["grade"] = [0.05, "perhaps"]
    reply = ask(claude_server, UNSURE)
    assert reply["answer"] == reply["error"] and reply["citations"] == []


@pytest.mark.parametrize("reply", ['{"verdict": "irrelevant"}', "irrelevant", "Irrelevant."])
def test_irrelevant_is_not_read_as_relevant(claude_server, model, reply):
    model.script["grade"] = [reply[:4], reply[4:]]
    answer = ask(claude_server, UNSURE)
    assert answer["answer"].startswith("I don't know") and "support team" in answer["answer"]
    assert (answer["route"], answer["sources"]) == ("on_topic", [])


def test_fallback_speaks_the_customers_language(claude_server, model):
    model.script["grade"] = verdict("irrelevant")
    assert ask(claude_server, "玻璃杯能煮咖啡吗？")["answer"].startswith("抱歉，我不知道")


def test_an_unclear_classification_takes_the_grounded_path(claude_server, model):
    model.script["classify"] = ["It is not off_topic"]
    assert ask(claude_server, UNSURE)["route"] == "on_topic"


def test_a_sequential_bot_generates_from_the_passages_kept(claude_server, model, sequential):
    model.script["grade"] = lambda call: verdict(
        "relevant" if "teapot" in call.data["passages"][0]["text"] else "irrelevant"
    )
    reply = ask(claude_server, BROAD, bot=sequential)
    assert kinds(model) == ["classify", "grade", "grade", "grade", "grade", "generate"]
    assert [source["text"] for source in reply["sources"]] == model.calls[-1].passages
    assert [source["id"] for source in reply["sources"]] == ["teapot"]
    assert ask(claude_server, "怎么开发票？", bot=sequential)["path"] == "fallback"


async def test_passages_are_graded_at_the_same_time(claude_server, model, connect, sequential):
    model.script["grade"] = [pause := Pause(), *verdict("relevant")]
    client = await connect(WsClient, claude_server)
    await client.send(sequential, BROAD)
    await eventually(lambda: len(model.calls_of("grade")) == 4)
    pause.set()
    assert await client.receives(1) == ["A grounded answer."]


def test_one_failed_grade_does_not_lose_the_answer(claude_server, model, sequential):
    model.script["grade"] = lambda call: (
        [HttpError(400)] if "teapot" in call.data["passages"][0]["text"] else verdict("relevant")
    )
    assert ask(claude_server, BROAD, bot=sequential)["answer"] == "A grounded answer."


def test_each_node_has_its_thinking_and_its_budget(claude_server, model):
    ask(claude_server, UNSURE)
    model.script["classify"] = verdict("off_topic")
    ask(claude_server, OFF_TOPIC)
    asked = {c.kind: (c.body["thinking"]["type"], c.body["max_tokens"]) for c in model.calls}
    assert asked == {
        "classify": ("disabled", 64),
        "grade": ("adaptive", 4160),
        "generate": ("between_tools", 600),
        "reject": ("between_tools", 8192),
    }


@pytest.mark.parametrize("question", ["能退吗", "Can I get my money back?", "這個多少錢"])
def test_a_misclassified_question_of_policy_gets_no_general_answer(claude_server, model, question):
    model.script |= {"classify": verdict("off_topic"), "grade": verdict("irrelevant")}
    assert ask(claude_server, question)["path"] == "fallback"
    assert model.calls_of("reject") == []


def test_a_general_answer_ends_before_it_speaks_for_the_operator(claude_server, model):
    model.script |= {
        "classify": verdict("off_topic"),
        "reject": ["别担心。本", "店七天内全额返还。"],
    }
    answer = ask(claude_server, "我后悔了")["answer"]
    assert answer.startswith("别担心。\n\n抱歉，这一点我无法确认") and "七天" not in answer


async def test_a_guest_is_greeted_but_gets_no_general_answer(claude_server, model, connect):
    model.script["classify"] = verdict("off_topic")
    guest = await connect(WsClient, claude_server, claude_server.guest())
    assert await guest.ask("Hi there!") == "Hello! How can I help you?"
    assert (await guest.ask(OFF_TOPIC)).startswith("Sorry, that is outside")
    assert model.calls_of("reject") == []


def test_a_bot_has_its_own_persona_language_model_and_texts(claude_server, model, strict):
    ask(claude_server, CONFIDENT_ZH, bot=strict)
    (call,) = model.calls
    assert "tea master" in call.system and "Write in Chinese" in call.system
    assert call.body["model"] == "claude-haiku-5-5"
    model.script["grade"] = verdict("irrelevant")
    assert ask(claude_server, UNSURE, bot=strict)["answer"] == "请致电门店。"
    model.script["classify"] = verdict("off_topic")
    assert "不在我的服务范围" in ask(claude_server, OFF_TOPIC, bot=strict)["answer"]


async def test_a_sensitive_question_never_reaches_the_model(claude_server, model, connect, strict):
    client = await connect(WsClient, claude_server)
    assert "无法回答" in await client.ask("賭博的水壶保修多久", bot=strict)
    assert model.calls == []
    await client.ask(CONFIDENT_ZH, bot=strict)
    assert len(model.calls_of("generate")[0].body["messages"]) == 1
    assert await client.ask("賭博的水壶保修多久") == "A grounded answer."


async def test_a_sensitive_word_is_masked_across_deltas(claude_server, model, connect, strict):
    model.script["generate"] = ["不要赌", "博，glass ", "ＡＳ", "Ｓ, as"]
    client = await connect(WsClient, claude_server)
    answer = await client.ask(CONFIDENT_ZH, bot=strict)
    assert answer == "".join(p["d"] for p in client.pieces) == "不要＊＊＊，glass ＊＊＊, as"
    assert "柠檬酸" not in str(ask(claude_server, CONFIDENT_ZH, bot=strict))


def test_a_model_that_always_thinks_gets_room_and_its_thoughts_stay_private(new_server, model):
    chosen = {"FEIDA_ANSWER_MODEL": "claude-opus-5-6", "FEIDA_ANSWER_EFFORT": "low"}
    server = new_server(model.settings | chosen)
    server.ingest(SHOP)
    assert server.run("ask", "refunds").stdout == "A grounded answer.\n"
    assert model.calls_of("generate")[0].body["output_config"] == {"effort": "low"}


async def test_memory_is_the_last_three_rounds_with_that_user_and_bot(
    claude_server, model, connect
):
    client, other = await connect(WsClient, claude_server), await connect(WsClient, claude_server)
    for number in range(4):
        model.script["generate"] = [f"answer {number}"]
        await client.ask(f"refunds {number}")
    await other.ask("refunds for someone else")
    await client.ask("What is Feida?", bot="guide")
    model.script["generate"] = [HttpError(400)]
    await client.ask("refunds that failed")

    model.reset()
    await client.ask("refunds now")
    rounds = [text for n in (1, 2, 3) for text in (f"refunds {n}", f"answer {n}")]
    assert [m["content"] for m in model.calls_of("generate")[0].body["messages"][:-1]] == rounds
    await client.ask(UNSURE)
    shown = [said["text"] for said in model.calls_of("classify")[-1].data["latest_messages"]]
    assert shown == [*rounds[-2:], "refunds now", "A grounded answer."]


def test_bots_do_not_share_knowledge(server):
    assert ask(server, "glass teapot", bot="guide")["sources"] == []
    assert ask(server, "What is Feida?")["sources"] == []
