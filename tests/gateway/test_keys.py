"""Named API keys."""

import secrets

import pytest
from sqlalchemy import event, select

from messaging import api_keys
from messaging.api_keys import ApiKeys, KeyScope
from protocol.errors import Refused
from storage import access_tables
from tests.support.databases import on_sqlite

QUESTION = {"question": "What is Feida?", "bot": "guide"}


def make_key(server, scope="ask", name=""):
    body = {"name": name or f"商店 {secrets.token_hex(4)}", "scope": scope}
    status, made = server.request("/api/keys", body)
    assert status == 201, made
    return made["key"], made["secret"]


def listed(server, key):
    return [each for each in server.request("/api/keys")[1]["keys"] if each["id"] == key["id"]]


def test_a_key_is_shown_once_notes_its_use_and_stops_at_once(server):
    key, secret = make_key(server)
    assert listed(server, key) == [key]
    assert (key["usedAt"], key["ending"]) == (None, secret[-4:])
    assert server.request("/ask", QUESTION, secret)[0] == 200
    assert listed(server, key)[0]["usedAt"] >= key["madeAt"]
    assert server.request("/ask", QUESTION, secret + "0")[0] == 401

    assert server.request(f"/api/keys/{key['id']}", method="DELETE")[0] == 200
    assert server.request("/ask", QUESTION, secret)[0] == 401
    assert listed(server, key) == []
    assert server.request(f"/api/keys/{key['id']}", method="DELETE")[0] == 404


def test_a_name_is_free_again_once_its_key_is_revoked(server):
    key, old = make_key(server, "full")
    assert server.request("/api/keys", {"name": key["name"]})[0] == 409
    assert server.request("/api/keys", {"name": " \0 "})[0] == 400
    server.request(f"/api/keys/{key['id']}", method="DELETE")
    _, new = make_key(server, "ask", key["name"])
    assert [server.request("/api/bots", key=each)[0] for each in (old, new)] == [401, 403]


@on_sqlite
def test_a_key_cannot_vote_on_another_keys_answer(server):
    (_, mine), (_, other) = make_key(server), make_key(server)
    reference = server.request("/ask", QUESTION | {"userid": "1"}, mine)[1]["reference"]
    vote = {"reference": reference, "vote": "up"}
    assert server.request("/api/votes", vote, other)[0] == 400
    assert server.request("/api/votes", vote)[0] == 400
    assert server.request("/api/votes", vote | {"userid": "2"}, mine)[0] == 400
    assert server.request("/api/votes", vote | {"userid": "1"}, mine)[0] == 200


async def test_only_a_digest_is_stored_and_many_checks_share_one_query(database, monkeypatch):
    monkeypatch.setattr(api_keys, "monotonic", lambda: clock)
    clock, here, elsewhere = 0, ApiKeys(database), ApiKeys(database)
    key, secret = await elsewhere.make("shop", KeyScope.ASK, "")
    assert secret[6:-4] not in repr(await database.rows(select(access_tables.api_keys)))
    assert await here.by_secret(secret)

    queries = []
    event.listen(database.engine.sync_engine, "before_execute", lambda *call: queries.append(call))
    for _ in range(50):
        assert await here.by_secret(secret)
        assert not await here.by_secret("feida_wrong")
    assert queries == []

    await elsewhere.revoke(key.id)
    clock = 1.1
    assert not await here.by_secret(secret)


async def test_the_number_of_keys_is_bounded(database, monkeypatch):
    monkeypatch.setattr(api_keys, "MAX_KEYS", 1)
    keys = ApiKeys(database)
    first, _ = await keys.make("one", KeyScope.ASK, "")
    with pytest.raises(Refused, match="Revoke one"):
        await keys.make("two", KeyScope.ASK, "")
    await keys.revoke(first.id)
    await keys.make("two", KeyScope.ASK, "")
