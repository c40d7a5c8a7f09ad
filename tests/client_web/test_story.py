"""A support team's day, from an empty server: an admin in one browser, customers in another."""

import pytest
from playwright.async_api import expect

from tests.client_web.team_page import open_team
from tests.client_web.widget_page import open_widget
from tests.support import documents

pytestmark = pytest.mark.asyncio(loop_scope="session")

MISSED, REPLY = "Do you sell gift cards?", "Yes, in any amount from 10 euros."
FILES = {
    "returns.pdf": documents.pdf(
        documents.text_at(60, 700, "You can return an item for a full refund within 30 days.")
    ),
    "问答.xlsx": documents.xlsx([["问题", "答案"], ["几点营业？", "每天九点到六点。"]]),
}


async def test_a_miss_becomes_a_reply_and_then_an_answer(new_server, new_page, shop):
    server, admin = new_server().start(), await new_page()
    page = await open_team(admin, server, server.team_login("admin", "Support"), "/knowledge")
    files = [{"name": name, "mimeType": "", "buffer": own} for name, own in FILES.items()]
    await page.locator("input[type=file]").set_input_files(files)
    for name in FILES:
        await expect(page.get_by_role("link", name=name)).to_be_visible(timeout=60_000)
    async with page.expect_response("**/api/desk/chats?*"):
        await page.get_by_role("link", name="Desk").click()

    customer = await open_widget(await new_page(), server, shop)
    for question, answer in (
        ("几点营业？", "九点到六点"),
        ("Can I return an item for a refund?", "within 30 days"),
        (MISSED, "don't know"),
    ):
        await customer.say(question)
        await expect(customer.in_state("stored").last).to_contain_text(answer)
    await customer.button("Talk to a person").click()

    await page.get_by_role("link", name=MISSED).click()
    await admin.button("Claim").click()
    await page.get_by_role("textbox", name="Reply").fill(REPLY)
    await page.keyboard.press("Enter")
    await expect(customer.in_state("stored").last).to_have_text(REPLY)
    await admin.button("Make this an FAQ entry").click()
    await admin.button("Save").click()
    await expect(page.get_by_text("The FAQ entry is live")).to_be_visible()

    newcomer = await open_widget(await new_page(), server, shop)
    await newcomer.say("do you sell a gift card")
    await expect(newcomer.in_state("stored").last).to_contain_text(REPLY)
    await expect(newcomer.bubbles).to_have_count(2)
