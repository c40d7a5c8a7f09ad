"""The overview, the unanswered list and traces, as an admin uses them."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.client_web.team_page import check_screen, open_team
from tests.support.python_client import client_for
from tests.support.reports import answered, read

pytestmark = pytest.mark.asyncio(loop_scope="session")

CARDS, MARKUP = "Do you sell gift cards?", "Do you sell <b>gift cards</b>?"


async def test_an_admin_follows_a_miss_from_the_chart_to_a_live_answer(new_page, new_server):
    server = new_server().start()
    admin = server.team_login("admin")
    page = await open_team(await new_page(timezone_id="Asia/Kathmandu"), server, admin, "/overview")
    await expect(page.get_by_text("No conversations on these days")).to_be_visible()

    async def ask(question):
        async with client_for(server) as customer:
            return (await answered(customer, question)).text

    for question in (CARDS, CARDS, MARKUP):
        await ask(question)
    await page.get_by_label("Range").select_option("7")
    chart = page.get_by_role("slider", name="Conversations")
    await chart.press("Home")
    await expect(chart).to_have_attribute("aria-valuenow", "1")
    assert (await chart.get_attribute("aria-valuetext")).endswith("Not resolved 0")
    await page.get_by_role("button", name="Conversations: show as a table").click()
    await expect(
        page.get_by_role("row").filter(has=page.get_by_role("cell", name="3"))
    ).to_have_count(1)
    await check_screen(page)
    await page.get_by_role("button", name="Export CSV").click()
    await page.get_by_label("Every question and answer").check()
    async with page.expect_download() as download:
        await page.get_by_role("button", name="Download").click()
    assert MARKUP in Path(await (await download.value).path()).read_text("utf-8-sig")

    await page.get_by_role("link", name="Unanswered").click()
    await page.get_by_role("button", name="Answer", exact=True).click()
    await expect(page.get_by_role("checkbox", name=MARKUP)).not_to_be_checked()
    await page.get_by_label("Answer", exact=True).fill("Yes, from 10 euros.")
    await check_screen(page)
    await page.get_by_role("button", name="Add to the FAQ").click()
    await expect(page.get_by_text("Nothing is waiting for an answer")).to_be_visible()
    assert read(server, "knowledge/items", source="added")["items"][0]["questions"] == [CARDS]
    assert await ask(CARDS) == "Yes, from 10 euros."

    await page.get_by_role("link", name="Question log").click()
    await expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    await page.get_by_label("Path").select_option("faq")
    await expect(page.get_by_role("link", name=MARKUP)).to_have_count(0)
    await page.get_by_role("link", name=CARDS).click()
    await expect(page.get_by_role("group")).to_contain_text("Cited")
    await check_screen(page)
    await page.get_by_role("button", name="Back").click()
    await expect(page.get_by_label("Path")).to_have_value("faq")
