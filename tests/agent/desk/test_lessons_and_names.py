"""Taking one lesson back, and finding a customer among many namesakes."""

from sqlalchemy import select

from agent.desk.lessons import Lessons
from agent.desk.search import by_customer
from agent.insights.erasing import ReportEraser
from agent.knowledge.store import KnowledgeStore
from storage.knowledge_tables import examples
from tests.support.clients import WsClient, eventually
from tests.support.databases import on_sqlite
from tests.support.desk import Staffer
from tests.support.reports import read
from tests.support.turns import database_of


@on_sqlite
async def test_a_recall_takes_back_only_its_own_lesson(server, connect):
    staff, customer = Staffer(server, server.team_login("staff", "Ann")), server.login()
    client, ids = await connect(WsClient, server, customer), {}
    for text in ("Numbat zyzzyva?", "Dugong quagga?"):
        ids[text] = await client.send("assistant", text)
        await eventually(lambda: len(client.texts) >= len(ids))
    listed = read(server, "unanswered", bot="assistant")
    for group in listed["groups"]:
        if group["examples"][0]["text"] in ids:
            link = {"bot": "assistant", "revision": listed["revision"], "entry": "hours"}
            link |= {"wordings": group["wordings"], "keep": group["wordings"]}
            assert server.request("/api/unanswered/link", link)[0] == 200
    await staff.do("take-over", customer)
    for text in ("Tapir okapi?", "Axolotl pangolin?"):
        ids[text] = await client.send("assistant", text)
        await staff.do("teach", customer, message=str(ids[text]), entry="hours")
    await staff.do("close", customer)

    taught = select(examples.c.query).filter_by(teacher=customer.user_id)
    async with database_of(server) as database:
        for text in sorted(ids, reverse=True):
            assert {query for (query,) in await database.rows(taught)} == set(ids)
            await client.call("MR", ids.pop(text))
            await Lessons(KnowledgeStore(database)).unlearn_withdrawn()
            await ReportEraser(KnowledgeStore(database)).finish_recalls()
        assert not await database.rows(taught)


@on_sqlite
async def test_what_the_desk_answers_leaves_the_unanswered_list(server, connect):
    staff, customer = Staffer(server, server.team_login("staff", "Ann")), server.login()
    client, texts = await connect(WsClient, server, customer), ("Hi, kinkajou fossa?", "Gharial?")
    ids = [await client.send("assistant", text) for text in (*texts, "Markhor saiga?")]
    await eventually(lambda: sum("don't know" in text for text in client.texts) == 3)
    entry = {"question": "Kinkajou fossa", "answer": "No."}
    assert (await staff.attempt("faq", customer, **entry))[0] == 201
    await staff.do("teach", customer, message=str(ids[1]), entry="hours")
    listed = str(read(server, "unanswered", bot="assistant"))
    assert "Markhor" in listed and "fossa" not in listed and "Gharial" not in listed


async def test_namesakes_come_latest_first_however_many(server, connect, monkeypatch):
    logins = [server.login(displayName=f"Émile Zzola {n}") for n in range(3)]
    for login in reversed(logins):
        await (await connect(WsClient, server, login)).ask("hello")
    async with database_of(server) as database:
        for many, query in ((1000, "émile zz"), (2, "ZZOLA")):
            monkeypatch.setattr(by_customer, "_MANY", many)
            found = await by_customer.find_customers(database, query)
            assert [each.customer_id for each in found] == [each.user_id for each in logins]
