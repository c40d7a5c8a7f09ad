"""Languages, themes, widths, the keyboard and the testers' panel."""

import json
import re
from datetime import datetime, timedelta

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import PHONE, answer_with
from tests.support.questions import UNSURE

pytestmark = pytest.mark.asyncio(loop_scope="session")

WIDE_ANSWER = (
    f"https://outside.test/{'a' * 200}\n\n```\n{'code ' * 60}\n```\n\n"
    f"{'| column ' * 12}|\n{'|---' * 12}|\n\nThe end."
)


async def brightness(chat):
    colour = await chat.page.evaluate("getComputedStyle(document.body).backgroundColor")
    return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 765


async def test_language_and_theme_follow_the_browser_until_chosen(new_page, fresh_server):
    chat = await (await new_page(locale="zh-CN", color_scheme="dark")).open(fresh_server)
    await expect(chat.title).to_have_text("飞答向导")
    await expect(chat.page.get_by_text("未配置模型密钥")).to_be_visible()
    await expect(chat.button("飞答是什么？")).to_be_visible()
    await expect(chat.page.locator("html")).to_have_attribute("lang", "zh-CN")
    assert await brightness(chat) < 0.2

    await chat.button("EN: switch to English").click()
    await chat.button("Switch to light theme").click()
    await chat.page.reload()

    await expect(chat.title).to_have_text("Feida Guide")
    await expect(chat.box).to_have_attribute("placeholder", "Ask a question…")
    assert await brightness(chat) > 0.9


async def test_a_phone_shows_one_pane_and_nothing_overflows(new_page, claude_server, model):
    answer_with(model, WIDE_ANSWER)
    chat = await (await new_page(**PHONE)).open(claude_server)
    await expect(chat.page.get_by_role("navigation")).to_be_hidden()

    await chat.box.fill("x" * 300)
    await chat.button("Send").tap()
    await expect(chat.bubbles.get_by_text("The end.")).to_be_in_viewport()
    for part in (chat.page.locator("html"), chat.log):
        assert await part.evaluate("part => part.scrollWidth") <= PHONE["viewport"]["width"]
    await expect(chat.button("Send")).to_be_in_viewport(ratio=1)

    await chat.button("Back to conversations").tap()
    await expect(chat.log).to_be_hidden()
    await chat.row("Feida Guide").tap()
    await expect(chat.title).to_have_text("Feida Guide")


async def test_the_keyboard_alone_is_enough(chat, claude_server, model):
    answer_with(model, "Hello.")
    await chat.open(claude_server)
    await expect(chat.box).to_be_focused()
    guide = chat.row("Feida Guide")
    for _ in range(8):
        if not await guide.evaluate("row => row === document.activeElement"):
            await chat.page.keyboard.press("Shift+Tab")

    await chat.page.keyboard.press("Enter")
    await expect(chat.title).to_have_text("Feida Guide")
    await chat.page.keyboard.type(f"{UNSURE}\n")

    await chat.until_stored(UNSURE, "Hello.")


async def test_the_panel_shows_raw_frames_but_not_the_password(chat, claude_server, model):
    answer_with(model, "<b>Hello</b>")
    await chat.open(claude_server)
    await chat.button("Raw frames").click()
    panel = chat.page.get_by_role("region", name="Raw frames")
    await chat.say(UNSURE)
    await chat.until_stored(UNSURE, "<b>Hello</b>")

    shown = [json.loads(text) for text in await panel.locator(".sent pre").all_text_contents()]
    assert shown[1:] == chat.sent[1 : len(shown)]
    assert "MS" in [frame["subSignal"] for frame in shown]
    await expect(panel).not_to_contain_text(chat.sent[0]["content"]["password"])

    await panel.get_by_label("Filter frames").fill("publish sai")
    frames = [json.loads(text) for text in await panel.locator("pre").all_text_contents()]
    assert "".join(json.loads(frame["content"])["d"] for frame in frames) == "<b>Hello</b>"
    await chat.button("Clear").click()
    await expect(panel).to_contain_text("No frames to show")
    await chat.page.keyboard.press("Escape")
    await expect(panel).to_be_hidden()
    await expect(chat.button("Raw frames")).to_be_focused()


async def test_today_becomes_yesterday_on_a_page_that_stays_open(chat, claude_server, friend):
    me = claude_server.login()
    await friend.send(me.user_id, "Good night")
    await chat.page.clock.install()
    await chat.open_as(me, claude_server)
    await chat.row("Bob").click()
    await expect(chat.log.locator(".day")).to_have_text("Today")

    await chat.page.clock.fast_forward("24:00:00")

    await expect(chat.log.locator(".day")).to_have_text("Yesterday")
    await expect(chat.row("Bob")).to_contain_text("Yesterday")
    sent = datetime.fromisoformat(await chat.log.locator("time").get_attribute("datetime"))
    await chat.page.clock.set_system_time(sent + timedelta(days=800))
    await chat.page.clock.fast_forward("01:00")
    await expect(chat.row("Bob").locator(".time")).to_have_text(re.compile(r", 20\d\d$"))


async def test_scripts_travel_compressed(chat, fresh_server):
    async with chat.page.expect_response("**/assets/index-*.js") as script:
        await chat.open(fresh_server)
    assert (await script.value).headers["content-encoding"] == "gzip"
