"""The console's screens for webhooks and privacy, as an admin uses them."""

import zipfile

import pytest
from playwright.async_api import expect

from tests.client_web.team_page import MARKUP, button, check_screen, open_team
from tests.support.clients import WsClient
from tests.support.databases import on_sqlite
from tests.support.receiver import Receiver

pytestmark = [pytest.mark.asyncio(loop_scope="session"), on_sqlite]


async def press(page, name):
    await button(page, name).last.click()


async def test_a_webhook_is_added_tested_retried_and_removed(chat, server):
    page = await open_team(chat, server, server.team_login("admin"), "/webhooks")
    await expect(page.get_by_text("No webhooks yet")).to_be_visible()
    async with Receiver() as receiver:
        receiver.replies["/in"] = {"status": 500}
        await press(page, "Add a webhook")
        await page.get_by_label("Name").fill("CRM")
        await page.get_by_label("Address").fill(f"{receiver.url}/in")
        await check_screen(page)
        await press(page, "Add")
        secret = await page.get_by_role("group", name="Signing secret").locator("code").inner_text()
        await press(page, "Send a test")
        await expect(page.get_by_text("The test failed")).to_contain_text("HTTP 500")
        assert receiver.received[0].is_signed_with(secret)
        await check_screen(page)

        receiver.replies.clear()
        await press(page, "Retry")
        await expect(page.get_by_role("cell", name="Delivered")).to_be_visible()
    await page.get_by_role("link", name="All webhooks").click()
    await page.get_by_role("link", name="CRM Working").click()
    await expect(page.get_by_text(secret)).to_have_count(0)
    await press(page, "Remove")
    await press(page, "Remove")
    await expect(page.get_by_text("No webhooks yet")).to_be_visible()


async def test_a_poll_that_fails_keeps_what_is_being_typed(chat, server):
    body = {"name": "CRM", "url": server.url, "format": "json", "events": ["rating"]}
    hook = f"/webhooks/{server.request('/api/webhooks', body)[1]['id']}"
    await chat.page.clock.install()
    page = await open_team(chat, server, server.team_login("admin"), hook)
    await press(page, "Edit")
    await page.get_by_label("Name").fill("Sales")

    await page.route("**/api/webhooks", lambda route: route.abort())
    async with page.expect_event("requestfailed"):
        await page.clock.fast_forward(3000)
    await page.unroute_all(behavior="wait")

    await press(page, "Save")
    await expect(page.get_by_role("heading", name="Sales")).to_be_visible()
    server.request(f"/api{hook}", method="DELETE")


async def test_a_customer_is_found_exported_and_erased_and_a_period_is_set(chat, server):
    ann = await WsClient(server, server.login("shop/{7}%20#?")).connect()
    await ann.call("MMI", 0, f"Privacy {MARKUP}")
    await ann.ask("What are your opening hours?")
    page = await open_team(chat, server, server.team_login("admin"), "/privacy")
    await page.get_by_label("Find a customer").fill("privacy")
    await expect(page.get_by_role("cell", name=ann.user_id)).to_be_visible()
    await check_screen(page)
    await page.get_by_role("link", name="onerror").click()
    async with page.expect_download() as saving:
        await press(page, "Download the export")
    with zipfile.ZipFile(await (await saving.value).path()) as archive:
        assert b"opening hours" in archive.read("conversations/1-assistant.txt")

    await press(page, "Erase this customer")
    await page.get_by_label("I understand").check()
    await check_screen(page)
    await press(page, "Erase for good")
    await expect(page.get_by_text("Nothing is held of this customer")).to_be_visible()
    await ann.closed.wait()
    await ann.close()

    await page.get_by_role("link", name="Find another").click()
    await page.get_by_label("Days to keep").fill("3000")
    await press(page, "Review…")
    await expect(page.get_by_role("dialog")).to_contain_text("Idle guests")
    assert server.request("/api/retention")[1] == {"days": None}
    await press(page, "Start deleting")
    await expect(page.get_by_text("deleted after 3000 days")).to_be_visible()
    await press(page, "Keep everything")
    await expect(page.get_by_text("kept until you erase them")).to_be_visible()
