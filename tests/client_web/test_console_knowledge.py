"""An admin at the console's screens for bots, knowledge, search, sensitive words and learning."""

import asyncio
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.agent.test_related import PAGES
from tests.client_web.team_page import MARKUP, button, check_screen, open_team
from tests.conftest import SHOP, _serving
from tests.gateway.test_console_api import new_bot
from tests.gateway.test_knowledge_api import FIRST_LOOPBACK
from tests.support import documents, website
from tests.support.server import Server

pytestmark = pytest.mark.asyncio(loop_scope="session")

_DROP = """(zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files)
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    yield from _serving(Server(tmp_path_factory.mktemp("console"), FIRST_LOOPBACK))


@pytest.fixture(scope="module")
def admin(console):
    return console.team_login("admin", "Ada")


@pytest.fixture
def api(console):
    return new_bot(console, name="Tea Shop")


@pytest_asyncio.fixture(loop_scope="session")
async def visit(chat, console, admin, api):
    async def open_screen(screen):
        page = await open_team(chat, console, admin, screen)
        await page.get_by_role("combobox", name="Bot").select_option(api.bot)
        return page

    return open_screen


def tab(page, name):
    return page.get_by_role("main").get_by_role("navigation").get_by_role("link", name=name)


async def submit(page, verb):
    await button(page.get_by_role("dialog"), verb).click()
    await expect(page.get_by_role("dialog")).to_have_count(0)


async def choose_file(page, opener, name, content):
    async with page.expect_file_chooser() as choosing:
        await button(page, opener).press("Enter")
    await (await choosing.value).set_files({"name": name, "mimeType": "", "buffer": content})


def sheet(answer):
    rows = [["id", "问题", "答案"], ["hours", "几点营业？", answer], ["tea", MARKUP, MARKUP]]
    return documents.xlsx(rows)


async def test_files_are_dropped_in_edited_reimported_exported_and_removed(visit, api):
    page = await visit("/knowledge")
    await expect(page.get_by_text("No knowledge yet")).to_be_visible()
    files = {
        "returns.pdf": documents.pdf(documents.text_at(60, 700, "Returns are free for 30 days.")),
        "问答.xlsx": sheet("九点"),
        "broken.pdf": b"not a PDF",
        f"{MARKUP}.txt": b"Parking is behind the shop.",
    }
    await page.locator(".drop").evaluate(_DROP, [[name, [*own]] for name, own in files.items()])
    job = page.get_by_role("group", name="returns.pdf and 3 other files")
    await expect(job).to_contain_text("Partly done", timeout=60_000)
    await expect(job).to_contain_text("It is damaged, or not a PDF")
    await expect(page.get_by_role("link", name=f"{MARKUP}.txt")).to_be_visible()
    await check_screen(page)
    await button(job, "Dismiss").click()

    await page.get_by_role("link", name="问答.xlsx").click()
    await button(page.get_by_role("group", name="几点营业？"), "Edit").click()
    await (answer := page.get_by_label("Answer")).fill("十点")
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("dialog")).to_contain_text("Close again to discard")
    await api("PATCH", "items", {"answer": "八点"}, id="hours")
    await button(page, "Save").click()
    await expect(page.get_by_role("group", name="It now reads")).to_contain_text("八点")
    await expect(answer).to_have_value("十点")
    await check_screen(page)
    await submit(page, "Replace it with mine")
    assert await api.finds("几点营业？") == ["十点"]

    await button(page.get_by_role("group", name=MARKUP), "Block").click()
    await expect(button(page, "Unblock")).to_be_visible()
    assert MARKUP not in await api.finds(MARKUP)
    await page.get_by_role("link", name="Show all sources").click()
    await expect(page.get_by_text("4 entries and passages")).to_be_visible()
    await check_screen(page)
    assert await page.locator("main img").count() == 0
    await page.get_by_role("searchbox").fill("retur FREE")
    await expect(page.get_by_text("1 entry or passage")).to_be_visible()
    await button(page, "Delete").click()
    await submit(page, "Delete")
    await expect(page.get_by_text("Nothing matches")).to_be_visible()
    await tab(page, "Blocked").click()
    await button(page, "Unblock").click()
    await expect(page.get_by_text("Nothing is blocked")).to_be_visible()

    await choose_file(page, "Choose files", "问答.xlsx", sheet("七点"))
    await page.get_by_role("link", name="Review").click(timeout=60_000)
    await expect(page.get_by_role("group", name="Yours, in force")).to_contain_text("十点")
    await check_screen(page)
    await button(page, "Use the source’s").click()
    await submit(page, "Use the source’s")
    assert await api.finds("几点营业？") == ["七点"]

    await button(page, "Export").click()
    await page.get_by_label("Format").select_option("csv")
    async with page.expect_download() as download:
        await submit(page, "Export")
    assert "七点".encode() in await asyncio.to_thread(
        Path(await (await download.value).path()).read_bytes
    )
    await tab(page, "Sources").click()
    await button(page, "Remove 问答.xlsx").click()
    await submit(page, "Remove")
    assert await api.finds("几点营业？") == []


async def test_an_edit_follows_a_passage_that_moved_and_outlives_one_that_went(
    visit, api, console, tmp_path
):
    (file := tmp_path / "a.md").write_text(
        "# One\n\nFirst.\n\n# Two\n\nSecond.\n\n# Three\n\nThird."
    )
    console.ingest(file, bot=api.bot)
    page = await visit("/knowledge/entries")

    async def reword(title, text, deleted):
        await button(page.get_by_role("group", name=title), "Edit").click()
        await page.get_by_label("Text", exact=True).fill(text)
        await api("DELETE", "items", id="a.md", passage=deleted)

    await reword("Two", "Moved.", deleted=1)
    await submit(page, "Save")
    await reword("Three", "Gone.", deleted=2)
    await button(page, "Save").click()
    await expect(page.get_by_role("alert")).to_contain_text("deleted meanwhile")
    await submit(page, "Save as a new FAQ entry")
    items = (await api("GET", "items"))["items"]
    assert [(item["title"], item["text"]) for item in items] == [
        ("Two", "Moved."),
        ("Three", "Gone."),
    ]


async def test_a_site_is_added_with_a_password_synced_cancelled_and_removed(visit, api):
    site = await website.Website().start("127.0.0.1")
    try:
        site.update({"/": website.page("We sell oolong.", "帮助", "bad"), "/bad": 500})
        site["/帮助"] = website.page("Delivery takes two days.")
        page = await visit("/knowledge/sites")
        await button(page, "Add a website").click()
        await page.get_by_label("Address").fill(site.url)
        await page.get_by_text("More options").click()
        await page.get_by_label("User name").fill("me")
        await page.get_by_label("Password", exact=True).fill("s3cr3t/#")
        await check_screen(page)
        await submit(page, "Start reading")
        await expect(page.get_by_text("Partly done")).to_be_visible(timeout=60_000)
        await expect(page.get_by_text("The site answered HTTP 500")).to_be_visible()
        await expect(page.get_by_text(f"{site.url}/帮助")).to_be_visible()
        await check_screen(page)
        assert all(site.logins)
        assert "s3cr3t" not in await page.content()

        site["/"] = website.stall
        await button(page, "Sync now").click()
        await button(page, "Cancel").click()
        await expect(page.get_by_text("Cancelled")).to_be_visible()
        await button(page, f"Remove {site.url}/").click()
        await submit(page, "Remove")
        await expect(page.get_by_text("No websites yet")).to_be_visible()
        assert (await api("GET", "sources"))["total"] == 0
    finally:
        await site.stop()


async def test_a_bot_is_added_set_up_tried_published_and_removed(chat, console, admin):
    page = await open_team(chat, console, admin, "/bots")
    await expect(page.get_by_role("region", name="Feida Guide")).to_contain_text("Built in")
    await check_screen(page)
    await button(page, "Add a bot").click()
    await page.get_by_label("Name").fill("Bike <b>")
    await submit(page, "Add")
    await page.get_by_label("Greeting, Chinese").fill("您好，想骑什么车？")
    await page.get_by_label("Suggested questions, English").fill("Open?\n\nPrices?")
    await page.get_by_label("When it does not know, English").fill("Call us.")
    await page.get_by_role("link", name="All bots").click()
    await page.go_back()
    console.request("/api/bots/bike-b", {"persona": "Another admin's"}, method="PATCH")
    await button(page, "Save").click()
    await button(page, "Prices?").click()
    await expect(page.get_by_role("log")).to_contain_text("Call us.")
    await button(page, "Use the default: When it does not know").click()
    await check_screen(page)
    await button(page, "Save").click()
    await expect(button(page, "Save")).to_have_count(0)
    await button(page, "Publish").click()
    await expect(button(page, "Hide from guests")).to_be_visible()
    bot = console.request("/api/bots/bike-b")[1]
    assert bot["customised"] == ["greeting", "name", "persona", "published", "suggestions"]
    assert bot["greeting"] == {"en": "Hello! How can I help you?", "zh": "您好，想骑什么车？"}

    await button(page, "Remove").click()
    await button(page, "Remove this bot").click()
    assert console.request("/api/bots/bike-b")[0] == 200
    await page.get_by_label("Type bike-b to confirm").fill("bike-b")
    await submit(page, "Remove this bot")
    assert console.request("/api/bots/bike-b")[0] == 404


async def test_the_tester_draws_a_path_and_confirms_a_result(visit, api, console, tmp_path):
    for name, text in PAGES.items():
        (tmp_path / name).write_text(text)
    console.ingest(tmp_path, SHOP, bot=api.bot)
    page = await visit("/tester")

    async def ask(question):
        await page.get_by_role("textbox").fill(question)
        await page.keyboard.press("Enter")

    await ask("Metro bicycle battery")
    path = page.get_by_role("list", name="Path through the graph").first
    await expect(path).to_contain_text("links to")
    await expect(path).to_contain_text("weight 0.50")
    await expect(path.get_by_role("listitem").last).to_contain_text("Cell 36")
    await check_screen(page)

    await ask("can I come by tonight")
    await button(page, "Find it in the knowledge").click()
    await page.get_by_role("searchbox").fill("opening hours")
    await page.get_by_role("radio", name="What are your opening hours?").check()
    await check_screen(page)
    await submit(page, "Confirm")
    await expect(page.get_by_text("Give the FAQ entry word for word")).to_be_visible()

    await ask("Tell me of the glass teapot")
    await button(page, "Ask a follow-up").click()
    await ask("How much does it hold?")
    first = page.get_by_role("main").get_by_role("listitem").first
    await expect(first).to_contain_text("Glass teapot")


async def test_sensitive_words_are_added_up_to_the_limit_searched_and_removed(visit, api, console):
    page = await visit("/words")
    await button(page, "Paste a list").click()
    await page.get_by_role("dialog").get_by_label("Words").fill(f"代开发票、刷单\n{MARKUP}")
    await submit(page, "Add")
    await button(page, "Remove 刷单").click()
    await expect(page.get_by_text("2 of 20,000")).to_be_visible()
    await check_screen(page)
    many = "\r\n".join(["名单", "类别;敏感词", *(f"广告;违禁{n}" for n in range(19_998))])
    await choose_file(page, "Load a file", "词.csv", many.encode("gbk"))
    await submit(page, "Add")
    await page.get_by_label("A word or phrase").fill("one, too many")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("The limit is 20,000")
    await expect(page.get_by_label("A word or phrase")).to_have_value("one, too many")
    await page.get_by_role("searchbox").fill("违禁")
    await button(page, "Remove these").click()
    await submit(page, "Remove")
    assert console.request(f"/api/bots/{api.bot}")[1]["sensitiveWords"] == ["代开发票", MARKUP]


async def test_learned_weights_are_explained_and_rolled_back(visit, api, console):
    for question, answer in (("When are you open?", "At nine."), ("Do you deliver?", "Yes.")):
        await api("POST", "items", {"question": question, "answer": answer})
    for voter in range(20):
        asked = {"question": "when are you open today", "bot": api.bot, "userid": f"v{voter}"}
        vote = {"reference": console.request("/ask", asked)[1]["reference"], "vote": "up"}
        assert console.request("/api/votes", vote)[0] == 200
    assert console.run("train", "--votes-only", "--bot", api.bot).returncode == 0
    page = await visit("/learning")
    first = page.get_by_role("region", name="Set 1")
    await expect(first).to_contain_text("2 of 2 find the right entry")
    await button(page, "Reset to no weights").click()
    await submit(page, "Reset to no weights")
    await check_screen(page)
    await button(first, "Roll back to this").click()
    await submit(page, "Roll back")
    await expect(page.get_by_role("region", name="Set 4")).to_contain_text("A rollback to set 1")
    assert 4 in console.request(f"/api/weights?bot={api.bot}")[1]["live"]
