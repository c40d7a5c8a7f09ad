"""Rating a bot's answers."""

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import make_group
from tests.client_web.relay import PREFIX
from tests.support.turns import lessons

pytestmark = pytest.mark.asyncio(loop_scope="session")

INVOICE = "怎么开发票？"


def pressed(chat):
    return chat.log.get_by_role("button", pressed=True)


async def test_a_thumb_follows_the_user_and_says_when_it_was_not_saved(
    new_page, claude_server, relay
):
    login = claude_server.login()
    chat = await (await new_page()).open_as(login, relay, PREFIX)
    other = await new_page(locale="zh-CN")
    await other.open_as(claude_server.login(login.user_id), claude_server)
    await chat.say(INVOICE)
    await chat.button("Helpful").focus()
    await chat.page.keyboard.press("Enter")
    await expect(chat.log).to_contain_text("Thanks for your feedback")
    await expect(pressed(other)).to_have_accessible_name("有帮助")
    await chat.page.keyboard.press("Tab")
    await chat.page.keyboard.press("Space")
    await expect(pressed(other)).to_have_accessible_name("没帮助")
    assert await lessons(claude_server, login.user_id) == [("down", [INVOICE], ["invoice"])]
    await chat.page.reload()
    await expect(pressed(chat)).to_have_accessible_name("Not helpful")

    relay.cut()
    await chat.button("Helpful").click()
    await expect(chat.log.get_by_role("alert")).to_have_text("Not saved. Try again.")
    await expect(pressed(chat)).to_have_accessible_name("Not helpful")
    await other.button("没帮助").click()
    await expect(pressed(other)).to_have_count(0)
    relay.mend()
    await expect(pressed(chat)).to_have_count(0)


async def test_in_a_group_only_the_asker_has_thumbs(chat, claude_server, friend):
    login = claude_server.login()
    await chat.open_as(login, claude_server)
    group = await make_group(friend, "Tea", login)
    await friend.call("GAM", group, "assistant")
    content = {"type": 1, "searchableContent": INVOICE, "mentionedType": 1}
    await friend.send(group, "", content=content | {"mentionedTargets": ["assistant"]})
    await chat.row("Tea").click()
    await expect(chat.in_state("stored")).to_have_count(2)
    await chat.box.fill("@Assi")
    await chat.box.press("Enter")
    await chat.box.press_sequentially(INVOICE)
    await chat.box.press("Enter")
    await expect(chat.in_state("stored")).to_have_count(4)
    await expect(chat.button("Helpful")).to_have_count(1)
    await chat.page.locator("article").last.get_by_title("Helpful", exact=True).click()
    await expect(chat.log).to_contain_text("Thanks for your feedback")
