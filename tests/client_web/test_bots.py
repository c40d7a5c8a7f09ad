"""Bots that come and go, and what their answers rest on: sources and choices."""

import json

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import PHONE, bot_command
from tests.conftest import _serving
from tests.support.documents import pdf, text_at
from tests.support.server import Server

pytestmark = pytest.mark.asyncio(loop_scope="session")

HOSTILE_TITLE = "<img src=x onerror=alert(1)> *Kettle*"
KNOWLEDGE = [
    {"question": "How do I return green tea?", "answer": "Post it to Hangzhou."},
    {"question": "How do I return black tea?", "answer": "Post it to Kunming."},
    {
        "title": "Glass teapot",
        "text": "The glass teapot holds 0.9 litres.",
        "url": "https://outside.test/teapot",
    },
    {
        "title": HOSTILE_TITLE,
        "text": "The kettle boils in 3 minutes. <script>alert(1)</script> "
        "![pixel](https://outside.test/p.png) [more](javascript:alert(1))",
        "url": "javascript:alert(1)",
    },
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """With no model key."""
    folder = tmp_path_factory.mktemp("shop")
    (folder / "faq.jsonl").write_text("\n".join(map(json.dumps, KNOWLEDGE)))
    pages = ("Thank you for your purchase.", "Descale the samovar monthly with citric acid.")
    (folder / "manual.pdf").write_bytes(pdf(*(text_at(60, 700, text) for text in pages)))
    server = Server(folder / "server")
    server.ingest(folder / "faq.jsonl", folder / "manual.pdf")
    yield from _serving(server)


async def test_sources_open_to_their_quote_and_stay_inert(new_page, shop):
    chat = await (await new_page(**PHONE)).open(shop)
    sources = chat.log.locator("details")
    questions = (
        "How many litres does the glass teapot hold?",
        "How many minutes until the kettle boils?",
        "Descale the samovar with citric acid?",
    )
    for count, question in enumerate(questions, 1):
        await chat.say(question)
        await expect(sources).to_have_count(count)
    await chat.page.reload()

    await expect(sources.locator(".title")).to_have_text(["Glass teapot", HOSTILE_TITLE, "manual"])
    await expect(chat.bubbles.filter(has_text="Source")).to_have_count(0)
    await expect(sources.last.locator("summary")).to_contain_text("p. 2")
    await expect(sources.first.locator("blockquote")).to_be_hidden()
    for source in reversed(await sources.all()):
        await source.locator("summary").press("Enter")
        await expect(source.locator("blockquote")).to_be_in_viewport(ratio=1)
    await expect(sources.first.locator("blockquote")).to_have_text(KNOWLEDGE[2]["text"])
    await expect(sources.nth(1)).to_contain_text("<script>alert(1)</script>")
    links = await sources.get_by_role("link").evaluate_all("links => links.map(a => a.href)")
    assert links == ["https://outside.test/teapot", "https://outside.test/p.png"]
    await expect(chat.log.locator("img, script")).to_have_count(0)
    assert await chat.log.evaluate("log => log.scrollWidth") <= PHONE["viewport"]["width"]


async def test_choices_are_buttons_that_ask_in_a_chat_or_a_group(chat, shop):
    login = shop.login()
    await chat.open_as(login, shop)
    choices = chat.page.get_by_role("group", name="Did you mean").get_by_role("button")

    async def choose(question, place):
        await chat.say(question)
        await expect(choices).to_have_count(2)
        await expect(chat.bubbles.last).not_to_contain_text("black")
        await chat.button("How do I return black tea?").dblclick()
        await expect(chat.in_state("stored").last).to_have_text("Post it to Kunming.")
        await expect(chat.bubbles).to_have_count(4)
        await expect(chat.row(place)).to_contain_text("Post it to Kunming.")

    await choose("How do I return tea?", "Assistant")
    await chat.button("New group").click()
    await chat.dialog.get_by_label("Group name").fill("Returns")
    await chat.dialog.get_by_label("Assistant").check()
    await chat.button("Create").click()
    await expect(chat.page.get_by_text("2 members")).to_be_visible()
    await choose("@Assistant How do I return tea?", "Returns")


async def test_bots_come_change_and_go_without_a_reload(new_page, shop):
    member = await (await new_page()).open_as(shop.login(), shop)
    guest = await (await new_page(locale="zh-CN")).open(shop)
    sales = {
        "id": "sales",
        "name": {"en": "Sales", "zh": "售前"},
        "greeting": {"en": "Looking for tea?", "zh": "想买什么茶？"},
        "suggestions": {"en": ["Any offers?"], "zh": ["有优惠吗？"]},
    }
    assert shop.request("/api/bots", sales)[0] == 201
    await member.row("Sales").click()
    await expect(member.log).to_contain_text("Looking for tea?")
    await expect(member.button("Any offers?")).to_be_visible()
    await guest.page.reload()
    await expect(guest.page.locator("nav .name")).to_have_text(["智能助手", "飞答向导"])

    bot_command(shop, "publish", "sales")
    await guest.row("售前").click()
    await guest.button("有优惠吗？").click()
    await expect(guest.in_state("stored")).to_have_count(2)
    bot_command(shop, "set", "sales", "--name", "Tea desk")
    await expect(member.title).to_have_text("Tea desk")

    bot_command(shop, "remove", "sales", "--yes")
    await expect(member.title).to_have_text("Assistant")
    await expect(member.row("Tea desk")).to_be_hidden()
    for _ in range(2):
        await expect(guest.page.get_by_text("这个机器人已下线。")).to_be_visible()
        await expect(guest.in_state("stored")).to_have_count(2)
        await expect(guest.box).to_be_hidden()
        await guest.page.reload()
    await guest.button("从列表移除").click()
    await expect(guest.page.locator("nav .name")).to_have_text(["智能助手", "飞答向导"])
