"""Chats as people really hold them: openers, small talk, picks, and texts of unusual size."""

import asyncio
import json

import pytest

from agent import phrases
from agent.chat_text import number_picked
from agent.small_talk import reply_to, without_opener
from tests.agent.test_graph import OFF_TOPIC, ask
from tests.conftest import SHOP
from tests.support.clients import WsClient, eventually
from tests.support.model_server import HttpError, Pause, verdict
from tests.support.questions import CONFIDENT_ZH, UNSURE
from tests.support.server import Server
from tests.support.turns import stored_turns

HELLO = phrases.Phrase("Hello", "您好")
TERMS = "".join(f"Clause {n} is about nothing much at all. " for n in range(700))
ENTRIES = {
    "How do I freeze my debit card?": "Tap Freeze.",
    "How do I freeze my Acme card?": "Call the bank.",
    "Where is the nearest branch?": "In the High Street.",
    "What are the account terms?": f"{TERMS}Dormant accounts close after two years. {TERMS[:2000]}",
    "客服电话是多少？": "400-800-1234",
}


@pytest.fixture(scope="module")
def shop(model_process, tmp_path_factory):
    """Members have the model. Guests have no budget, and so are answered as with no key."""
    folder = tmp_path_factory.mktemp("conversations")
    server = Server(folder, model_process.settings | {"FEIDA_GUEST_DAILY_TOKENS": "0"})
    file = folder / "faq.jsonl"
    file.write_text("\n".join(json.dumps({"question": q, "answer": a}) for q, a in ENTRIES.items()))
    server.ingest(SHOP)
    server.start()
    for bot, fields in {
        "bank": {"sensitiveWords": ["acme", "赌博"]},
        "zh": {"language": "zh"},
    }.items():
        assert server.request("/api/bots", {"id": bot, "published": True, **fields})[0] == 201
        server.ingest(file, bot=bot)
    yield server
    assert server.stop() == 0 and "Traceback" not in server.log


def complete(server, bot, *texts):
    messages = [
        {"role": "assistant" if at % 2 else "user", "content": text}
        for at, text in enumerate(texts)
    ]
    return server.request("/v1/chat/completions", {"model": bot, "messages": messages})[1]


@pytest.mark.parametrize(
    ("typed", "asked"),
    [
        ("你好，我想问一下水壶保修多久", "水壶保修多久"),
        ("請問一下，怎麼開發票？", "怎麼開發票？"),
        ("Hi! I've got a quick question: is shipping free?", "is shipping free?"),
        ("I have a question about the K200", "the K200"),
        ("Can I ask for a refund?", None),
        ("Hi-fi kettles", None),
        ("history of tea", None),
        ("你好像没发货", None),
        ("咨询下单流程", None),
    ],
)
def test_an_opener_is_no_part_of_the_question(typed, asked):
    assert without_opener(typed) == (asked or typed)


def test_small_talk_is_only_what_asks_nothing():
    replies = {
        HELLO: ["你好，在吗？", "有人吗", "Hello there!", "ＨＩ", "?"],
        phrases.GO_AHEAD: ["您好，我想咨询一下", "Hi, I have a question.", "Can I ask something?"],
        phrases.WELCOME: ["好的，谢谢你", "Great, thanks a lot!"],
        phrases.GOODBYE: ["ok thanks bye", "再见"],
        phrases.NOTED: ["嗯嗯", "OK", "got it", "知道了", "👍"],
        None: ["你好，能退吗", "thanks for nothing", "好评", "ok button", "2"],
    }
    for reply, texts in replies.items():
        assert [text for text in texts if reply_to(text, HELLO) is not reply] == []


def test_a_choice_is_picked_in_many_ways():
    picks = ["2", "２。", "第二个", "选2", "我选第2个吧", "option 2", "The second one, please", "②"]
    assert [number_picked(text) for text in picks] == [2] * len(picks)
    assert not any(map(number_picked, ["2 kettles", "22", "二手", "second hand", ""]))


def test_links_and_model_numbers_are_in_no_language():
    for text in ("https://example.com/help/refund-policy 打不开", "K200", "ok"):
        assert phrases.language_of(text, "水壶") == "zh"
    assert phrases.language_of("K200 price", "水壶") == "en"


@pytest.mark.parametrize(
    ("opener", "questions"),
    [
        ("我想问一下", ["怎么开发票", "水壶保修多久"]),
        ("I have a question ", ["opening hours", "kettle price"]),
    ],
    ids=["zh", "en"],
)
def test_an_opener_does_not_make_a_sure_question_unsure(shop, model, opener, questions):
    for question in questions:
        assert ask(shop, opener + question)["path"] == ask(shop, question)["path"] != "checked"


async def test_fragments_after_an_opener_get_one_answer_with_no_model(shop, connect):
    guest = await connect(WsClient, shop, shop.guest())
    ids = [await guest.send("assistant", text) for text in ("我想问一下", "水壶", "保修多久")]
    (answer,) = await guest.receives(1)
    assert answer.startswith("电热水壶整机保修两年")
    assert [row.state for row in await stored_turns(shop, *ids)] == ["merged", "merged", "answered"]


