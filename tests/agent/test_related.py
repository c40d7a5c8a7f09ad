"""Related passages and blocked entries, as customers and operators meet them."""

import asyncio
import json

import pytest

from tests.agent.test_graph import ask
from tests.gateway.test_knowledge_api import Api
from tests.support.traces import tables_holding

PAGES = {
    "metro.md": "# Metro bicycle\n\nThe Metro bicycle's battery is the [Cell 36](cell.md).",
    "cell.md": "# Cell 36\n\nFrom empty, the Acme charger takes four hours.",
    "开卡.md": "# 第一步：面签\n\n带身份证到网点面签。\n\n# 第二步：设密码\n\n在手机上完成。",
    "faq.csv": "id,question,answer\nride,Can I book a test ride?,Yes. See [the Metro](metro.md).",
}
TWO_STEPS = "Metro bicycle battery hours"


def bicycle_shop(server, folder, bot):
    for name, text in PAGES.items():
        (folder / name).write_text(text)
    assert server.request("/api/bots", {"id": bot})[0] == 201
    server.ingest(folder, bot=bot)
    return Api(server, bot)


@pytest.fixture(scope="session")
def shop(server, tmp_path_factory):
    return bicycle_shop(server, tmp_path_factory.mktemp("bicycles"), "bicycles")


def test_with_no_model_a_quote_goes_on_only_where_its_author_points(server, shop):
    def answer(question):
        return ask(server, question, bot=shop.bot)["answer"]

    assert answer("带身份证到网点面签").endswith("下一步：第二步：设密码\n\n在手机上完成。")
    assert answer(TWO_STEPS).endswith("See also: Cell 36\n\n" + PAGES["cell.md"].split("\n")[-1])
    assert answer("Metro bicycle battery").endswith("Source: Metro bicycle")
    assert answer("Can I book a test ride?") == "Yes. See [the Metro](metro.md)."


async def test_a_model_is_given_the_linked_page_until_a_word_blocks_it(
    claude_server, model, tmp_path
):
    api = bicycle_shop(claude_server, tmp_path, "linked")
    *direct, linked = ask(claude_server, "Metro bicycle battery", bot=api.bot)["sources"]
    assert [(step["edge"], step["id"]) for step in linked["via"]] == [
        ("hit", "metro.md"),
        ("link", "cell.md"),
    ]
    assert not any("via" in source for source in direct)
    assert "four hours" in model.calls[-1].passages[-1]

    await Api(claude_server)("PATCH", "/api/bots/linked", {"sensitiveWords": ["acme"]})
    assert ask(claude_server, "Metro bicycle battery", bot=api.bot)["sources"] == direct
    assert "four hours" not in str(model.calls[-1].passages)


async def test_an_operator_blocks_and_unblocks_an_entry(server, shop):
    def is_answered():
        return ask(server, "Can I book a test ride?", bot=shop.bot)["path"] == "faq"

    assert is_answered()
    assert server.run("knowledge", "block", "ride", "--bot", shop.bot).returncode == 0
    assert not is_answered()
    assert [block["id"] for block in (await shop("GET", "blocks"))["blocks"]] == ["ride"]
    assert await shop("DELETE", "blocks", id="ride") == {"unblocked": ["ride"]}
    assert is_answered()
    status, body = await shop.send("PUT", "blocks", id="typo")
    assert status == 404 and "typo" in str(json.loads(body))
    guest = Api(server, shop.bot, server.guest().token)
    assert (await guest.send("PUT", "blocks", id="ride"))[0] in (401, 403)


async def test_a_removed_bot_leaves_no_nodes_or_blocks(server):
    async def until_graph_tables_are(expected):
        async with asyncio.timeout(30):
            while {t for t in await tables_holding(server, api.bot) if "graph" in t} != expected:
                await asyncio.sleep(0.05)

    api = Api(server, "short-lived")
    await Api(server)("POST", "/api/bots", {"id": api.bot})
    await api("POST", "items", {"id": "a", "question": "Open?", "answer": "Yes."})
    await api("PUT", "blocks", id="a")
    ask(server, "Open?", bot=api.bot)
    await until_graph_tables_are({"graph_nodes", "graph_blocks"})
    assert (await Api(server).send("DELETE", f"/api/bots/{api.bot}"))[0] < 300
    await until_graph_tables_are(set())
