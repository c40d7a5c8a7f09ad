"""A group's life from creation to its end, and mentions."""

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import latest_content, make_group

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def choose(chat, *logins):
    for login in logins:
        await chat.search(login.user_id)
        await chat.dialog.get_by_label(login.user_id).check()


async def test_a_group_from_creation_to_its_end(new_page, claude_server, friend):
    ann_login, mei_login = (claude_server.login(displayName=name) for name in ("Ann", "Mei"))
    ann = await (await new_page()).open_as(ann_login, claude_server)
    mei = await (await new_page(locale="zh-CN")).open_as(mei_login, claude_server)

    await ann.button("New group").click()
    await ann.dialog.get_by_label("Group name").fill("Launch")
    await choose(ann, mei_login, friend)
    await ann.button("Create").click()
    await expect(ann.notices).to_have_text(["You created the group “Launch”"])
    await expect(ann.page.get_by_text("3 members")).to_be_visible()
    await ann.say("Welcome")
    await expect(mei.row("Launch")).to_contain_text("Ann：Welcome")
    await mei.row("Launch").click()
    await expect(mei.page.locator(".sender")).to_have_text(["Ann"])
    await ann.button("Read by 1").click()
    await expect(ann.dialog.locator(".name")).to_have_text(["Mei"])
    await ann.page.keyboard.press("Escape")

    await mei.box.fill("Off topic")
    await expect(ann.page.get_by_text("Mei is typing…")).to_be_visible()
    await mei.box.press("Enter")
    await ann.recall("Off topic")
    await ann.button("Group info").click()
    await ann.submit({"Group name": "Launch 2"})
    await expect(mei.title).to_have_text("Launch 2")
    await ann.button("Remove Mei").click()
    await ann.confirm("Remove")
    await expect(ann.dialog.locator(".name")).to_have_text(["Ann", "Bob"])
    await expect(mei.notices).to_have_text(
        [
            "Ann创建了群聊“Launch”",
            "Ann撤回了一条成员消息",
            "Ann将群名改为“Launch 2”",
            "Ann将你移出了群聊",
        ]
    )
    for _ in range(2):
        await expect(mei.page.get_by_text("你已被移出群聊，无法发送消息。")).to_be_visible()
        await expect(mei.box).to_have_count(0)
        await mei.page.reload()
    await mei.button("从列表移除").click()
    await expect(mei.row("Launch 2")).to_have_count(0)

    await ann.button("Add members").click()
    await choose(ann, mei_login)
    await ann.button("Add").click()
    await mei.button("EN: switch to English").click()
    await mei.row("Launch 2").click()
    await expect(mei.notices.last).to_have_text("Ann added you")
    await mei.button("Group info").click()
    await expect(mei.dialog.locator(".name")).to_have_text(["Ann", "Bob", "Mei"])
    await expect(mei.button("Remove Bob")).to_have_count(0)
    await mei.button("Leave group").click()
    await mei.confirm("Leave group")
    await expect(mei.page.get_by_text("You left this group")).to_be_visible()
    await expect(ann.notices.last).to_have_text("Mei left the group")

    await ann.button("Dissolve group").click()
    await ann.confirm("Dissolve group")
    await expect(ann.page.get_by_text("This group has been dissolved.")).to_be_visible()
    await expect(ann.box).to_have_count(0)


async def test_mentions_by_keyboard_mouse_and_input_method(new_page, claude_server, friend):
    names = ("Ann", "李雷", "Bob Lee")
    ann_login, lei_login, lee = (claude_server.login(displayName=name) for name in names)
    group = await make_group(friend, "Team", ann_login, lei_login, lee)
    ann = await (await new_page()).open_as(ann_login, claude_server)
    lei = await (await new_page()).open_as(lei_login, claude_server)
    mark = lei.row("Team").get_by_label("You were mentioned")
    options = ann.page.get_by_role("option").locator(".name")
    await ann.row("Team").click()

    async def send():
        count = await ann.in_state("stored").count()
        await ann.box.press("Enter")
        await expect(ann.in_state("stored")).to_have_count(count + 1)
        sent = await latest_content(friend, group, 1)
        return sent["searchableContent"], sent["mentionedType"], sent["mentionedTargets"]

    await ann.box.press_sequentially("ann@bob")
    await expect(options).to_have_count(0)
    await ann.box.press_sequentially(" @bo")
    await expect(options).to_have_text(["Bob", "Bob Lee"])
    await ann.box.press("ArrowDown")
    await ann.box.press("Enter")
    assert await send() == ("ann@bob @Bob Lee", 1, [lee.user_id])
    await expect(lei.row("Team").get_by_label("1 unread")).to_be_visible()
    await expect(mark).to_have_count(0)

    await ann.box.press_sequentially("请@")
    devtools = await ann.page.context.new_cdp_session(ann.page)
    composing = {"text": "li", "selectionStart": 2, "selectionEnd": 2}
    await devtools.send("Input.imeSetComposition", composing)
    enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    await devtools.send("Input.dispatchKeyEvent", enter)
    await devtools.send("Input.insertText", {"text": "李"})
    await expect(ann.box).to_have_value("请@李")
    await expect(options).to_have_text(["李雷"])
    await options.click()
    await ann.page.keyboard.type("看看")
    assert await send() == ("请@李雷 看看", 1, [lei_login.user_id])
    await expect(mark).to_be_visible()
    await lei.row("Team").click()
    await expect(lei.page.locator("mark.me")).to_have_text(["@李雷"])
    await expect(mark).to_have_count(0)
    await lei.row("Assistant").click()

    await ann.box.press_sequentially("@B")
    await ann.box.press("Escape")
    assert await send() == ("@B", 0, [])
    await ann.box.press_sequentially("@all")
    await ann.box.press("Tab")
    assert await send() == ("@all", 2, [])
    await expect(mark).to_be_visible()
