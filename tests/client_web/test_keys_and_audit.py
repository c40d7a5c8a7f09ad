"""The console's API keys and audit log."""

import pytest
from playwright.async_api import expect

from tests.client_web.team_page import check_screen, open_team

pytestmark = pytest.mark.asyncio(loop_scope="session")

NAME = "=商店 <img src=x>"


async def test_a_key_is_made_used_and_revoked_and_the_log_tells_of_it(new_page, claude_server):
    server = claude_server
    page = await open_team(await new_page(), server, server.team_login("admin", "Ada"), "/keys")
    await page.get_by_role("button", name="New key").click()
    await page.get_by_label("Name").fill(NAME)
    await page.get_by_role("radio", name="Website").check()
    await check_screen(page)
    await page.get_by_role("button", name="Create").click()
    secret = await page.get_by_role("group", name="Key").locator("code").inner_text()
    await check_screen(page)
    assert server.request("/api/status", key=secret)[0] == 200
    await page.get_by_role("button", name="Done").click()
    await expect(page.get_by_role("row", name=secret[-4:])).to_contain_text("Website")
    assert secret not in await page.content()
    await check_screen(page)

    await page.get_by_role("button", name="Revoke =商店").click()
    await page.get_by_role("button", name="Revoke", exact=True).click()
    await expect(page.get_by_text("The key is revoked.")).to_be_visible()
    assert server.request("/api/status", key=secret)[0] == 401

    await page.get_by_role("link", name="Audit log").click()
    await page.get_by_role("searchbox").fill("商店")
    await expect(page.locator("tbody .action")).to_have_text(
        ["Revoked an API key", "Created an API key"]
    )
    await page.get_by_role("combobox", name="Action").select_option(label="Created an API key")
    await expect(page.locator("tbody tr")).to_contain_text(["Ada"])
    await expect(page.locator("tbody tr")).to_have_count(1)
    await check_screen(page)
    async with page.expect_download() as saving:
        await page.get_by_role("button", name="Export CSV").click()
    _, row = (await (await saving.value).path()).read_text().splitlines()
    assert '"make_key","","\'=商店' in row
    await page.get_by_label("To", exact=True).fill("2020-01-01")
    await expect(page.get_by_text("No entry matches")).to_be_visible()
