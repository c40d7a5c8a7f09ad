"""The unanswered list, from real chats."""

from sqlalchemy import select

from agent.insights.erasing import ReportEraser
from agent.knowledge.store import KnowledgeStore
from storage.knowledge_tables import chunks, examples
from storage.report_tables import misses
from tests.support.python_client import client_for
from tests.support.reports import answered, read, sheet
from tests.support.turns import database_of

CARDS, BUY_CARD = "Do you sell gift cards?", "Do you sell Zelda gift cards?"
CASH, CASH_TOO = "可以货到付款吗", "支持货到付款吗？"


def listed(server, bot, **query):
    groups = read(server, "unanswered", bot=bot, **query)["groups"]
    return [(each["count"], [example["text"] for example in each["examples"]]) for each in groups]


def first_group(server, bot, keep=None):
    found = read(server, "unanswered", bot=bot)
    group = found["groups"][0]
    chosen = {"bot": bot, "wordings": group["wordings"], "revision": found["revision"]}
    if keep is not None:
        chosen["keep"] = [each["id"] for each in group["examples"] if each["text"] in keep]
    return chosen


async def miss(server, bot, *questions):
    """Each from a new customer, so that none has another as its context."""
    asked = []
    for question in questions:
        async with client_for(server) as customer:
            asked.append((customer.user_id, await answered(customer, question, bot)))
    return asked


async def knowledge_text(server):
    async with database_of(server) as database:
        return str([await database.rows(select(table)) for table in (chunks, examples)])


async def test_misses_are_grouped_answered_and_dismissed(server, bot):
    server.request(f"/api/bots/{bot}", {"sensitiveWords": ["casino"]}, method="PATCH")
    await miss(server, bot, CASH, CARDS, "Hello, do you sell GIFT cards", BUY_CARD, CASH_TOO)
    await miss(server, bot, "你好", "Where is the casino?", "=HYPERLINK(1) refund")
    groups = [(3, [CARDS, BUY_CARD]), (2, [CASH, CASH_TOO]), (1, ["=HYPERLINK(1) refund"])]
    assert listed(server, bot) == groups
    assert listed(server, bot, order="recent", limit=1, offset=1) == [groups[1]]
    rows = await sheet(server, "unanswered/export", bot=bot)
    assert [(row["question"], row["fallback"], row["other_wordings"]) for row in rows] == [
        (CARDS, "3", BUY_CARD),
        (CASH, "2", CASH_TOO),
        ("'=HYPERLINK(1) refund", "1", ""),
    ]

    entry = first_group(server, bot, [CARDS]) | {"question": "Gift cards", "answer": "From 10 €."}
    assert server.request("/api/unanswered/answer", entry | {"answer": " "})[0] == 400
    assert server.request("/api/unanswered/answer", entry)[1]["closed"] == 3
    assert server.request("/api/unanswered/answer", entry)[0] == 409
    (item,) = read(server, "knowledge/items", bot=bot, source="added")["items"]
    assert item["questions"] == ["Gift cards", CARDS]
    ((_, answer),) = await miss(server, bot, CARDS)
    assert answer.text == "From 10 €." and listed(server, bot) == groups[1:]

    seen = first_group(server, bot)
    await miss(server, bot, CASH)
    assert listed(server, bot)[0][0] == 3
    assert server.request("/api/unanswered/dismiss", seen)[1]["closed"] == 2
    assert listed(server, bot) == [(1, [CASH]), groups[2]]  # The admin had not seen that one.


async def test_a_thumb_down_and_unpicked_choices_are_misses_until_taken_back(server, bot):
    for question in ("How do I clean the teapot?", "How do I clean the kettle?"):
        server.request(f"/api/knowledge/items?bot={bot}", {"question": question, "answer": "So."})

    def reasons():
        groups = read(server, "unanswered", bot=bot)["groups"]
        return [(each["examples"][0]["text"], each["reasons"]) for each in groups]

    async with client_for(server) as ann:
        assert (await answered(ann, "How do I clean it?", bot)).choices
        assert reasons() == [("How do I clean it?", {"choices": 1})]
        picked = await answered(ann, "2", bot)
        assert reasons() == []
        await ann.vote(picked.id, "down")
        assert reasons() == [("How do I clean it?", {"thumb": 1})]
        await ann.vote(picked.id, None)
        assert reasons() == []


async def test_a_customers_words_can_be_taken_out_of_whatever_learned_them(server, bot):
    (_, (bob, _)) = await miss(server, bot, CARDS, BUY_CARD)
    entry = first_group(server, bot, [CARDS, BUY_CARD]) | {"question": CARDS, "answer": "Yes."}
    made = server.request("/api/unanswered/answer", entry)[1]["entry"]
    ((cat, linked),) = await miss(server, bot, "有没有紫罗兰礼品券")
    link = first_group(server, bot, ["有没有紫罗兰礼品券"])
    assert server.request("/api/unanswered/link", link | {"entry": "nothing"})[0] == 404
    assert server.request("/api/unanswered/link", link | {"entry": made})[0] == 200
    assert (await miss(server, bot, "有没有紫罗兰礼品券"))[0][1].text == "Yes."
    ((dan, waiting),) = await miss(server, bot, CASH)
    assert listed(server, bot) == [(1, [CASH])]
    learned = await knowledge_text(server)
    assert "Zelda" in learned and "紫罗兰" in learned

    for customer, answer in ((cat, linked), (dan, waiting)):
        async with client_for(server, customer) as client:
            await client.recall(answer.question_id)
    async with database_of(server) as database:
        assert not await database.rows(select(misses).filter_by(bot_id=bot))
        eraser = ReportEraser(KnowledgeStore(database))
        assert [each.text for each in await eraser.learned_from(bob)] == [BUY_CARD]
        await eraser.finish_recalls()
        await eraser.forget_customer(bob)
    kept = await knowledge_text(server)
    assert CARDS in kept and "Zelda" not in kept and "紫罗兰" not in kept
