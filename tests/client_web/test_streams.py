"""An answer under way: stopping it, losing the line, fragments, and groups."""

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import PHONE, answer_with, latest_content, make_group
from tests.client_web.relay import PREFIX
from tests.support.model_server import Pause

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_an_answer_survives_a_reload_and_a_break_and_stops_from_another_device(
    chat, new_page, claude_server, model, relay
):
    first, second = Pause(), Pause()
    answer_with(model, "One ", first, "**two ", second, "three**.")
    login = claude_server.login()
    await chat.open_as(login, relay, PREFIX)
    await chat.say("Count?")
    await expect(chat.bubbles).to_have_text(["Count?", "One"])
    await chat.page.reload()
    await expect(chat.bubbles).to_have_text(["Count?", "One"])

    await chat.watch_bubbles()
    relay.cut()
    await expect(chat.alert).to_contain_text("Connection lost")
    first.set()
    relay.mend()
    await expect(chat.bubbles).to_have_text(["Count?", "One two"])

    phone = await new_page(**PHONE, locale="zh-CN")
    await phone.open_as(claude_server.login(login.user_id), claude_server)
    await expect(phone.bubbles).to_have_text(["Count?", "One two"])
    await phone.button("停止回答").tap()

    for device, mark in ((chat, "Stopped"), (phone, "已停止")):
        await device.until_stored("Count?", "One two")
        await expect(device.log.get_by_text(mark)).to_be_visible()
    await expect(chat.button("Stop answering")).to_be_hidden()
    await chat.assert_bubbles_only_grew()
    assert len(model.calls_of("reject")) == 1


async def test_fragments_share_one_bubble_and_escape_stops_it(chat, claude_server, model):
    answer_with(model, Pause())
    await chat.open(claude_server)
    await chat.say("About the weather,")
    await expect(chat.in_state("streaming")).to_have_count(1)
    await chat.say("tomorrow,")
    await chat.say("will it rain?")
    asked = ["About the weather,", "tomorrow,", "will it rain?"]
    await expect(chat.in_state("stored")).to_have_text(asked)
    await expect(chat.bubbles).to_have_text([*asked, ""])

    await chat.page.keyboard.press("Escape")

    await chat.until_stored(*asked, "Stopped.")
    await expect(chat.log.get_by_text("Stopped")).to_have_count(1)


async def test_a_bot_answers_in_the_group_that_mentions_it(new_page, claude_server, model, friend):
    midway = Pause()
    answer_with(model, "It **will** ", midway, "rain.")
    ann_login, mei_login = (claude_server.login(displayName=name) for name in ("Ann", "Mei"))
    ann = await (await new_page()).open_as(ann_login, claude_server)
    mei = await (await new_page(locale="zh-CN")).open_as(mei_login, claude_server)
    group = await make_group(friend, "Picnic", ann_login, mei_login)
    for page in (ann, mei):
        await page.row("Picnic").click()
    await ann.button("Group info").click()
    await ann.button("Add members").click()
    await ann.dialog.get_by_label("Assistant").check()
    await ann.button("Add").click()
    await expect(ann.dialog.locator(".name")).to_have_text(["Bob", "Ann", "Assistant", "Mei"])
    await ann.page.keyboard.press("Escape")

    await ann.box.press_sequentially("@as\nWill it rain?\n")
    question = "@Assistant Will it rain?"
    for page in (ann, mei):
        await expect(page.bubbles).to_have_text([question, "It will"])
    await expect(mei.bubbles.locator("mark")).to_have_text("@Assistant")
    await expect(ann.button("Stop answering")).to_be_visible()
    await expect(mei.button("停止回答")).to_be_hidden()
    await mei.row("智能助手").click()
    await expect(mei.page.locator(".welcome.alone")).to_be_visible()
    await mei.row("Picnic").click()

    answer_with(model, Pause())
    await mei.say("@智能助手 明天呢？")
    await mei.button("停止回答").click()
    await ann.button("Stop answering").focus()
    await expect(ann.in_state("stored")).to_have_count(2)
    midway.set()
    await ann.until_stored(question, "It will rain.", "@智能助手 明天呢？", "已停止。")
    await expect(ann.box).to_be_focused()
    assert (await latest_content(friend, group, 1))["searchableContent"] == "已停止。"
