"""The trace of a turn, whatever has become of its messages and passages."""

import json

from sqlalchemy import update

from storage.tables import turns
from tests.support.databases import on_sqlite
from tests.support.python_client import client_for
from tests.support.questions import CONFIDENT
from tests.support.reports import answered
from tests.support.turns import database_of


def trace(server, answer):
    status, reply = server.request(f"/api/turns/{answer.question_id}")
    assert status == 200, reply
    return reply


async def test_a_trace_tells_how_a_model_answered(claude_server, model):
    async with client_for(claude_server) as ann:
        answer = await answered(ann, CONFIDENT)
    told = trace(claude_server, answer)
    assert (told["customer"], told["bot"], told["state"]) == (ann.user_id, "assistant", "answered")
    assert (told["question"], told["answer"]) == (CONFIDENT, answer.text)
    assert (told["route"], told["path"], told["calls"]) == ("on_topic", "confident", 1)
    assert told["inputTokens"] > 0 and 0 <= told["firstTextMs"] <= told["totalMs"]
    best = told["passages"][0]
    assert (best["use"], best["since"]) == ("cited", "same") and "free" in best["text"]

    member = claude_server.login(ann.user_id).token
    assert claude_server.request(f"/api/turns/{told['id']}", key=member)[0] == 403
    for unknown in ("7", "x", "9" * 19):
        assert claude_server.request(f"/api/turns/{unknown}")[0] == 404


async def test_a_trace_outlasts_edits_recalls_and_old_formats(server, bot):
    items = f"/api/knowledge/items?bot={bot}"
    server.request(items, {"id": "wrap", "question": "Do you wrap gifts?", "answer": "Yes, free."})
    async with client_for(server) as ann:
        answer = await answered(ann, "Do you wrap gifts?", bot)

        def passage():
            (only,) = trace(server, answer)["passages"]
            return only["title"], only["since"], only["quote"], only["text"]

        then = ("Do you wrap gifts?", "Yes, free.")
        assert passage() == (then[0], "same", then[1], then[1])
        server.request(f"{items}&id=wrap", {"answer": "For 2 euros."}, method="PATCH")
        assert passage() == (then[0], "changed", then[1], "For 2 euros.")

        async def store(stored):
            async with database_of(server) as database, database.transaction() as connection:
                await connection.execute(
                    update(turns).filter_by(id=answer.question_id).values(trace=stored)
                )

        server.request(f"{items}&id=wrap", method="DELETE")
        assert passage() == (then[0], "deleted", then[1], "")
        await store(json.dumps({"path": "faq", "sources": [{"id": "wrap", "score": 1}]}))
        assert passage() == ("", "deleted", "", "")
        await store(None)
        await ann.recall(answer.question_id)
    told = trace(server, answer)
    assert (told["question"], told["answer"]) == (None, then[1])
    assert (told["path"], told["passages"], told["totalMs"]) == ("", [], None)


@on_sqlite
async def test_staff_see_what_search_found_for_a_miss(server, bot, staff):
    for name in ("teapot", "kettle"):
        entry = {"id": name, "question": f"How do I clean the {name}?", "answer": "So."}
        server.request(f"/api/knowledge/items?bot={bot}", entry)
    async with client_for(server) as ann:
        answer = await answered(ann, "How do I clean it?", bot)
    status, told = server.request(f"/api/turns/{answer.question_id}", key=staff.token)
    assert (status, told["path"]) == (200, "choices")
    found = sorted(
        (each["id"], each["use"], each["since"], each["text"]) for each in told["passages"]
    )
    assert found == [(name, "offered", "same", "So.") for name in ("kettle", "teapot")]
