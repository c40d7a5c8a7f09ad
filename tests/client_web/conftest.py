"""Chromium against the real server, always over plain HTTP on a name that is not localhost."""

from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.client_web.chat_page import DESKTOP, NAMES, ChatPage, bot_command
from tests.client_web.relay import Relay
from tests.client_web.widget_page import HostSite
from tests.conftest import SHOP, _sharing
from tests.support.chromium import launch_chromium
from tests.support.clients import WsClient
from tests.support.server import Server

BUILT_PAGE = Path(__file__).parents[2] / "client_web" / "dist" / "index.html"
# With no GPU, each frame of an animation is drawn by the processor.
_PROFILE = {"locale": "en-US", "reduced_motion": "reduce", **DESKTOP}

expect.set_options(timeout=15_000)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def playwright():
    assert BUILT_PAGE.exists(), "build the web client first: npm ci && npm run build in client_web"
    async with async_playwright() as driver:
        yield driver


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser(playwright):
    browser = await launch_chromium(playwright, NAMES)
    yield browser
    await browser.close()


@pytest_asyncio.fixture(loop_scope="session")
async def shop():
    """A site on another origin, for the widget."""
    site = await HostSite().start("127.0.0.1")
    yield site
    await site.stop()


@pytest_asyncio.fixture(loop_scope="session")
async def new_page(browser, request):
    """Makes blank pages, each in a new profile unless `beside` another. Errors fail the test."""
    scope = request.node.get_closest_marker("asyncio").kwargs.get("loop_scope")
    assert scope == "session", 'a browser test hangs without asyncio(loop_scope="session")'
    contexts, pages = [], []

    async def make(beside=None, **options):
        if beside is None:
            contexts.append(await browser.new_context(**(_PROFILE | options)))
        context = beside.page.context if beside else contexts[-1]
        pages.append(ChatPage(await context.new_page()))
        return pages[-1]

    yield make
    for context in contexts:
        await context.close()
    assert [error for page in pages for error in page.errors] == []


@pytest_asyncio.fixture(loop_scope="session")
async def chat(new_page):
    return await new_page()


@pytest.fixture(scope="session")
def claude_server(model_process, tmp_path_factory):
    """Unlike the shared one, it lets the model answer whatever a guest asks."""
    server = Server(tmp_path_factory.mktemp("web"), model_process.settings)
    server.ingest(SHOP)
    for bot in ("assistant", "guide"):
        bot_command(server, "set", bot, "--guest-off-topic", "answer")
    yield from _sharing(server)


@pytest.fixture(scope="session")
def fresh_server(tmp_path_factory):
    """As on a first run: no model key, and an empty `assistant`."""
    yield from _sharing(Server(tmp_path_factory.mktemp("fresh")))


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """No model key, and the tea shop, to which the desk's tests may add."""
    server = Server(tmp_path_factory.mktemp("office"))
    server.ingest(SHOP)
    yield from _sharing(server)


@pytest_asyncio.fixture(loop_scope="session")
async def friend(claude_server):
    """Another person, called Bob, on a wire client."""
    client = await WsClient(claude_server, claude_server.login(displayName="Bob")).connect()
    yield client
    await client.close()


@pytest_asyncio.fixture(loop_scope="session")
async def relay(claude_server):
    relay = await Relay(claude_server.port).start()
    yield relay
    relay.stop()
