"""Getting into the desk and the console."""

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import HOST
from tests.client_web.team_page import check_screen
from tests.support.server import PASSWORD

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_staff_sign_in_and_signing_out_ends_the_login(chat, fresh_server):
    page, staff = chat.page, fresh_server.team_login(name="Mei <b>")
    await page.goto(f"http://{HOST}:{fresh_server.port}/console#/nowhere")
    await chat.submit({"User ID, e-mail or phone": staff.user_id, "Password": PASSWORD})
    await expect(page.get_by_role("navigation")).to_contain_text("Mei <b>")
    await expect(page.get_by_text("There is no such screen")).to_be_visible()
    await check_screen(page)
    token = await page.evaluate("JSON.parse(localStorage['feida:/:user']).token")
    await page.get_by_role("button", name="Sign out").click()
    await expect(page.get_by_role("heading", name="Sign in to Feida")).to_be_visible()
    assert fresh_server.request("/api/me", key=token)[0] == 401
