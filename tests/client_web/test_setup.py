"""A new admin's first hour: the walk, the provider and the users."""

import re

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import HOST
from tests.client_web.team_page import button, check_screen, open_team
from tests.conftest import SHOP
from tests.support.questions import CONFIDENT
from tests.support.server import PASSWORD

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_the_banners_link_walks_the_admin_to_a_working_bot(new_page, new_server, model):
    server = new_server().start()
    chat = await new_page(timezone_id="Asia/Shanghai")
    page, console = chat.page, f"http://{HOST}:{server.port}/console"
    step = page.locator("main .panel h2")
    assert f"{server.url}/console" in server.log
    await chat.visit(server, fragment=re.search(r"#link=\S+", server.log)[0])
    await chat.submit(
        {"User ID": "root", "New password": PASSWORD, "Repeat the password": PASSWORD}
    )
    await expect(page.get_by_label("Asia/Shanghai")).to_be_checked()
    await button(page, "Continue").click()

    await page.get_by_label("OpenAI-compatible").check()
    await page.get_by_label("Address").fill(model.openai_settings["OPENAI_BASE_URL"])
    await page.get_by_label("API key").fill("mistyped")
    await button(page, "Continue").click()
    await expect(chat.alert).to_contain_text("did not accept the key")
    await check_screen(page)
    await page.get_by_label("API key").fill(model.keys[0])
    await button(page, "Continue").click()

    await expect(step).to_have_text("Give the bot something to know")
    await page.locator("input[type=file]").set_input_files(sorted(SHOP.glob("*.*")))
    await expect(page.get_by_text("The bot has knowledge")).to_be_visible()
    await page.goto(console)
    await expect(step).to_have_text("Give the bot something to know")
    await button(page, "Continue").click()
    await expect(step).to_have_text("Invite your colleagues")
    await page.get_by_role("link", name="Skip").click()
    await page.get_by_label("Allowed sites").fill("https://shop.example")
    await button(page, "Continue").click()

    await expect(page.locator(".panel .tag")).to_have_text(
        ["Done", "Done", "Done", "Not yet", "Done"]
    )
    await check_screen(page)
    assert server.request("/ask", {"question": CONFIDENT})[1]["answer"] == "A grounded answer."
    assert server.request("/api/desk/rules")[1]["timeZone"] == "Asia/Shanghai"
    assert not server.request("/api/setup")[1]["due"]

    await page.get_by_role("link", name="Change Model").click()
    await expect(page.get_by_text("A key is stored")).to_be_visible()
    await page.get_by_label("Address").fill("http://127.0.0.1:1/v1")
    await expect(page.get_by_label("API key")).to_have_value("")

    colleague = await new_page(locale="zh-CN")
    await open_team(colleague, server, server.team_login("admin"), "/model")
    await expect(colleague.page.locator("main h1")).to_have_text("Model")


async def test_an_admin_adds_changes_and_disables_a_user(chat, fresh_server):
    page = await open_team(chat, fresh_server, fresh_server.team_login("admin"), "/users")
    await button(page, "Add a user").click()
    await page.get_by_label("User ID").fill("assistant")
    await chat.dialog.get_by_label("Name").fill("Lan & 兰")
    await page.keyboard.press("Enter")
    await expect(chat.alert).to_contain_text("already in use")
    await check_screen(page)
    await page.get_by_label("User ID").fill("lan/1")
    await page.keyboard.press("Enter")
    await expect(chat.dialog).to_contain_text("/#link=")
    await button(page, "Done").click()

    await page.get_by_role("searchbox").fill("兰")
    await expect(row := page.locator("tbody tr")).to_have_count(1)
    await button(page, "Edit Lan & 兰").click()
    await page.get_by_label("Only chats").check()
    await button(page, "Save").click()
    await button(page, "Disable Lan & 兰").click()
    await button(page, "Disable").click()
    await expect(row).to_contain_text("Disabled")
    await check_screen(page)
    stored = fresh_server.request("/api/users/lan%2F1")[1]
    assert (stored["role"], stored["disabled"]) == ("member", True)


async def test_a_server_that_is_set_up_opens_as_usual_on_its_environment(
    chat, claude_server, model
):
    page = await open_team(chat, claude_server, claude_server.team_login("admin"), "/model")
    await expect(page.get_by_text("Set by the server’s environment")).to_be_visible()
    await button(page, "Test it").click()
    await expect(page.get_by_text("It works.")).to_be_visible()
    await check_screen(page)
    async with page.expect_response("**/api/setup") as asked:
        await page.goto(page.url.partition("#")[0])
    assert not (await (await asked.value).json())["due"] and page.url.endswith("#/overview")
