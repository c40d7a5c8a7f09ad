"""The widget on another site."""

import json
import re

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import HOST, NAMES, PHONE, ChatPage, answer_with
from tests.client_web.pictures import chosen, png
from tests.client_web.relay import PREFIX
from tests.client_web.team_page import serious_findings
from tests.client_web.widget_page import WidgetPage, open_widget, script_tag, widget_login
from tests.support.chromium import launch_chromium
from tests.support.clients import eventually
from tests.support.model_server import Pause
from tests.support.questions import CONFIDENT

pytestmark = pytest.mark.asyncio(loop_scope="session")

ROUGH_CSS = """* { box-sizing: content-box !important; letter-spacing: 9px; visibility: visible }
button, iframe, svg, span { display: none !important } html > :not(body) { opacity: 0 !important }
body { transform: scale(.5) } #help { display: block !important }"""
MARKUP = "Look ![a](http://elsewhere.test/a.png) <img src=http://elsewhere.test/b onerror=alert(1)>"
HOST_STORAGE = "JSON.stringify([{...localStorage}, {...sessionStorage}])"


def visitor(server, user_id):
    return server.request(f"/api/widgets/assistant/visitors/{user_id}")[1]["visitor"]


async def test_a_guest_chats_on_a_strict_site_through_a_proxy(
    chat, claude_server, model, relay, shop
):
    ours = f"http://{HOST}:{relay.port}"
    policy = f"default-src {ours}; img-src data:; require-trusted-types-for 'script'"
    shop.allow(claude_server, colour="#FAB005")
    shop.show(script_tag(relay, prefix=PREFIX) * 2, "/?key=secret", Content_Security_Policy=policy)
    widget, page = WidgetPage(chat), chat.page
    await page.goto(shop.origin() + "/?key=secret")
    await expect(widget.launcher).to_have_css("color", "rgb(0, 0, 0)")
    await expect(widget.frame).to_have_count(0)
    assert await serious_findings(page) == []

    await page.keyboard.press("Tab")
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(widget.log).to_contain_text("How can I help you?")
    await expect(widget.box).to_be_focused()
    midway = Pause()
    answer_with(
        model, MARKUP + " ![b](http://elsewhere.test/c", midway, ".png) <script>x()</script>"
    )
    await widget.say("Draw something?")
    await expect(widget.in_state("streaming")).to_contain_text("onerror=alert(1)")
    await expect(widget.log.locator("img, script")).to_have_count(0)
    await page.keyboard.press("Escape")
    await expect(widget.log.get_by_text("Stopped")).to_be_visible()
    midway.set()
    await widget.say("Draw it again?")
    await expect(widget.in_state("stored").last).to_contain_text("<script>x()</script>")
    await expect(widget.log.locator("img, script")).to_have_count(0)

    await widget.say(CONFIDENT)
    await expect(widget.root.get_by_text(re.compile("^Sources?$"))).to_be_visible()
    await widget.button("Helpful").last.click()
    await expect(widget.log).to_contain_text("Thanks for your feedback")
    await widget.root.locator("input[type=file]").set_input_files(chosen("leaf.png", png(90, 60)))
    await widget.button("Send").click()
    await widget.check()
    await widget.root.locator("[data-state=stored] .picture").click()
    await expect(widget.dialog.locator("img")).to_have_js_property("naturalWidth", 90)
    await page.keyboard.press("Escape")
    await expect(widget.dialog).to_be_hidden()
    await expect(widget.frame).to_be_visible()
    await page.keyboard.press("Escape")
    await expect(widget.frame).to_be_hidden()
    await expect(widget.launcher).to_be_focused()
    said = {"name": "", "page": shop.origin() + "/", "title": "Tea shop"}
    assert visitor(claude_server, widget.user_ids()[0])["unverified"] == said


async def test_a_guest_keeps_their_history_where_third_party_storage_is_blocked(
    playwright, claude_server, model, shop, tmp_path
):
    (tmp_path / "Default").mkdir()
    (tmp_path / "Default" / "Preferences").write_text('{"profile": {"cookie_controls_mode": 1}}')
    context = await launch_chromium(playwright, NAMES, tmp_path, reduced_motion="reduce")
    try:
        answer_with(model, later := Pause(), "Sunny.")
        first = await open_widget(ChatPage(context.pages[0]), claude_server, shop)
        with pytest.raises(Exception, match="SecurityError"):
            await (await first.inside()).evaluate("localStorage")
        await first.say("Weather?")
        await expect(first.in_state("streaming")).to_have_count(1)
        await first.button("Close the chat").click()
        await first.page.reload()
        later.set()
        await expect(first.launcher).to_have_accessible_name("Chat, 1 unread")

        second = await WidgetPage(ChatPage(await context.new_page())).open(shop.origin())
        await second.until_stored("Weather?", "Sunny.")
        await expect(first.launcher).to_have_accessible_name("Chat")
        await second.page.reload()
        await second.until_stored("Weather?", "Sunny.")
        assert await second.page.evaluate("document.activeElement === document.body")
        assert len({*first.user_ids(), *second.user_ids()}) == 1
        assert first.errors + second.errors == []
    finally:
        await context.close()


