"""Many bots on a real server: changed live, hidden from guests, kept apart, and removed."""

import asyncio
import json
import secrets

import aiohttp
import pytest

from tests.gateway.test_knowledge_api import FIRST_LOOPBACK, Api, until
from tests.support.clients import WsClient
from tests.support.model_server import Pause, verdict
from tests.support.server import API_KEY, Server
from tests.support.traces import tables_holding
from tests.support.website import page, stall

RETURNS = "How long do I have to return an order?"


@pytest.fixture(scope="module")
def server(new_database, model_process, tmp_path_factory):
    settings = {**new_database(), **model_process.settings, **FIRST_LOOPBACK}
    yield (server := Server(tmp_path_factory.mktemp("bots"), settings).start())
    assert server.stop() == 0
    assert "Traceback" not in server.log


async def call(server, method, path="", body=None, key=API_KEY):
    url, headers = f"{server.url}/api/bots{path}", {"Authorization": f"Bearer {key}"}
    async with aiohttp.request(method, url, json=body, headers=headers) as response:
        return response.status, await response.json()


def add(server, **fields):
    bot_id = f"b{secrets.token_hex(4)}"
    status, reply = server.request("/api/bots", {"id": bot_id, **fields})
    assert status == 201, reply
    return bot_id


def listed(server, key=None):
    return {bot["id"]: bot for bot in server.request("/api/public/config", key=key)[1]["bots"]}


async def teach(server, bot_id, answer):
    return await Api(server, bot_id)("POST", "items", {"question": RETURNS, "answer": answer})


async def test_a_command_changes_a_running_server_and_its_clients_are_told(server, connect):
    member = await connect(WsClient, server)
    (server.folder / "words.txt").write_bytes("赌博\r\n发票".encode("utf-16"))
    options = ["--name", "Tea", "--name-zh", "茶馆", "--suggestion", "Hours?", "--word", "spam"]
    done = server.run("bot", "add", "tea", *options, "--words-file", "words.txt", "--json")
    assert json.loads(done.stdout) == server.request("/api/bots/tea")[1]
    assert json.loads(done.stdout)["sensitiveWords"] == ["spam", "赌博", "发票"]
    await until(lambda: member.pushed("FN"))
    assert "tea" in await member.friends()
    assert await member.names("tea") == {"tea": "Tea 茶馆"}

    server.run("bot", "set", "tea", "--greeting", "Tea time!", "--reset", "name")
    await until(lambda: len(member.pushed("FN")) == 2)
    assert await member.names("tea") == {"tea": "tea"}
    face = listed(server, member.login.token)["tea"]
    assert (face["greeting"]["en"], face["suggestions"]["zh"]) == ("Tea time!", ["Hours?"])

    assert server.run("bot", "remove", "tea", stdin="n\n").returncode == 1
    assert server.request("/api/bots/tea")[0] == 200
    assert server.run("bot", "remove", "tea", stdin="y\n").stdout.endswith("Removed tea.\n")
    await until(lambda: len(member.pushed("FN")) == 3)
    assert "tea" not in await member.friends()


async def test_to_a_guest_a_hidden_bot_is_like_no_bot(server, connect, transport):
    guest = await connect(transport, server, server.guest())
    bot, token = add(server, name="Secret"), guest.login.token

    async def seen(bot_id):
        body = {"bot": bot_id, "question": "hello", "query": "hello"}
        return [
            [server.request(path, body, token) for path in ("/ask", "/stream", "/api/search")],
            [await guest.status(sub, bot_id) for sub in ("MS", "LRM")],
            str(await guest.call("UPUI", bot_id)).replace(bot_id, ""),
        ]

    assert await seen(bot) == await seen("nobody")
    everything = [
        await seen("nobody"),
        await guest.call("FP"),
        listed(server, token),
        listed(server),
    ]
    assert bot not in str(everything)
    assert not guest.pushed("FN")

    await call(server, "PATCH", f"/{bot}", {"published": True})
    await until(lambda: guest.pushed("FN"))
    assert bot in listed(server) and bot in str(await guest.call("FP"))
    assert await guest.ask("hello", bot)

    await call(server, "PATCH", f"/{bot}", {"published": False})
    assert await guest.status("MS", bot, "hello") == await guest.status("MS", "nobody", "hello")
    assert len(await guest.history(bot)) == 2


