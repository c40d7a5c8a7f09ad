"""The graph's routes and what each node asks of the model, through the real SDK."""

import pytest

from tests.conftest import SHOP
from tests.support.clients import WsClient, eventually
from tests.support.model_server import HttpError, Pause, verdict

BROAD = "price of the kettle and the teapot, and shipping"


def ask(server, question, **more):
    return server.request("/ask", {"question": question, **more})[1]


def passages_given(call):
    return [
        b["source"] for b in call.body["messages"][-1]["content"] if b["type"] == "search_result"
    ]


def test_generate_sees_only_the_passages_that_were_kept(claude_server, model):
    model.script["grade"] = lambda call: verdict(
        "relevant" if "teapot" in call.data["passage"]["text"] else "irrelevant"
    )
    reply = ask(claude_server, BROAD)
    kinds = [call.kind for call in model.calls]
    assert kinds == ["classify", "grade", "grade", "grade", "grade", "generate"]
    assert passages_given(model.calls[-1]) == [s["id"] for s in reply["sources"]] == ["teapot"]
    assert reply["answer"] == "A grounded answer."


@pytest.mark.parametrize("reply", ['{"verdict": "irrelevant"}', "irrelevant", "Irrelevant."])
def test_irrelevant_is_not_read_as_relevant(claude_server, model, reply):
    model.script["grade"] = [reply[:4], reply[4:]]
    answer = ask(claude_server, "How long do refunds take?")
    assert answer["answer"].startswith("I don't know") and "support team" in answer["answer"]
    assert (answer["route"], answer["sources"], model.calls_of("generate")) == ("on_topic", [], [])


def test_a_chinese_question_without_spaces_finds_its_passage(claude_server, model):
    ask(claude_server, "电热水壶保修多久？")
    assert passages_given(model.calls[-1])[0] == "保修说明.txt"


def test_fallback_speaks_the_customers_language(claude_server, model):
    model.script["grade"] = verdict("irrelevant")
    assert ask(claude_server, "K200 能煮咖啡吗？")["answer"].startswith("抱歉，我不知道")


async def test_passages_are_graded_at_the_same_time(claude_server, model, connect):
    model.script["grade"] = [pause := Pause(), *verdict("relevant")]
    client = await connect(WsClient, claude_server)
    await client.send("assistant", BROAD)
    await eventually(lambda: len(model.calls_of("grade")) == 4)
    pause.set()
    assert await client.receives(1) == ["A grounded answer."]


def test_one_failed_grade_does_not_lose_the_answer(claude_server, model):
    model.script["grade"] = lambda call: (
        [HttpError(400)] if "teapot" in call.data["passage"]["text"] else verdict("relevant")
    )
    assert ask(claude_server, BROAD)["answer"] == "A grounded answer."


def test_an_unclear_classification_takes_the_grounded_path(claude_server, model):
    model.script["classify"] = ["It is not off_topic"]
    assert ask(claude_server, "refunds")["route"] == "on_topic"


def test_each_node_has_its_thinking_and_its_budget(claude_server, model):
    ask(claude_server, "refunds")
    model.script["classify"] = verdict("off_topic")
    ask(claude_server, "a poem, please")
    asked = {c.kind: (c.body["thinking"]["type"], c.body["max_tokens"]) for c in model.calls}
    assert asked == {
        "classify": ("disabled", 64),
        "grade": ("adaptive", 4160),
        "generate": ("between_tools", 600),
        "reject": ("between_tools", 8192),
    }


def test_a_model_that_always_thinks_gets_room_and_its_thoughts_stay_private(new_server, model):
    chosen = {"FEIDA_ANSWER_MODEL": "claude-opus-5-6", "FEIDA_ANSWER_EFFORT": "low"}
    server = new_server(model.settings | chosen)
    server.ingest(SHOP)
    assert server.run("ask", "refunds").stdout == "A grounded answer.\n"
    assert model.calls[-1].body["output_config"] == {"effort": "low"}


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
    assert [m["content"] for m in model.calls[-1].body["messages"][:-1]] == rounds
    assert [said["text"] for said in model.calls[0].data["latest_messages"]] == rounds[-4:]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            "when is the shop open",
            "We open from 9:00 to 18:00.\n\nOn Sundays we are closed."
            "\n\nSource: What are your opening hours?",
        ),
        (
            "Do you sell bicycles?",
            "I don't know: I found nothing about that in my knowledge base. "
            "Try asking in other words, or contact our support team.",
        ),
        ("你好！", "您好！请问有什么可以帮您？"),
        ("Thanks a lot", "You're welcome! Ask me anything else."),
    ],
)
def test_with_no_key_the_bot_quotes_or_admits_ignorance(server, question, answer):
    assert ask(server, question)["answer"] == answer


def test_bots_do_not_share_knowledge(server):
    assert ask(server, "glass teapot", bot="guide")["sources"] == []
    assert ask(server, "What is Feida?")["sources"] == []