async def test_each_site_has_its_own_guest_and_only_allowed_ones_show_the_chat(
    chat, claude_server, shop
):
    # This browser shares the frame's storage with the chat page, which is the harder case.
    member = claude_server.login()
    await chat.open_as(member, claude_server)
    widget, page = WidgetPage(chat), chat.page
    shop.allow(claude_server, origins=[shop.origin() + "/cart?x", shop.origin("*.eu.")])
    shop.show(f"<style>{ROUGH_CSS}</style>{script_tag(claude_server)}")
    for origin in (shop.origin(), shop.origin("de.eu.")):
        await widget.open(origin)
        assert member.token not in await page.evaluate(HOST_STORAGE)
    assert await widget.launcher.bounding_box() == {"x": 1204, "y": 724, "width": 56, "height": 56}
    await expect(page.locator("feida-widget")).to_have_css("opacity", "1")
    assert len(set(widget.user_ids())) == len(widget.user_ids()) == 3

    # Neither side listens to any window but the other.
    await page.evaluate("postMessage({type: 'close'}, '*')")
    inside = await widget.inside()
    await inside.evaluate("postMessage({type: 'state', language: 'zh', open: true}, '*')")
    await inside.evaluate("new Promise(done => setTimeout(done))")
    await expect(widget.root.locator("html")).to_have_attribute("lang", "en-US")
    await page.evaluate("Feida.update({theme: 'dark'})")
    await expect(widget.root.locator("html")).to_have_attribute("data-theme", "dark")
    await expect(widget.box).to_be_visible()

    await page.goto(shop.origin("us."))
    await eventually(lambda: chat.errors)
    assert f"{shop.origin('us.')} is not an allowed site" in chat.errors.pop()
    await page.evaluate("Feida.open()")
    await expect(widget.launcher).to_have_count(0)
    shop.show(script_tag(claude_server), Referrer_Policy="no-referrer")
    await page.reload()
    await page.evaluate("Feida.open()")
    await eventually(lambda: chat.errors)
    assert "frame-ancestors" in chat.errors.pop()
    assert len(widget.user_ids()) == 3


async def test_a_site_signs_its_users_in_and_out_on_a_shared_computer(
    chat, new_page, claude_server, model, shop
):
    answer_with(model, "Soon.")
    ann = widget_login(claude_server, "shop-ann", displayName="Ann", fields={"Order": "A-1"})
    tag = {"user_id": "shop-ann", "token": ann["token"], "name": "Annie"}
    widget = await open_widget(chat, claude_server, shop, **tag)
    await widget.say("Weather tomorrow?")
    await widget.until_stored("Weather tomorrow?", "Soon.")
    await chat.page.evaluate("history.pushState(null, '', '/orders/1'); Feida.update()")
    await eventually(lambda: visitor(claude_server, "shop-ann")["unverified"]["page"][-2:] == "/1")
    seen = visitor(claude_server, "shop-ann")
    assert seen["verified"] == {"name": "Ann", "fields": {"Order": "A-1"}}
    assert seen["unverified"]["name"] == "Annie"
    assert not re.search("Weather|Soon|ann|token", await chat.page.evaluate(HOST_STORAGE))

    # A token that ends is replaced from the site's function.
    other = WidgetPage(await new_page(beside=chat))
    await other.page.expose_function(
        "mint", lambda: widget_login(claude_server, "shop-ann")["token"]
    )
    early = "(window.Feida ||= []).push(f => f.identify({userId: 'shop-ann', token: () => mint()}))"
    shop.show(f"<script>{early}</script>{script_tag(claude_server)}", "/other")
    await other.open(shop.origin() + "/other")
    claude_server.request("/api/widgets/assistant/logins/shop-ann", method="DELETE")
    await expect(widget.alert).to_contain_text("signed out")
    await eventually(lambda: len(other.user_ids()) == 2)
    await other.until_stored("Weather tomorrow?", "Soon.")
    assert chat.errors.pop() == "Feida: That token is not valid, or has expired."

    bob, earlier = (widget_login(claude_server, "shop-bob") for _ in range(2))
    await chat.page.evaluate("user => { Feida.identify(user); Feida.open() }", bob)
    await expect(other.frame).to_have_count(0)
    await widget.say("Weather today?")
    await widget.until_stored("Weather today?", "Soon.")
    await chat.page.evaluate("Feida.signOut()")
    await expect(widget.frame).to_have_count(0)
    assert json.loads(await chat.page.evaluate(HOST_STORAGE)) == [{}, {}]
    check = "/api/public/widgets/assistant/sessions", {"token": earlier["token"]}
    await eventually(lambda: claude_server.request(*check)[0] == 401)
    await widget.launcher.click()
    await widget.until_loaded()
    await expect(widget.bubbles).to_have_count(0)
    assert widget.user_ids()[-1].startswith("guest-")


async def test_on_a_phone_it_fills_the_screen_in_the_page_s_language(new_page, claude_server, shop):
    tab = await new_page(**PHONE, color_scheme="dark")
    widget = await open_widget(tab, claude_server, shop, "guide", language="zh-CN")
    assert await widget.frame.bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    await expect(widget.launcher).to_be_hidden()
    await widget.button("飞答是什么？").tap()
    await expect(widget.in_state("stored")).to_have_count(2)
    await widget.check()
    await widget.button("关闭对话").tap()
    await expect(widget.launcher).to_have_accessible_name("在线客服")


async def test_an_unpublished_bot_serves_only_signed_in_users(chat, claude_server, shop):
    assert claude_server.request("/api/bots", {"id": "members"})[0] == 201
    shop.allow(claude_server, "members")
    shop.show(script_tag(claude_server, "members"))
    widget = WidgetPage(chat)
    await chat.page.goto(shop.origin())
    await chat.page.evaluate("Feida.open()")
    await expect(widget.launcher).to_have_count(0)
    login = widget_login(claude_server, "shop-cy", "members")
    await chat.page.evaluate("user => Feida.identify(user)", login)
    await widget.until_loaded()
    await expect(widget.log).not_to_contain_text("feida ingest")

    await chat.page.goto(f"http://{HOST}:{claude_server.port}/chat?bot=members")
    await expect(chat.alert).to_have_text("This chat is not available right now.")
    assert "404" in chat.errors.pop()
    assert chat.guest_requests == []
    claude_server.request("/api/bots/members", method="DELETE")
