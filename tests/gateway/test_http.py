"""The HTTP routes."""

import asyncio
import json
import socket

import aiohttp
import pytest

from tests.conftest import SHOP
from tests.support.clients import WsClient, eventually
from tests.support.databases import on_sqlite
from tests.support.model_server import Cite, ErrorEvent, Pause, Used, verdict
from tests.support.questions import CONFIDENT
from tests.support.server import API_KEY

REFUND = {"question": "How long do refunds take?"}


@pytest.fixture
async def http():
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {API_KEY}"}) as session:
        yield session


def test_health_and_readiness_need_no_key(server):
    assert server.request("/health", key=None) == (200, {"status": "ok"})
    assert server.request("/ready", key=None)[0] == 200


@pytest.mark.parametrize("path", ["/ask", "/stream", "/api/search", "/api/logins"])
@pytest.mark.parametrize("key", [None, "wrong", "clé"])
def test_the_api_needs_the_key_or_a_login(server, path, key):
    assert server.request(path, REFUND, key)[0] == 401


def test_a_login_may_ask_but_not_make_logins(server):
    token = server.guest().token
    assert server.request("/ask", REFUND, token)[0] == 200
    assert server.request("/api/logins", {"userId": "x", "clientId": "y"}, token)[0] == 403


def test_a_new_token_replaces_the_devices_last(server):
    old = server.login()
    new = server.login(old.user_id, old.client_id)
    assert [server.request("/ask", REFUND, login.token)[0] for login in (old, new)] == [401, 200]


def test_logins_are_refused_for_bots_guests_and_bad_ids(server):
    def status(user_id, client_id="laptop"):
        return server.request("/api/logins", {"userId": user_id, "clientId": client_id})[0]

    assert status("assistant") == status(server.guest().user_id) == 403
    assert {status(bad) for bad in ("", "a b", "x" * 65, "new", "a\n", 5)} == {400}
    assert status("fine", client_id="") == 400


async def test_first_logins_at_once_make_one_user(server):
    name = f"{server.login().user_id}-twin"
    logins = await asyncio.gather(*[asyncio.to_thread(server.login, name) for _ in range(6)])
    assert {server.request("/ask", REFUND, login.token)[0] for login in logins} == {200}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/ask", b"{", 400, "not valid"),
        ("/ask", b'{"question": "\xff"}', 400, "not valid"),
        ("/ask", {}, 400, "question"),
        ("/ask", {"question": " "}, 400, "empty"),
        ("/stream", {"question": "x" * 8001}, 400, "8000"),
        ("/ask", REFUND | {"bot": "nobody"}, 404, "assistant, guide"),
        ("/api/search", {"query": "x", "k": 0}, 400, "k"),
        ("/api/nothing", {}, 404, "Not Found"),
    ],
)
@on_sqlite
def test_a_bad_request_is_told_why(server, path, body, status, cause):
    got, reply = server.request(path, body)
    assert (got, cause in reply["error"]) == (status, True)


def test_ask_returns_the_answer_with_its_route_and_sources(server):
    status, reply = server.request("/ask", REFUND)
    assert (status, reply["question"], reply["route"]) == (200, REFUND["question"], "on_topic")
    assert "five working days" in reply["answer"]
    assert [source["id"] for source in reply["sources"]] == ["policies.md"]


def test_ask_tells_how_it_answered_what_it_cites_and_what_that_cost(claude_server, model):
    model.script["generate"] = ["It is free.", Cite(0), Cite(9), Used(50, 4)]
    _, reply = claude_server.request("/ask", {"question": CONFIDENT})
    [citation] = reply["citations"]
    assert (reply["path"], reply["choices"], citation["id"]) == ("confident", [], "policies.md")
    assert citation["quote"] and citation["quote"] in reply["sources"][0]["text"]
    assert reply["usage"] == {"calls": 1, "input_tokens": 50, "output_tokens": 4}


async def test_overload_is_a_503_that_says_when_to_retry(new_server, model, http):
    server = new_server(model.settings | {"FEIDA_MAX_ANSWERS": "1", "FEIDA_QUEUE_SECONDS": "0"})
    server.ingest(SHOP)
    model.script["generate"] = ["start\n", Pause()]
    question = CONFIDENT
    messages = [{"role": "user", "content": question}]
    body = {"question": question, "model": "assistant", "messages": messages, "stream": True}
    async with http.post(f"{server.start().url}/stream", json=body) as holding:
        await holding.content.readline()
        for path in ("/ask", "/v1/chat/completions"):
            async with http.post(server.url + path, json=body) as response:
                assert (response.status, response.headers["Retry-After"]) == (503, "5")


@on_sqlite
def test_search_gives_one_result_per_document(server):
    _, found = server.request("/api/search", {"query": "tea shop shipping refunds open", "k": 5})
    assert [result["id"] for result in found["results"]] == ["policies.md", "hours"]
    assert found["results"][0]["score"] > found["results"][1]["score"] > 0


@on_sqlite
def test_search_is_confident_only_when_it_has_the_answer(server):
    def confidence(query):
        return server.request("/api/search", {"query": query})[1]["confidence"]

    assert confidence("水壶保修几年") > 0.5 > confidence("水果可以带上飞机吗") > confidence("") == 0


@on_sqlite
def test_search_follows_up_without_spoiling_a_new_topic(server):
    def first(query, previous):
        history = [{"role": "user", "content": previous}, {"role": "assistant", "content": "…"}]
        return server.request("/api/search", {"query": query, "history": history})[1]["results"][0][
            "id"
        ]

    assert first("And its price?", "How much does the K200 kettle hold?") == "kettle"
    assert first("And its price?", "How much does the glass teapot hold?") == "teapot"
    assert first("Is there free shipping?", "How much does the K200 kettle hold?") == "policies.md"


