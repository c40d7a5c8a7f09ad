"""What the team's screens rely on: the menu, their files, the focus and the desk's list."""

import pytest
from playwright.async_api import expect

from tests.client_web.team_page import open_team
from tests.client_web.widget_page import open_widget
from tests.support.databases import on_sqlite

pytestmark = pytest.mark.asyncio(loop_scope="session")

_SCROLLS = "menu => menu.scrollHeight > menu.clientHeight"


async def test_a_laptops_stale_tab_reaches_a_screen_and_keeps_the_focus(new_page, fresh_server):
    tab = await new_page(viewport={"width": 1280, "height": 650})
    page = await open_team(tab, fresh_server, fresh_server.team_login("admin"), "/replies")
    assert not await page.locator("nav .groups").evaluate(_SCROLLS)
    fresh_server.request("/api/keys", {"name": "Old site", "scope": "ask"})

    async def gone_from_the_old_page(route):
        await (route.continue_() if reloads else route.abort())

    reloads = []
    page.on("request", lambda request: request.is_navigation_request() and reloads.append(request))
    await page.route("**/assets/KeysPage-*.js", gone_from_the_old_page)
    await tab.button("Integrations").click()
    await page.get_by_role("link", name="API keys").click()
    await expect(page.locator("main h1")).to_have_text("API keys")
    assert len(reloads) == 1

    await tab.button("Revoke Old site").click()
    await expect(tab.button("Cancel")).to_be_focused()
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(tab.button("Revoke Old site")).to_have_count(0)
    await expect(page.locator("main:focus-within")).to_be_attached()


@on_sqlite
async def test_a_customer_who_only_pressed_the_button_is_listed_in_words(new_page, server, shop):
    page = await open_team(await new_page(), server, server.team_login(), "/desk")
    await expect(page.get_by_text("No others online")).to_be_visible()
    customer = await open_widget(await new_page(), server, shop, name="Silent Tom")
    await customer.button("Talk to a person").click()
    await expect(page.get_by_role("link", name="Silent Tom")).to_contain_text("Joined the queue")
    await customer.button("Cancel").click()
    await expect(page.get_by_role("link", name="Silent Tom")).to_have_count(0)
