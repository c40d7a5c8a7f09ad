"""Getting in as a guest, signing out, and what happens when a guest's login stops working."""

from uuid import UUID

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import answer_with
from tests.support.clients import WsClient, eventually
from tests.support.questions import UNSURE
from tests.support.server import Login

pytestmark = pytest.mark.asyncio(loop_scope="session")

BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, {get() { throw new DOMException("", "SecurityError"); }});
}"""


async def test_a_first_visit_over_plain_http_opens_on_the_guide(chat, fresh_server):
    await chat.open(fresh_server)
    missing = "[isSecureContext, typeof crypto.subtle, typeof crypto.randomUUID]"
    assert await chat.page.evaluate(missing) == [False, "undefined", "undefined"]
    await expect(chat.title).to_have_text("Feida Guide")
    await expect(chat.page.get_by_text("No model key")).to_be_visible()
    for for_members in ("New group", "Contacts", "Your profile", "Attach files"):
        await expect(chat.button(for_members)).to_have_count(0)

    suggestions = chat.page.get_by_role("group", name="Suggested questions").get_by_role("button")
    first, *others = await suggestions.all_text_contents()
    await suggestions.first.click()
    await expect(chat.box).to_be_focused()
    await expect(chat.page.get_by_role("group", name="Source")).to_be_visible()
    transcript = await chat.bubbles.all_text_contents()
    await chat.page.reload()

    await chat.until_stored(*transcript)
    assert transcript[0] == first.strip()
    await expect(suggestions).to_have_text(others)
    (request,) = chat.guest_requests
    assert chat.sent[0]["content"]["native"] is True
    assert UUID(request["clientId"]).version == 4
    assert 0 < int(chat.requests("MS")[0]["localMessageId"]) < 2**63
    await chat.row("Assistant").click()
    await expect(chat.log).to_contain_text("This bot has no knowledge yet")


async def test_the_chat_works_with_storage_blocked(chat, claude_server, model):
    answer_with(model, "Hello.")
    await chat.page.add_init_script(BLOCK_STORAGE)
    await chat.open(claude_server)
    await chat.say(UNSURE)
    await chat.until_stored(UNSURE, "Hello.")


async def test_a_guest_whose_login_is_revoked_gets_a_new_one(chat, claude_server, model):
    answer_with(model, "Hello.")
    async with chat.page.expect_response("**/guests") as created:
        await chat.open(claude_server)
    reply = await (await created.value).json()
    login = Login(reply["userId"], chat.guest_requests[0]["clientId"], reply["token"])
    await revoke(claude_server, login)

    await eventually(lambda: len(set(chat.user_ids())) == 2)
    await chat.say(UNSURE)
    await chat.until_stored(UNSURE, "Hello.")
    assert len(chat.guest_requests) == 2


async def test_failures_to_enter_are_explained_and_never_loop(chat, claude_server):
    alert = chat.page.get_by_role("alert")
    await chat.page.route("**/config", lambda route: route.abort(), times=1)
    await chat.visit(claude_server)
    await expect(alert).to_contain_text("cannot be reached")

    await chat.page.route("**/guests", lambda route: route.fulfill(status=429), times=1)
    await chat.button("Try again").click()
    await expect(alert).to_contain_text("Too many guests")

    stranger = claude_server.guest()
    for_another_device = {"userId": stranger.user_id, "token": stranger.token}
    await chat.page.route("**/guests", lambda r: r.fulfill(json=for_another_device), times=1)
    await chat.button("Try again").click()
    await expect(alert).to_contain_text("did not accept the guest login")
    assert len(chat.guest_requests) == 2

    await chat.button("Try again").click()
    await expect(chat.status).to_have_text("Online")


async def test_signing_out_revokes_the_login_and_leaves_a_guest(chat, claude_server, friend):
    login = claude_server.login(displayName="Alice")
    await chat.open_as(login, claude_server)
    await expect(chat.page.locator("footer")).to_contain_text("Alice")
    await friend.send(login.user_id, "a secret")
    await expect(chat.row("Bob")).to_contain_text("a secret")

    await chat.button("Sign out").click()

    await expect(chat.page.locator("footer")).to_contain_text("Guest")
    await chat.until_loaded()
    await expect(chat.row("Bob")).to_have_count(0)
    saved = await chat.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert "a secret" not in saved
    assert login.token not in saved
    await eventually(
        lambda: claude_server.request("/api/search", {"query": "x"}, login.token)[0] == 401
    )


async def revoke(server, login):
    client = await WsClient(server, login).connect()
    client.log_out()
    await client.closed.wait()
    await client.close()
