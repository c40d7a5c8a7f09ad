"""The figures, against traffic that is really played."""

import asyncio
import secrets
from contextlib import AsyncExitStack

import pytest
from sqlalchemy import update

from storage.vote_tables import votes
from tests.conftest import SHOP
from tests.support.databases import on_sqlite
from tests.support.python_client import client_for
from tests.support.questions import CONFIDENT
from tests.support.reports import answered, read, sheet
from tests.support.turns import database_of

WRAP, MISSED = "Do you wrap gifts?", "=1+1 可以货到付款吗"


async def test_the_figures_are_those_of_the_chats(server, bot, staff):
    server.request(f"/api/knowledge/items?bot={bot}", {"question": WRAP, "answer": "Yes."})
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        ann, bob, cat, dan, eve = [await enter(client_for(server)) for _ in range(5)]
        await answered(ann, MISSED, bot)
        liked = await answered(ann, WRAP, bot)
        await answered(ann, "Thanks!", bot)
        await answered(bob, MISSED, bot)
        await answered(cat, "你好", bot)
        disliked = await answered(dan, WRAP, bot)
        await answered(eve, WRAP, bot)
        await eve.send(bot, "转人工")
        desk = f"/api/desk/chats/{bot}/{eve.user_id}"
        for move in ("take-over", "close"):
            assert server.request(f"{desk}/{move}", b"", staff.token)[0] == 200
        await eve.request("HOR", {"target": bot, "rating": 4, "comment": "+很好"})
        group = await cat.create_group("Family", bob.user_id, bot)
        in_group = await answered(cat, "Is Uncle Ted ill?", bot, group=group)
        await ann.vote(liked.id, "up")
        await dan.vote(disliked.id, "up")
        assert read(server, "reports/overview", bot=bot)["total"]["resolved"] == 2
        await dan.vote(disliked.id, "down")
        await bob.vote(liked.id, None)  # Not his to take back.
    async with database_of(server) as database, database.transaction() as connection:
        # As when newer votes take their slots.
        await connection.execute(update(votes).filter_by(bot_id=bot).values(voter="", answer=""))

    total = read(server, "reports/overview", bot=bot)["total"]
    assert total.pop("firstTextMedianMs") <= total.pop("firstTextP95Ms")
    assert total == {
        "conversations": 4,
        "resolved": 1,
        "handedOff": 1,
        "unresolved": 2,
        "questions": 6,
        "handOffs": 1,
        "ratings": [0, 0, 0, 1, 0],
        "thumbsUp": 1,
        "thumbsDown": 1,
        "inputTokens": 0,
        "outputTokens": 0,
    }
    groups = read(server, "unanswered", bot=bot)["groups"]
    assert {each["examples"][0]["text"]: each["reasons"] for each in groups} == {
        MISSED: {"fallback": 2},
        WRAP: {"thumb": 1, "hand_off": 1},
    }

    days = await sheet(server, "reports/export/days", bot=bot, timeZone="Asia/Shanghai")
    assert len(days) == 30 and sum(int(day["questions"]) for day in days) == 6
    chats = await sheet(server, "reports/export/conversations", bot=bot)
    assert [(row["customer"], row["outcome"]) for row in chats] == [
        (eve.user_id, "handed_off"),
        (dan.user_id, "unresolved"),
        (bob.user_id, "unresolved"),
        (ann.user_id, "resolved"),
    ]
    (rated,) = await sheet(server, "reports/export/ratings", bot=bot)
    assert (rated["staff"], rated["rating"], rated["comment"]) == (staff.user_id, "4", "'+很好")
    turns = await sheet(server, "reports/export/turns", bot=bot)
    assert len(turns) == 8 and turns[-1]["question"] == f"'{MISSED}"

    pages, query = [], {"bot": bot, "limit": 3}
    while query.get("before", "") is not None:
        page = read(server, "turns", **query)
        pages, query["before"] = pages + page["turns"], page["next"]
    assert [f"'{turn['id']}" for turn in pages] == [row["id"] for row in turns]
    for wanted, size in (({"path": "faq"}, 3), ({"thumb": "down"}, 1), ({"state": "failed"}, 0)):
        assert len(read(server, "turns", bot=bot, **wanted)["turns"]) == size

    traced = read(server, f"turns/{in_group.question_id}")
    assert traced["path"] == "fallback"
    for told in (traced, pages[0], turns[0]):
        assert not (told["question"] or told["answer"] or told["customer"])
    assert server.request(f"/api/turns/{in_group.question_id}", key=staff.token)[0] == 404
    for path in ("turns", "unanswered", "reports/overview", "reports/export/turns"):
        assert server.request(f"/api/{path}", key=staff.token)[0] == 403


async def test_tokens_and_times_are_those_of_the_turns(claude_server, model):
    bot = f"bot-{secrets.token_hex(4)}"  # Its own, since other tests' turns may end meanwhile.
    assert claude_server.request("/api/bots", {"id": bot})[0] == 201
    claude_server.ingest(SHOP, bot=bot)

    async def ask():
        async with client_for(claude_server) as customer:
            answer = await answered(customer, f"{CONFIDENT} {secrets.token_hex(1)}", bot)
        return read(claude_server, f"turns/{answer.question_id}")

    traces = await asyncio.gather(ask(), ask())
    total = read(claude_server, "reports/overview", bot=bot)["total"]
    claude_server.request(f"/api/bots/{bot}", method="DELETE")
    for name in ("inputTokens", "outputTokens"):
        assert total[name] == sum(trace[name] for trace in traces) > 0
    times = [trace["firstTextMs"] for trace in traces]
    assert total["firstTextP95Ms"] == pytest.approx(max(times), rel=0.05, abs=1)


@on_sqlite
def test_a_bad_range_is_refused(server):
    for query, status in (
        ("timeZone=Mars/Olympus", 400),
        ("timeZone=../passwd", 400),
        ("timeZone=Asia", 400),
        ("timeZone=%00", 400),
        ("timeZone=Asia/__init__/x", 400),
        ("first=2026-02-30", 400),
        ("last=0001-01-01", 400),
        ("first=2026-02-02&last=2026-02-01", 400),
        ("first=2024-01-01&last=2026-01-01", 400),
        ("bot=nobody", 404),
    ):
        assert server.request(f"/api/reports/overview?{query}")[0] == status, query
