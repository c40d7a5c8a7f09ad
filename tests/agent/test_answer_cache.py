"""Repeated questions: which answers are given again, to whom, and until when."""

import pytest

from agent.answer_cache import AnswerCache
from agent.answers import Answer
from agent.bots import ASSISTANT
from tests.conftest import SHOP
from tests.support.clients import WsClient, eventually
from tests.support.model_server import Used
from tests.support.questions import CONFIDENT
from tests.support.redis import RedisServer

HOURS = {"question": "When are you open?", "answer": "From nine to five."}
QUESTION = HOURS["question"]


def ask(server, bot, question=QUESTION, **more):
    key = {"key": more.pop("key")} if "key" in more else {}
    return server.request("/ask", {"question": question, "bot": bot, **more}, **key)[1]


def repeats(server, bot):
    return server.request("/api/status")[1]["counts"][bot]["cachedAnswers"]


def new_bot(server, bot, answer=HOURS["answer"], **fields):
    assert server.request("/api/bots", {"id": bot, **fields})[0] == 201
    file = server.folder / f"{bot}.csv"
    file.write_text(f"question,answer\n{QUESTION},{answer}\n")
    server.ingest(file, bot=bot)
    return file


async def test_a_repeat_is_the_same_answer_until_anything_changes(server):
    file = new_bot(server, "hours")
    new_bot(server, "other-hours", "Never.")
    first, again = ask(server, "hours"), ask(server, "hours", userid="ann")
    assert first["answer"] == HOURS["answer"] and repeats(server, "hours") == 1
    assert again | {"reference": ""} == first | {"reference": ""}
    assert again["reference"] != first["reference"]
    assert ask(server, "other-hours")["answer"] == "Never."

    ask(server, "hours", userid="ann")  # She has a history now.
    assert repeats(server, "hours") == 1

    assert server.run("bot", "set", "hours", "--word", "nine").returncode == 0
    await eventually(lambda: "nine" not in ask(server, "hours")["answer"])
    assert server.run("knowledge", "remove", file, "--bot", "hours").returncode == 0
    assert ask(server, "hours")["path"] == "fallback"


def test_what_a_model_writes_or_a_budget_decides_is_never_repeated(new_server, model):
    server = new_server({**model.settings, "FEIDA_USER_DAILY_TOKENS": "10000"})
    server.ingest(SHOP)
    server.start()
    spender = server.login().token
    model.script["generate"] = ["Yes.", Used(20_000, 1)]
    paths = [
        ask(server, "assistant", CONFIDENT, **caller)["path"]
        for caller in ({"key": spender}, {"key": spender}, {}, {})
    ]
    assert paths == ["confident", "quoted", "confident", "confident"]
    assert repeats(server, "assistant") == 0
    assert {ask(server, "assistant", "opening hours")["path"] for _ in "12"} == {"faq"}
    assert repeats(server, "assistant") == 1


async def test_a_server_with_redis_answers_chat_with_it_and_without(new_server, connect):
    redis = RedisServer().start()
    try:
        server = new_server({"FEIDA_REDIS_URL": redis.url}).start()
        server.request("/api/knowledge/items", HOURS)
        client = await connect(WsClient, server)
        await client.ask(QUESTION)
        await eventually(lambda: redis.client.dbsize() == 2)  # The search's key, and the turn's.
    finally:
        redis.kill()
    assert ask(server, "assistant", "when are you open?")["answer"] == HOURS["answer"]
    assert ask(server, "assistant", "So when are you open")["answer"] == HOURS["answer"]
    assert server.stop() == 0 and "Traceback" not in server.log


@pytest.mark.parametrize(
    ("ending", "is_kept"), [({}, True), ({"error": "No."}, False), ({"is_stopped": True}, False)]
)
def test_only_a_whole_answer_is_kept_and_for_five_minutes(ending, is_kept):
    now = 0
    cache = AnswerCache(lambda: now)
    cache.offer(ASSISTANT, 1, Answer("Why?", "So.", "on_topic", [], "faq", **ending))
    assert bool(cache.get(ASSISTANT, 1, "Why?")) == is_kept
    now = 301
    assert cache.get(ASSISTANT, 1, "Why?") is None
