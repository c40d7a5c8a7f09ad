"""Changing one's own password from the menu."""

import pytest
from playwright.async_api import expect

from tests.client_web.team_page import check_screen, open_team
from tests.support.server import PASSWORD

pytestmark = pytest.mark.asyncio(loop_scope="session")

NEW = "another long password"


async def test_staff_change_their_password_and_stay_signed_in(chat, fresh_server):
    staff = fresh_server.team_login(name="Mei")
    page = await open_team(chat, fresh_server, staff, "/replies")
    await page.get_by_role("button", name="Change password").click()
    dialog = page.get_by_role("dialog")

    async def save(*typed):
        labels = ("Current password", "New password", "Repeat the password")
        for label, text in zip(labels, typed, strict=True):
            await dialog.get_by_label(label).fill(text)
        await dialog.get_by_role("button", name="Save").click()

    await save(PASSWORD, NEW, "a slip")
    await expect(dialog.locator("input:invalid")).to_be_focused()
    await save("not my password", NEW, NEW)
    await expect(dialog).to_contain_text("The current password is wrong.")
    await check_screen(page)
    await save(PASSWORD, NEW, NEW)
    await expect(page.get_by_text("Your password was changed.")).to_be_visible()
    body = {"account": staff.user_id, "password": NEW, "clientId": "phone"}
    assert fresh_server.request("/api/public/sessions", body, key=None)[0] == 200