async def test_small_talk_costs_no_call_and_does_not_hide_the_subject(shop, model, connect):
    client = await connect(WsClient, shop)
    assert await client.ask("你好，在吗") == "您好！请问有什么可以帮您？"
    assert await client.ask("我想问一下") == phrases.GO_AHEAD.zh
    assert await client.ask("怎么开发票") == "在订单页面点击“申请发票”即可。"
    assert await client.ask("ok") == phrases.NOTED.zh
    assert model.calls == []


def test_yes_to_the_models_own_question_goes_to_the_model(shop, model):
    reply = complete(shop, "assistant", CONFIDENT_ZH, "两年。需要我说明怎么送修吗？", "好的")
    assert reply["choices"][0]["message"]["content"] == "A grounded answer."


async def test_a_masked_choice_is_picked_by_click_or_number_and_then_another(shop, connect):
    guest = await connect(WsClient, shop, shop.guest())
    masked = "How do I freeze my ＊＊＊ card?"
    lines = (await guest.ask("freeze my card", "bank")).splitlines()[-2:]
    number = next(int(line[0]) for line in lines if line.endswith(masked))
    assert await guest.ask(masked, "bank") == "Call the bank."
    assert await guest.ask(f"第{3 - number}个", "bank") == "Tap Freeze."
    assert await guest.ask(str(number), "bank") == "Call the bank."


@pytest.mark.parametrize(
    ("lead", "pick"),
    [
        (phrases.DID_YOU_MEAN.en, "1"),
        (phrases.DID_YOU_MEAN.en, "yes"),  # As stored answers word a lone choice.
        (phrases.DID_YOU_MEAN_THIS.en, "yes"),
        (phrases.DID_YOU_MEAN_THIS.zh, "是"),
    ],
)
def test_a_choice_is_found_though_its_question_no_longer_finds_it(shop, lead, pick):
    offer = f"{lead}\n\n1. Where is the nearest branch?"
    reply = complete(shop, "bank", "directions", offer, pick)
    assert reply["choices"][0]["message"]["content"] == "In the High Street."


def test_a_number_is_no_pick_once_the_model_has_asked_for_one(shop, model):
    offer = f"{phrases.DID_YOU_MEAN.en}\n\n1. Where is the nearest branch?"
    reply = complete(shop, "bank", "directions", offer, "freeze cards", "How many cards?", "1")
    assert reply["choices"][0]["message"]["content"] == "A grounded answer."


def test_a_sensitive_word_is_found_across_spaces_and_kept_out_of_history(shop, model):
    assert ask(shop, "可以赌 博吗", bot="bank")["path"] == "blocked"
    complete(shop, "bank", "Tell me of cards", "ACME and 赌博", "does freezing a card cost much")
    sent = json.dumps([call.body for call in model.calls], ensure_ascii=False)
    assert "＊＊＊ and ＊＊＊" in sent and "ACME" not in sent


def test_a_bot_with_a_fixed_language_has_an_entry_in_another_translated(shop, model):
    assert ask(shop, "Where is the nearest branch?", bot="zh")["path"] == "confident"
    assert ask(shop, "客服电话是多少", bot="zh")["path"] == "faq"


def test_a_long_entry_is_given_whole_but_sent_to_the_model_in_part(shop, model):
    question = "What are the account terms?"
    assert ask(shop, question, bot="bank", userid="long")["answer"] == ENTRIES[question].strip()
    ask(shop, "under the account terms, do dormant accounts close?", bot="zh", userid="long")
    assert "Dormant accounts close" in model.calls_of("generate")[0].passages[0]
    ask(shop, "freeze my card", bot="bank", userid="long")
    assert max(len(json.dumps(call.body["messages"])) for call in model.calls) < 15_000


@pytest.mark.parametrize("grade", [[Pause()], [HttpError(400)]], ids=["slow", "failed"])
async def test_an_off_topic_question_does_not_need_the_grader(shop, model, connect, grade):
    model.script |= {"classify": [0.05, *verdict("off_topic")], "grade": grade}
    client = await connect(WsClient, shop)
    assert await client.ask(f"{OFF_TOPIC} and tea") == "A general answer."
    assert model.calls_of("grade")


async def test_a_stop_closes_and_counts_all_three_calls(shop, model, connect):
    model.script = {job: [Pause()] for job in model.script}
    client = await connect(WsClient, shop)
    turn = await client.send("assistant", UNSURE)
    await eventually(lambda: len(model.calls) == 3)
    await client.call("SAS", turn)
    assert await client.receives(1) == ["Stopped."]
    await eventually(lambda: all(call.was_abandoned for call in model.calls))
    (row,) = await stored_turns(shop, turn)
    assert row.input_tokens >= 30 and json.loads(row.trace)["calls"] == 3


async def test_long_questions_under_way_count_by_their_size(new_server, model):
    server = new_server(model.settings | {"FEIDA_DAILY_TOKENS": "20000"})
    server.ingest(SHOP)
    server.start()
    model.script = {job: [Pause(), *steps] for job, steps in model.script.items()}
    long = asyncio.create_task(asyncio.to_thread(ask, server, CONFIDENT_ZH * 800))
    await eventually(lambda: model.calls)
    second = asyncio.create_task(asyncio.to_thread(ask, server, CONFIDENT_ZH))
    await asyncio.wait([second], timeout=10)
    for pause, *_ in model.script.values():
        pause.set()
    assert (await second)["path"] == "quoted" and (await long)["answer"] == "A grounded answer."