async def test_the_default_bot_is_one_that_the_caller_may_use(server):
    defaults = []
    for bot, is_published in [("guide", False), ("assistant", False), ("guide", None)]:
        await call(server, "PATCH", f"/{bot}", {"published": is_published})
        defaults.append(server.request("/api/public/config", key="stale")[1]["defaultBot"])
    await call(server, "PATCH", "/assistant", {"published": None})
    assert defaults == ["assistant", "", "guide"]


async def test_bad_requests_are_refused_and_change_nothing(server):
    member = server.login()
    before = server.request("/api/bots")
    for bot_id in ("../x", "a.keywords-1", "Tea", "茶", "", "x" * 33, "guest-1", "new", "guide"):
        assert server.request("/api/bots", {"id": bot_id})[0] == 400
    assert "a user" in server.request("/api/bots", {"id": member.user_id})[1]["error"]
    for body in ({"colour": "red"}, {"language": "fr"}, {"persona": "p", "name": "x" * 65}):
        assert (await call(server, "PATCH", "/guide", body))[0] == 400
    for method in ("GET", "PATCH", "DELETE"):
        assert (await call(server, method, "/guide%20", {}))[0] == 404
        assert (await call(server, method, "/guide", {}, member.token))[0] == 403
    assert (await call(server, "DELETE", "/guide"))[0] == 400
    assert server.request("/api/bots", key=member.token)[0] == 403
    assert server.request("/api/bots", {"id": "mine"}, member.token)[0] == 403
    assert server.request("/api/bots") == before


async def test_changes_at_the_same_time_lose_nothing(server):
    bot, words = add(server), [f"word{n}" for n in range(12)]
    changes = [{"addSensitiveWords": [word]} for word in words]
    changes += [{"name": {"en": "Tea"}}, {"name": {"zh": "茶"}}, {"sequential": True}]
    await asyncio.gather(*(call(server, "PATCH", f"/{bot}", change) for change in changes))
    view = server.request(f"/api/bots/{bot}")[1]
    assert sorted(view["sensitiveWords"]) == sorted(words)
    assert (view["name"], view["sequential"]) == ({"en": "Tea", "zh": "茶"}, True)

    twins = [call(server, "POST", "", {"id": f"{bot}-2"}) for _ in range(4)]
    assert sorted(status for status, _ in await asyncio.gather(*twins)) == [201, 400, 400, 400]


async def test_each_setting_changes_the_next_answer(server, model):
    bot = add(server, sequential=True, subject="teapots", persona="a pirate", model="own-model")
    await teach(server, bot, "Within 7 days.")

    def ask(question=RETURNS):
        return server.request("/ask", {"question": question, "bot": bot})[1]

    ask()
    assert "teapots" in model.calls_of("classify")[0].system
    (generate,) = model.calls_of("generate")
    assert "a pirate" in generate.system and generate.body["model"] == "own-model"

    model.script["grade"] = verdict("irrelevant")
    fallback = {"en": "Ring us.", "zh": "请来电。"}
    await call(server, "PATCH", f"/{bot}", {"fallback": fallback, "language": "zh"})
    assert ask()["answer"] == "请来电。"

    model.script["classify"] = verdict("off_topic")
    assert ask()["path"] == "general"
    await call(server, "PATCH", f"/{bot}", {"offTopic": "decline", "sensitiveWords": ["poker"]})
    assert [ask()["path"], ask("Poker?")["path"]] == ["declined", "blocked"]
    assert server.request("/ask", {"question": "Poker?", "bot": "guide"})[1]["path"] != "blocked"


