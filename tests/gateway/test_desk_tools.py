"""Canned replies, drafts, lessons and search, over the desk's API."""

import asyncio
from urllib.parse import urlencode

import pytest
from sqlalchemy import select

from agent.desk.lessons import Lessons
from agent.knowledge.store import KnowledgeStore
from storage.desk_tool_tables import desk_lessons
from storage.knowledge_tables import examples
from storage.tables import token_use
from tests.support.clients import WsClient
from tests.support.databases import on_sqlite
from tests.support.desk import Staffer
from tests.support.questions import CONFIDENT
from tests.support.turns import database_of


@pytest.fixture
def staff(server):
    return Staffer(server, server.team_login())


async def served(staff, connect, *texts, **login):
    """A customer whose conversation `staff` has, and the ids of what they then wrote."""
    customer = staff.server.login(**login)
    client = await connect(WsClient, staff.server, customer)
    await client.ask("hello")
    await staff.do("take-over", customer)
    return customer, client, [await client.send("assistant", text) for text in texts]


async def search(staff, kind, query):
    return (await staff.get(f"search/{kind}?{urlencode({'q': query})}"))[kind]


async def test_canned_replies_have_one_shortcut_each(staff):
    status, added = await staff.request("replies", {"shortcut": "／Ｔea", "text": " 您好 "})
    assert (status, added["shortcut"], added["text"]) == (201, "tea", "您好")
    path = f"replies/{added['id']}"
    assert (await staff.request("replies", {"shortcut": "TEA", "text": "x"}))[0] == 409
    for bad in ({"shortcut": "a b"}, {"shortcut": "/"}, {"text": " "}, {"text": "\0"}):
        assert (await staff.request(path, {"shortcut": "a", "text": "b", **bad}, "PUT"))[0] == 400
    _, changed = await staff.request(path, {"shortcut": "茶", "text": "y"}, "PUT")
    assert changed in (await staff.get("replies"))["replies"]
    assert [(await staff.request(path, None, "DELETE"))[0] for _ in range(2)] == [200, 404]


async def test_only_staff_use_the_tools_and_only_on_support_conversations(staff, connect):
    server, friend = staff.server, staff.server.login()
    customer, client, _ = await served(staff, connect)
    await client.send(friend.user_id, "Is the okapi a secret?")
    chat = f"chats/assistant/{customer.user_id}"
    for path, body in [
        ("replies", None),
        ("search/messages?q=a", None),
        ("search/customers?q=a", None),
        (f"{chat}/questions", None),
        (f"{chat}/draft", {}),
        (f"{chat}/faq", {"question": "a", "answer": "b"}),
        (f"{chat}/teach", {"message": "1", "entry": "hours"}),
    ]:
        assert server.request(f"/api/desk/{path}", body, customer.token)[0] == 403, path
    assert (await staff.request(f"chats/{friend.user_id}/{customer.user_id}/questions"))[0] == 404
    assert await search(staff, "messages", "okapi") == []


async def test_a_draft_answers_the_real_question_with_no_model(staff, connect):
    asked = ("你好", "请问怎么开发票？", "转人工", "订单号 20240101", "好的，谢谢")
    customer, client, _ = await served(staff, connect, *asked)
    heard = len((await client.settle()).inbox)
    draft = await staff.do("draft", customer)
    assert (draft["question"], draft["path"]) == ("怎么开发票？", "faq")
    assert "申请发票" in draft["text"]
    assert len((await client.settle()).inbox) == heard
    await client.send("assistant", "Can a zeppelin land there?")
    assert (await staff.do("draft", customer))["text"] == ""


async def test_the_model_never_sees_a_note_and_its_tokens_are_the_staff_members(
    claude_server, model, connect
):
    staff = Staffer(claude_server, claude_server.team_login())
    customer, _, _ = await served(staff, connect, "Do you sell cups?")
    await staff.do("notes", customer, text="a known fraudster")
    await staff.do("reply", customer, text="We do.")
    await (await connect(WsClient, claude_server, customer)).send("assistant", CONFIDENT)
    assert (await staff.do("draft", customer))["text"].startswith("A grounded answer.")
    sent = str([call.body for call in model.calls])
    assert "We do." in sent
    assert "fraudster" not in sent
    spent = select(token_use.c.tokens).filter_by(spender=f"u{staff.id}")
    async with database_of(claude_server) as database, asyncio.timeout(15):
        while not await database.value(spent):
            await asyncio.sleep(0.1)
    await staff.do("close", customer)


@on_sqlite
async def test_drafts_are_limited(staff, connect):
    eager = Staffer(staff.server, staff.server.team_login())
    customer, _, _ = await served(staff, connect)
    statuses = [(await eager.attempt("draft", customer))[0] for _ in range(20)]
    assert (statuses[0], 429 in statuses) == (200, True)


async def test_a_lesson_works_for_others_and_a_recall_takes_it_back(staff, connect):
    server, words, other = staff.server, "Gimme the quokka timetable", "What about wombat times?"
    customer, client, ids = await served(staff, connect, words, other, "转人工")
    for message, entry, status in [(2, "hours", 400), (0, "none", 404), (0, "kettle", 200)]:
        body = {"message": str(ids[message]), "entry": entry}
        assert (await staff.attempt("teach", customer, **body))[0] == status
    for message in ids[:2]:
        await staff.do("teach", customer, message=str(message), entry="hours")
    _, answer = server.request("/ask", {"question": "quokka timetable"})
    assert answer["sources"][0]["id"] == "hours"
    assert "Gimme" not in str(answer)
    taught = select(examples.c.query).filter_by(teacher=customer.user_id)
    async with database_of(server) as database:
        assert sorted(query for (query,) in await database.rows(taught)) == [words, other]
        await client.call("MR", ids[0])
        await Lessons(KnowledgeStore(database)).unlearn_withdrawn()  # A server does so in 15 s.
        assert await database.rows(taught) == [(other,)]
        noted = select(desk_lessons.c.staff_id).filter_by(customer_id=customer.user_id)
        assert await database.rows(noted) == [(staff.id,)]
        await client.call("MR", ids[1])
        await Lessons(KnowledgeStore(database)).unlearn_withdrawn()


async def test_search_finds_messages_notes_and_customers_but_nothing_recalled(staff, connect):
    customer, client, ids = await served(staff, connect, "鹦鹉螺有货吗", displayName="欧阳 100%Mei")
    note = await staff.do("notes", customer, text="要鹦鹉的客户")
    found = await search(staff, "messages", "鹉")
    assert [(m["id"], m["kind"]) for m in found] == [
        (note["id"], "note"),
        (str(ids[0]), "customer"),
    ]
    await client.call("MR", ids[0])
    assert await search(staff, "messages", "鹦鹉螺") == []
    await staff.do("close", customer)
    await client.request("HOM", {"target": "assistant", "text": "", "contact": "Ou@Example.org"})
    for query in ("欧阳", "100%m", customer.user_id[-8:], "ou@example"):
        found = await search(staff, "customers", query)
        assert [each["customer"]["id"] for each in found] == [customer.user_id], query
    assert await search(staff, "customers", "欧%mei") == []
