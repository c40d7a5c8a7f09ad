"""One-time links, passwords and codes, on a server that lets no guest in."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.support.clients import eventually
from tests.support.server import Server

pytestmark = pytest.mark.asyncio(loop_scope="session")

LINK = re.compile(r"#link=[\w-]+")
FIRST, SECOND = "correct horse 电池", "a newer password"


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    settings = {"FEIDA_GUESTS": "false", "FEIDA_SIGN_UP": "open"}
    server = Server(tmp_path_factory.mktemp("office"), settings).start()
    yield server
    server.stop()
    assert "Traceback" not in server.log


async def test_a_link_makes_the_admin_who_then_signs_in_by_password(chat, office):
    first_link = (await eventually(lambda: LINK.search(office.log)))[0]
    await chat.visit(office, fragment=first_link)
    await expect(chat.page.get_by_role("heading")).to_have_text("Create the admin account")
    assert "link" not in chat.page.url
    form = {"User ID": "boss", "Name": "Ada", "New password": FIRST}
    await chat.submit(form | {"Repeat the password": SECOND})
    refused = chat.page.locator("input:invalid")
    await expect(refused).to_have_js_property("validationMessage", "The two passwords differ.")
    await chat.submit({"User ID": "the boss", "Repeat the password": FIRST})
    await expect(chat.alert).to_contain_text("no spaces")
    await chat.submit({"User ID": "boss"})
    await expect(chat.page).to_have_url(re.compile("/console#/setup"))
    await chat.visit(office)
    await expect(chat.page.get_by_role("link", name="Open the console")).to_be_visible()
    await expect(chat.page.locator("footer")).to_contain_text("Ada")
    await expect(chat.status).to_have_text("Online")

    await chat.button("Sign out").click()
    await chat.button("Password").click()
    await expect(chat.button("Continue as a guest")).to_have_count(0)
    await chat.submit({"User ID, e-mail or phone": "boss", "Password": SECOND})
    await expect(chat.alert).to_have_text("The account or the password is wrong.")
    await chat.submit({"Password": FIRST})
    await expect(chat.status).to_have_text("Online")

    reset = await asyncio.to_thread(office.run, "user", "reset", "boss")
    await expect(chat.alert).to_contain_text("no longer valid")
    await chat.visit(office, fragment=first_link)
    await expect(chat.alert).to_contain_text("expired or has been used")
    await chat.visit(office, fragment=LINK.search(reset.stdout)[0])
    await expect(chat.page.get_by_label("User ID")).to_have_value("boss")
    await chat.submit({"New password": SECOND, "Repeat the password": SECOND})
    await expect(chat.page).to_have_url(re.compile("/console"))
    assert "link" not in chat.page.url
    assert chat.guest_requests == []


async def test_a_member_signs_in_by_code_and_waits_a_minute_for_another(chat, office):
    def codes():
        return re.findall(r"Sign-in code for mei@example\.test: (\d{6})", office.log)

    await chat.page.clock.install()
    await chat.visit(office)
    await chat.submit({"Phone number or e-mail": "mei"})
    await expect(chat.alert).to_have_text("Enter a phone number or an e-mail address.")
    await chat.submit({"Phone number or e-mail": "mei@example.test"})
    await expect(chat.page.get_by_label("Code")).to_be_focused()

    await chat.page.reload()
    await chat.submit({"Phone number or e-mail": "mei@example.test"})
    await expect(chat.page.get_by_role("button", name="Resend in")).to_be_disabled()
    await chat.page.clock.fast_forward(60_000)
    assert len(await eventually(codes)) == 1
    await chat.button("Send code").click()
    await eventually(lambda: len(codes()) == 2)
    await expect(chat.page.get_by_label("Code")).to_be_focused()

    await chat.submit({"Code": "wrong"})
    await expect(chat.alert).to_have_text("That code is wrong or has expired.")
    await chat.submit({"Code": codes()[-1]})
    await expect(chat.status).to_have_text("Online")
    await chat.button("Your profile").click()
    await expect(chat.dialog).to_contain_text("mei@example.test")


async def test_a_tester_signs_in_with_a_token(chat, office):
    await chat.visit(office)
    await chat.button("Token").click()
    await chat.submit({"Token": "not-a-token"})
    await expect(chat.alert).to_have_text("That is not the token of a login.")
    await chat.submit({"Token": f" {office.login(displayName='Tess').token} "})
    await expect(chat.page.locator("footer")).to_contain_text("Tess")
