"""The desk and the console as their users meet them, and what every screen must pass."""

from functools import cache
from pathlib import Path

from playwright.async_api import expect

from tests.client_web.chat_page import DESKTOP, HOST, PHONE

MARKUP = "<img src=x onerror=alert(1)>"

_AXE = Path(__file__).parents[2] / "client_web" / "node_modules" / "axe-core" / "axe.min.js"
_FINDINGS = """async () => (await axe.run({resultTypes: ["violations"], iframes: false})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes.map(node => node.html).join(" ")}`)"""
_OVERFLOWS = """() => [document.documentElement, ...document.querySelectorAll("main, dialog[open]")]
    .some(each => each.scrollWidth > each.clientWidth)"""


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def open_team(browser_page, server, login, screen):
    """`browser_page` is from `new_page`, and `screen` is such as "/desk". Gives its raw page."""
    page = browser_page.page
    await browser_page.keep(login)
    await page.goto(f"http://{HOST}:{server.port}/console#{screen}")
    await expect(page.locator("main h1")).to_be_attached()
    return page


async def serious_findings(frame):
    """What axe finds in a page or a frame."""
    if not await frame.evaluate("'axe' in window"):
        await frame.evaluate(_axe_source())
    return await frame.evaluate(_FINDINGS)


async def check_screen(page):
    """Axe finds nothing serious, and nothing scrolls sideways at phone width."""
    await expect(page.locator("main .spinner")).to_have_count(0)
    assert await serious_findings(page) == []
    before = page.viewport_size or DESKTOP["viewport"]
    await page.set_viewport_size(PHONE["viewport"])
    assert not await page.evaluate(_OVERFLOWS), "it is too wide for a phone"
    await page.set_viewport_size(before)


@cache
def _axe_source():
    return _AXE.read_text() + ";undefined"
