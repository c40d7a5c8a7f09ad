"""What the console's knowledge screens ask of the server."""

import json
import secrets
from math import prod
from urllib.parse import quote

import aiohttp
import pytest

from tests.agent.test_related import TWO_STEPS, bicycle_shop
from tests.conftest import SHOP
from tests.gateway.test_knowledge_api import FIRST_LOOPBACK, Api
from tests.support import documents
from tests.support.databases import on_sqlite
from tests.support.website import page, redirect


def new_bot(server, **fields):
    bot = f"bot-{secrets.token_hex(4)}"
    assert server.request("/api/bots", {"id": bot, "published": True, **fields})[0] == 201
    return Api(server, bot)


@on_sqlite
async def test_search_masks_sensitive_words_for_customers_but_not_for_the_team(server):
    api = new_bot(server, sensitiveWords=["Acme", "代开"])
    await api("POST", "items", {"question": "Is ＡＣＭＥ tea sold?", "answer": "不卖，也不代 开。"})

    def found(**key):
        (result,) = server.request("/api/search", {"query": "tea", "bot": api.bot}, **key)[1][
            "results"
        ]
        return result["title"], result["text"]

    whole = ("Is ＡＣＭＥ tea sold?", "不卖，也不代 开。")
    for customer in (server.guest(), server.login()):
        assert found(key=customer.token) == ("Is ＊＊＊ tea sold?", "不卖，也不＊＊＊。")
    assert found() == found(key=server.team_login().token) == whole


async def test_a_sites_password_is_used_and_never_shown(new_server, site):
    api, secret = Api(server := new_server(FIRST_LOOPBACK).start()), "s3cr3t"
    site[f"/?token={secret}"] = page("Welcome in.", "old", "bad")
    site.update({"/old": redirect("new"), "/new": page("It moved here."), "/bad": 500})
    host, said = site.url.removeprefix("http://"), []
    # Typed as they are, these end the host early, and the rest would be shown as a path.
    for start in (f"{host}/", f"{host}?", f"{host}#", f"me:a@{host}/"):
        status, body = await api.send("POST", "sites", {"url": f"http://{start}{secret}@{host}/"})
        assert (status, b"%2F" in body) == (400, True)
        said.append(body)
    refused = server.run("ingest", f"http://{host}/{secret}@x/")
    assert refused.returncode and "%2F" in refused.stdout + refused.stderr
    said.append((refused.stdout + refused.stderr).encode())
    url = f"http://me:{quote(f'{secret}/', safe='')}@{host}/?token={secret}"
    job = await api.ended(await api("POST", "sites", {"url": url, "options": {"delay": 0}}))
    assert job["counts"] == {"added": 2, "failed": 1, "incomplete": 1}
    assert set(site.logins) == {aiohttp.encode_basic_auth("me", f"{secret}/")}
    for path in ("sites", "jobs", f"jobs/{job['id']}/results", "sources", "items"):
        said.append(json.dumps(await api("GET", path)).encode())
    said.append((await api.send("GET", "export", format="jsonl"))[1])
    assert [each for each in [*said, server.log.encode()] if secret.encode() in each] == []


async def test_items_are_paged_across_sources_and_found_by_parts_of_words(server, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.md").write_text(
        "# One\n\n100% Refunds.\n\n# Two\n\n支持退款。\n\n# Three\n\nrefund"
    )
    (tmp_path / "in" / "b.csv").write_text(
        "id,question,answer\nx,退款多久？,1000 days\ny,Open?,Yes"
    )
    api = new_bot(server)
    server.ingest(tmp_path / "in", bot=api.bot)

    async def listed(**query):
        found = await api("GET", "items", **query)
        return [(item["id"], item["passage"]) for item in found["items"]], found["total"]

    everything = [("a.md", 1), ("a.md", 2), ("a.md", 3), ("x", 1), ("y", 1)]
    for offset in range(6):
        assert await listed(offset=offset, limit=2) == (everything[offset:][:2], 5)
    assert await listed(contains="REFU") == ([("a.md", 1), ("a.md", 3)], 2)
    assert await listed(contains="refu three") == ([("a.md", 3)], 1)
    assert await listed(contains="100%") == ([("a.md", 1)], 1)
    assert await listed(contains="退款", offset=1) == ([("x", 1)], 2)
    assert await listed(id="a.md", offset=2) == ([("a.md", 3)], 3)
    assert await listed(contains="docker") == ([], 0)  # That is in the guide's.
    await api("PUT", "blocks", id="x")
    await api("DELETE", "items", id="a.md", passage=1)
    assert await listed(contains="退款") == ([("a.md", 1), ("x", 1)], 2)
    assert (await api("GET", "items", contains="退款"))["blocked"] == ["x"]
    assert (await api("GET", "blocks"))["blocks"][0]["title"] == "退款多久？"


@on_sqlite
async def test_the_tester_foretells_an_answers_path_with_no_model(server):
    await check_the_tester(server)


async def test_the_tester_foretells_an_answers_path_with_a_model(claude_server, model):
    await check_the_tester(claude_server)


async def check_the_tester(server):
    api = new_bot(server, sensitiveWords=["jackpot"])
    server.ingest(SHOP, bot=api.bot)
    paths = set()
    for question in (
        "Hi, when is the shop open?",
        "hello",
        "jackpot?",
        "K200 kettle litres",
        "price",
    ):
        told = await api("POST", "test", {"question": question})
        answer = await api("POST", "/ask", {"question": question, "bot": api.bot})
        assert told["path"] == answer["path"], question
        used = [result["id"] for result in told["results"] if result["isUsed"]]
        assert {citation["id"] for citation in answer["citations"]} <= set(used)
        paths.add(told["path"])
    assert len(paths) >= 4
    asked = {"question": "How much does it hold?", "earlier": ["Tell me of the glass teapot"]}
    assert (await api("POST", "test", asked))["results"][0]["id"] == "teapot"


@on_sqlite
async def test_a_paths_weights_multiply_to_its_score(server, tmp_path):
    api = bicycle_shop(server, tmp_path, "weighed")
    related = (await api("POST", "test", {"question": "Metro bicycle battery"}))["related"]
    related += (await api("POST", "/api/search", {"query": TWO_STEPS, "bot": api.bot, "k": 1}))[
        "related"
    ]
    assert related
    for passage in related:
        weights = [step["weight"] for step in passage["via"]]
        assert set(weights[1:]) == {0.5}
        assert prod(weights) == pytest.approx(passage["score"], abs=1e-3)


@on_sqlite
async def test_an_uploaded_word_list_is_read_as_the_command_reads_it(server):
    async def read(name, content):
        form = aiohttp.FormData()
        form.add_field("file", content, filename=name)
        status, body = await Api(server).send("POST", "/api/word-lists", data=form)
        return status, json.loads(body)

    sheet = documents.xlsx([["名单"], ["类别", "敏感词"], ["广告", "代开"], ["广告", "代开"]])
    assert (await read("词.XLSX", sheet))[1]["words"] == ["代开"]
    assert (await read("a.dic", "代开、刷单".encode("gbk")))[1]["words"] == ["代开", "刷单"]
    status, reply = await read("a.csv", b"a,b\nc,d\n")
    assert (status, "several columns" in reply["error"]) == (400, True)
    status, reply = await read("a.txt", "\n".join(map(str, range(20_001))).encode())
    assert (status, "more than 20,000" in reply["error"]) == (400, True)