async def test_stream_sends_text_before_the_answer_ends(claude_server, model, http):
    pause = Pause()
    model.script["generate"] = ["第一行\n", pause, "second"]
    async with http.post(f"{claude_server.url}/stream", json=REFUND) as response:
        assert response.headers["Content-Type"] == "text/plain; charset=utf-8"
        assert (await response.content.readline()).decode() == "第一行\n"
        pause.set()
        assert await response.content.read() == b"second"


async def test_stream_speaks_sse_when_asked(claude_server, model, http):
    model.script["generate"] = ["a\n\nb", "data: c"]
    accept = {"Accept": "text/event-stream"}
    async with http.post(f"{claude_server.url}/stream", json=REFUND, headers=accept) as response:
        events = [block.split("\n") for block in (await response.text()).split("\n\n") if block]
    assert {name for name, _ in events[:-1]} == {"event: delta"} and events[-1][0] == "event: done"
    *deltas, done = [json.loads(data.removeprefix("data: ")) for _, data in events]
    assert "".join(delta["text"] for delta in deltas) == done["answer"] == "a\n\nbdata: c"


async def test_a_caller_who_leaves_stops_the_model(claude_server, model, http):
    model.script["generate"] = ["start\n", Pause()]
    async with http.post(f"{claude_server.url}/stream", json=REFUND) as response:
        await response.content.readline()
        response.close()
    assert await eventually(lambda: model.calls_of("generate")[0].was_abandoned, 5)


def test_a_failed_answer_is_not_passed_off_as_whole(claude_server, model):
    model.script["generate"] = ["Half", ErrorEvent()]
    status, reply = claude_server.request("/ask", REFUND)
    assert (status, reply["answer"]) == (502, f"Half\n\n{reply['error']}")


def test_an_off_topic_question_says_so(claude_server, model):
    model.script["classify"] = verdict("off_topic")
    _, reply = claude_server.request("/ask", {"question": "Write a poem"})
    assert (reply["route"], reply["answer"], reply["sources"]) == (
        "off_topic",
        "A general answer.",
        [],
    )


async def test_http_memory_belongs_to_one_caller_and_is_not_chat(claude_server, model, connect):
    def remembered(key=API_KEY, number=0, **more):
        claude_server.request("/ask", {"question": f"refunds {number}", **more}, key)
        return [m["content"] for m in model.calls_of("generate")[-1].body["messages"][:-1:2]]

    chat = await connect(WsClient, claude_server)
    await chat.ask("refunds in chat")
    assert remembered(userid=chat.user_id) == []
    for number in range(1, 4):
        remembered(userid=chat.user_id, number=number)
    assert remembered(userid=chat.user_id) == ["refunds 1", "refunds 2", "refunds 3"]
    assert remembered(claude_server.guest().token, userid=chat.user_id) == []
    assert remembered() == remembered() == []


def test_the_client_opens_on_the_guide_until_the_assistant_knows_something(new_server, tmp_path):
    server = new_server({"FEIDA_GUESTS": "off"}).start()
    _, config = server.request("/api/public/config", key=None)
    assert (config["defaultBot"], config["mode"], config["guests"]) == ("guide", "knowledge", False)
    assert server.request("/api/public/guests", {"clientId": "c"}, key=None)[0] == 403
    assert "still empty" in server.request("/ask", REFUND)[1]["answer"]

    for language, questions in config["bots"][1]["suggestions"].items():
        for question in questions:
            _, reply = server.request("/ask", {"question": question, "bot": "guide"})
            assert reply["sources"][0]["title"] == question, language

    (tmp_path / "a.txt").write_text("Refunds take a week.")
    server.ingest(tmp_path / "a.txt")
    assert server.request("/api/public/config", key=None)[1]["defaultBot"] == "assistant"
    assert server.request("/ask", REFUND)[1]["answer"] == "Refunds take a week.\n\nSource: a"

    (tmp_path / "a.txt").write_text("Refunds take a month.")
    server.ingest(tmp_path / "a.txt")
    _, found = server.request("/api/search", {"query": "refunds"})
    assert [result["text"] for result in found["results"]] == ["Refunds take a month."]


@pytest.mark.parametrize(
    ("request_line", "body", "status"),
    [
        (b"GET /api/audit?contains=%00%ED%A0%80", b"", 200),
        (b"GET /api/audit?until=9223372036854775807", b"", 200),
        (b"GET /api/audit?until=9223372036854775808", b"", 400),
        (b"DELETE /api/keys/%00%ED%A0%80", b"", 404),
        (b"POST /api/keys", rb'{"name": "\ud800"}', 400),
        (b"POST /api/weights/rollback", b'{"version": 9223372036854775808}', 400),
        (b"POST /ask", b'{"question": "tea\\u0000", "userid": 18446744073709551615}', 200),
        (b"POST /ask", b'{"question": "tea", "more": %s}' % (b"[" * 10**5 + b"]" * 10**5), 400),
    ],
    ids=range(8),
)
def test_what_no_database_could_take_is_refused_before_it_gets_there(
    server, request_line, body, status
):
    head = b"%s HTTP/1.1\r\nHost: feida\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head % (request_line, API_KEY.encode(), len(body)) + body)
        assert int(connection.recv(100).split()[1]) == status


def test_an_id_in_a_path_may_have_braces(server):
    user = server.login("{0f-guid/1}")
    assert server.request("/api/users/%7B0f-guid%2F1%7D")[1]["userId"] == user.user_id