async def test_questions_to_a_bot_that_is_removed_meanwhile_still_end(server, model, connect):
    bot, member = add(server, sequential=True), await connect(WsClient, server)
    await teach(server, bot, "Within 7 days.")
    model.script["generate"] = ["Within ", pause := Pause(), "7 days."]
    await member.send(bot, RETURNS)
    await until(lambda: "Within" in str(member.pieces))
    await member.send(bot, "And after that?")
    await call(server, "DELETE", f"/{bot}")
    pause.set()
    await until(lambda: sum(said.sender == bot for said in member.inbox) == 2)
    first, second = [said.text for said in member.inbox if said.sender == bot]
    assert first == "Within 7 days." and "no longer" in second


async def test_two_bots_keep_their_own_facts_and_each_user_their_own_memory(server, model, connect):
    facts = {add(server, sequential=True): f"Within {days} days." for days in (7, 90)}
    for bot, fact in facts.items():
        await teach(server, bot, fact)
    ann, bob = await connect(WsClient, server), await connect(WsClient, server)

    async def over_http(question, bot, key=API_KEY):
        body = {"question": question, "bot": bot, "userid": ann.user_id}
        assert server.request("/ask", body, key)[0] == 200

    askers = [ann.ask, bob.ask, over_http, lambda *asked: over_http(*asked, bob.login.token)]
    chats = [(ask, bot, f"mark{secrets.token_hex(3)}") for ask in askers for bot in facts]
    for is_second in (False, True):
        for ask, bot, mark in chats:
            model.calls.clear()
            await ask(RETURNS if is_second else f"{RETURNS} {mark}", bot)
            shown = json.dumps([each.body for each in model.calls])
            assert [fact for fact in facts.values() if fact in shown] == [facts[bot]]
            assert [other for *_, other in chats if other in shown] == [mark]


async def test_removal_erases_all_but_the_chats_and_frees_nothing_for_reuse(server, connect, site):
    bot, kept = add(server), add(server)
    api, member = Api(server, bot), await connect(WsClient, server)
    await teach(server, kept, "Within a week.")
    entry = await teach(server, bot, "Within a fortnight.")
    taught = [{"query": "send it back fortnight", "relevant": [entry["id"]]}]
    await api("POST", "/api/examples", {"examples": taught})
    site.update({"/": page("We open for a fortnight each spring.", "/slow"), "/slow": stall})
    await api("POST", "sites", {"url": site.url})
    await until(lambda: "/slow" in site.asked)
    server.request("/ask", {"question": "hello", "bot": bot, "userid": "ann"})
    await member.ask("hello", bot)
    await member.call("FALS", bot, "my bot")
    await api.upload({"waiting.md": "A fortnight."})
    had = await tables_holding(server, bot, "fortnight", site.url)
    assert {"knowledge_chunks", "knowledge_examples", "sites", "imports", "api_rounds"} <= had

    assert await call(server, "DELETE", f"/{bot}") == (200, {"removed": bot})
    left = await tables_holding(server, bot, "fortnight", site.url)
    chats = {"users", "messages", "turns", "private_chats", "friendships", "desk_chats"}
    counted_later = {"report_totals", "report_turns", "report_conversations"}
    assert left - counted_later == chats | {"audit_log"}
    assert not [*server.data.glob(f"indexes/{bot}*/"), *server.data.glob("imports/*")]
    assert bot not in await member.friends()
    assert len(await member.history(bot)) == 2
    assert await member.status("MS", bot, "hello") == await member.status("MS", "nobody", "hello")
    assert server.request("/ask", {"question": "hello", "bot": bot})[0] == 404
    assert "old chats" in server.request("/api/bots", {"id": bot})[1]["error"]
    assert server.request("/api/logins", {"userId": bot, "clientId": "c"})[0] == 403
    assert await Api(server, kept).finds(RETURNS) == ["Within a week."]
