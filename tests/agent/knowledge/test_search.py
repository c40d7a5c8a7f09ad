"""Keyword search and quoting, over a real database and a real index."""

import pytest

from agent.knowledge.chunks import Chunk
from agent.knowledge.examples import Example, teach
from agent.knowledge.quoting import quote
from tests.support.databases import on_sqlite
from tests.support.knowledge import BOT
from tests.support.libraries import found

pytestmark = on_sqlite

FILLER = "Our story began long ago in a small town by the sea, far from any city. " * 7
DOCUMENTS = {
    "return": "退货需要在七天内申请。",
    "invoice": "發票隨貨寄出，遺失不補。",
    "xr200": "型号 XR-200 支持快充。",
    "xr300": "型号 XR300 支持快充。",
    "stems": "Parcels are shipped on weekdays.",
    "cafe": "The café serves breakfast.",
    "prose": f"{FILLER}The warranty lasts two years. {FILLER}",
    "steps": f"{FILLER}\n\nTo reset the router:\n\n1. Unplug it.\n2. Wait.\n3. Plug it in.\n\nBye.",
    "table": f"{FILLER}\n\n| Plan | Seats |\n| --- | --- |\n| Basic | 3 |\n| Gold | 20 |\n",
}
PASSAGES = [Chunk(name, "", text) for name, text in DOCUMENTS.items()]
PRODUCTS = [
    Chunk(f"{name} {fact}", f"{name} › {fact}", text)
    for name in ("K200 电热水壶", "T5 保温杯")
    for fact, text in {"容量": "容量一升。", "价格": "售价九十元。", "保修": "保修两年。"}.items()
]


def entry(name, answer, *questions):
    return Chunk(name, questions[0], answer, "\n".join(questions))


FAQ = [
    entry("pay", "We take Alipay, cash and cards.", "Which ways to pay are there?"),
    entry("hours", "Nine to five.", "What are your opening hours?", "When is the shop open?"),
    entry("cancel", "On the orders page.", "How do I cancel my order?", "Stop my order"),
    entry("track", "On the parcels page.", "Where is my order?", "Track my order"),
    entry("label", "zebra", "Do you sell gift cards?"),
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("退货", "return"),
        ("退貨", "return"),
        ("发票", "invoice"),
        ("ｘｒ２００快充", "xr200"),
        ("xr200", "xr200"),
        ("XR-300 支持快充吗", "xr300"),
        ("xr 300", "xr300"),
        ("SHIPPING parcel", "stems"),
        ("cafe", "cafe"),
        ("warrenty", "prose"),
        ('terms:* "退货 -(', "return"),
    ],
)
async def test_words_are_found_in_any_form(knowledge, library, query, expected):
    await knowledge.put(BOT, "all", PASSAGES)
    assert (await found(library, query))[0] == expected


async def test_a_question_without_words_finds_nothing(knowledge, library):
    await knowledge.put(BOT, "all", PASSAGES)
    assert await found(library, "?! 🙂") == []


async def test_a_quote_is_the_sentence_the_steps_or_the_row_that_answers(knowledge, library):
    async def quoted(question):
        result = await library.search(question, [], 1)
        return quote(result.hits[0].chunk, result.weights)

    await knowledge.put(BOT, "all", PASSAGES)
    assert (await quoted("How long is the warranty?")).startswith("The warranty lasts two years.")
    assert (await quoted("How do I reset the router?")).endswith(
        "1. Unplug it.\n2. Wait.\n3. Plug it in."
    )
    assert (
        await quoted("How many seats has Gold?") == "| Plan | Seats |\n| --- | --- |\n| Gold | 20 |"
    )


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["K200的容量多大", "那价格呢？"], "K200 电热水壶 价格"),
        (["保温杯的容量多大", "那价格呢？"], "T5 保温杯 价格"),
        (["T5的容量多大", "那价格呢？", "保修多久"], "T5 保温杯 保修"),
        (["K200的价格是多少", "那T5呢"], "T5 保温杯 价格"),
        (["K200的价格是多少", "保温杯保修多久"], "T5 保温杯 保修"),
        (["K200的价格是多少", "那怎么退货呢"], "return"),
    ],
)
async def test_a_follow_up_keeps_its_subject_and_a_new_topic_does_not(
    knowledge, library, turns, expected
):
    await knowledge.put(BOT, "all", PRODUCTS + PASSAGES)
    assert (await found(library, turns[-1], *turns[:-1]))[0] == expected


async def test_an_entry_is_found_by_its_answer_unless_that_is_a_bare_value(knowledge, library):
    await knowledge.put(BOT, "faq", FAQ)
    assert (await found(library, "Alipay?"))[0] == "pay"
    assert await found(library, "zebra") == []


@pytest.mark.parametrize("padding", [0, 250])
async def test_confidence_tells_known_from_unknown_at_any_size(knowledge, library, padding):
    more = [Chunk(f"p{n}", f"Part {n}", f"Part {n} is in bin {n % 7}.") for n in range(padding)]
    await knowledge.put(BOT, "all", FAQ + PRODUCTS + more)

    async def confidence(question):
        return (await library.search(question, [], 1)).confidence

    assert await confidence("when is the shop OPEN") > 0.98
    for known in ("I want to cancel an order", "K200保修多久", "opening hours please"):
        assert await confidence(known) > 0.5, known
    for unknown in ("What is Feida?", "Where is the moon?", "明天下雨吗", "K900的价格"):
        assert await confidence(unknown) < 0.4, unknown


async def test_neither_a_copy_nor_asking_for_more_changes_the_confidence(knowledge, library):
    await knowledge.put(BOT, "one", FAQ + PASSAGES)
    alone = (await library.search("how long is the warranty", [], 1)).confidence
    assert (await library.search("how long is the warranty", [], 100)).confidence == alone
    await knowledge.put(BOT, "two", [Chunk("copy", "", DOCUMENTS["prose"])])
    first, second = (await library.search("how long is the warranty", [], 2)).hits
    assert {first.chunk.document_id, second.chunk.document_id} == {"prose", "copy"}
    assert first.score == second.score == pytest.approx(alone, abs=0.1)


async def test_a_confirmed_match_is_found_and_so_are_questions_like_it(knowledge, library):
    await knowledge.put(BOT, "all", FAQ + PASSAGES)
    examples = [Example("包裹到哪了", ["track"]), Example("is it guaranteed for long", ["prose"])]
    await teach(knowledge, BOT, examples)
    assert (await found(library, "我的包裹到哪儿了"))[0] == "track"
    assert (await found(library, "guaranteed?"))[0] == "prose"
