"""Thumbs and picks for answers given over HTTP."""

import json
import secrets

import aiohttp
import pytest

from agent.answers import OPERATOR
from agent.learning.votes import VoteLog
from agent.learning.votes_http import Caller, voter_id
from tests.support.questions import UNSURE
from tests.support.server import API_KEY
from tests.support.turns import database_of, lessons

HOURS, INVOICE = "What are your opening hours?", "怎么开发票？"


@pytest.fixture
def userid():
    return secrets.token_hex(4)


def ask(server, question, key=API_KEY, **more):
    return server.request("/ask", {"question": question, **more}, key)[1]


def vote(server, reference, thumb, key=API_KEY, **more):
    return server.request("/api/votes", {"reference": reference, "vote": thumb, **more}, key)[0]


def lessons_of(server, userid):
    return lessons(server, voter_id(Caller(OPERATOR, userid)))


async def test_a_reference_takes_one_vote_and_asking_writes_none(server, userid):
    async with database_of(server) as database:
        before = await VoteLog(database).heads()
        ask(server, INVOICE, userid=userid)
        reference = ask(server, HOURS, userid=userid)["reference"]
        assert await VoteLog(database).heads() == before
    for thumb in ("up", "down"):
        assert vote(server, reference, thumb) == 200
        assert await lessons_of(server, userid) == [(thumb, [INVOICE, HOURS], ["hours"])]
    assert vote(server, reference, "up", userid="another") == 400
    assert vote(server, reference, None, userid=userid) == 200
    assert await lessons_of(server, userid) == []

    assert vote(server, ask(server, HOURS)["reference"], "up", userid=userid) == 200
    assert await lessons_of(server, userid) == [("up", [HOURS], ["hours"])]


async def test_a_reference_serves_only_its_caller_and_a_login_is_one_voter(server):
    guest, other = server.guest(), server.guest()
    reference = ask(server, HOURS, guest.token)["reference"]
    assert [vote(server, reference, "up", key) for key in (other.token, API_KEY)] == [400, 400]
    assert vote(server, reference, "up", None) == 401
    for bad in ("", "引用", reference[:-8], reference[:50] + reference[50:].swapcase()):
        assert vote(server, bad, "up", guest.token) == 400
    assert vote(server, reference, "pick", guest.token) == 400
    for name in ("a", "b"):
        assert vote(server, reference, "up", guest.token, userid=name) == 200
    assert await lessons(server, guest.user_id) == [("up", [HOURS], ["hours"])]


async def test_a_pick_is_recorded_for_a_userid(server, userid):
    assert ask(server, UNSURE, userid=userid)["choices"]
    picked = ask(server, "1", userid=userid)
    assert await lessons_of(server, userid) == [("pick", [UNSURE], [picked["sources"][0]["id"]])]


async def test_streams_and_completions_carry_references(claude_server, userid):
    server, headers = claude_server, {"Authorization": f"Bearer {API_KEY}"}
    chat = {"model": "assistant", "user": userid, "messages": [{"role": "user", "content": HOURS}]}

    async def events(path, body):
        async with (
            aiohttp.ClientSession(headers=headers | {"Accept": "text/event-stream"}) as session,
            session.post(server.url + path, json=body) as response,
        ):
            lines = (await response.text()).splitlines()
        return [json.loads(line[6:]) for line in lines if line.startswith("data: {")]

    for holder in (
        (await events("/stream", {"question": HOURS, "userid": userid}))[-1],
        server.request("/v1/chat/completions", chat)[1]["feida"],
        (await events("/v1/chat/completions", chat | {"stream": True}))[-1]["feida"],
    ):
        assert vote(server, holder["reference"], "up") == 200
    assert await lessons_of(server, userid) == [("up", [HOURS], ["hours"])] * 3
