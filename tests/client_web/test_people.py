"""Two people: becoming friends, profiles, receipts, typing, recall and unread counts."""

import pytest
from playwright.async_api import expect

from tests.client_web.pictures import chosen, png

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_strangers_become_friends_and_name_each_other(new_page, claude_server, friend):
    ann_login, mei_login = (claude_server.login(displayName=name) for name in ("Ann", "Mei"))
    ann = await (await new_page()).open_as(ann_login, claude_server)
    mei = await (await new_page()).open_as(mei_login, claude_server)

    await ann.show_contacts()
    await ann.search("nobody at all")
    await expect(ann.page.get_by_text("Nobody found")).to_be_visible()
    for _ in range(2):  # A reload forgets that the request was sent; asking again is no fault.
        await ann.page.reload()
        await ann.until_loaded()
        await ann.open_profile(mei_login.user_id)
        await ann.submit({"Greeting": "Ann from sales"})
        await expect(ann.dialog).to_contain_text("Friend request sent")
    await friend.request("FAR", {"targetUserId": mei_login.user_id, "reason": "Buy my tea"})

    await expect(mei.page.get_by_label("2 waiting")).to_be_visible()
    await mei.show_contacts()
    requests = mei.region("Friend requests").get_by_role("listitem")
    await requests.filter(has_text="Buy my tea").get_by_role("button", name="Reject").click()
    await expect(mei.page.get_by_label("1 waiting")).to_be_visible()
    await mei.button("Accept").click()
    await expect(requests).to_have_count(0)
    await expect(mei.region("Friends").locator(".name")).to_have_text(["Ann"])

    await ann.submit({"Alias (only you see it)": "Mei (design)"})
    await expect(ann.button("Saved")).to_be_visible()
    await ann.button("Send a message").click()
    await expect(ann.title).to_have_text("Mei (design)")
    await expect(ann.box).to_be_focused()
    await ann.until_stored("Ann from sales")
    await expect(ann.notices).to_have_text(["You are now friends"])

    await mei.button("Your profile").click()
    await mei.submit({"Name": "Mei Lin"})
    portrait = mei.dialog.locator("input[type=file]")
    await portrait.set_input_files(chosen("notes.png", b"not a picture"))
    await expect(mei.alert).to_contain_text("notes.png is not a JPEG")
    await portrait.set_input_files(chosen("me.png", png(900, 600)))
    await expect(mei.page.locator("footer img")).to_have_js_property("naturalWidth", 256)
    await mei.page.keyboard.press("Escape")
    await expect(mei.button("Your profile")).to_be_focused()

    await ann.button("Profile of Mei (design)").click()
    await expect(ann.dialog).to_contain_text("Mei Lin")
    await expect(ann.dialog.locator("img")).to_have_js_property("naturalHeight", 256)


async def test_typing_receipts_and_recall(new_page, claude_server):
    ann_login, mei_login = (claude_server.login(displayName=name) for name in ("Ann", "Mei"))
    ann = await (await new_page()).open_as(ann_login, claude_server)
    receipts = ann.page.locator(".receipt")
    await ann.start_chat(mei_login.user_id)
    await ann.say("Lunch?")
    await expect(receipts).to_have_text(["Sent"])
    mei = await new_page()
    await mei.page.clock.install()
    await mei.open_as(mei_login, claude_server)
    await expect(receipts).to_have_text(["Delivered"])
    await mei.row("Ann").click()
    await expect(receipts).to_have_text(["Read"])

    await mei.page.clock.pause_at(await mei.page.evaluate("Date.now() / 1000 + 1"))
    await mei.box.press_sequentially("At noon")
    typing = ann.page.get_by_text("Mei is typing…")
    await expect(typing).to_be_visible()
    await mei.box.press("Enter")
    await ann.until_stored("Lunch?", "At noon")
    await expect(typing).to_be_hidden(timeout=1000)
    assert [sent["content"]["type"] for sent in mei.requests("MS")] == [91, 1]

    await ann.say("Wrong chat")
    await mei.until_stored("Lunch?", "At noon", "Wrong chat")
    await expect(mei.button("Recall")).to_have_count(1)
    await ann.recall("Wrong chat")
    await expect(ann.notices).to_have_text(["You recalled a message"])
    await expect(mei.notices).to_have_text(["Ann recalled a message"])
    await expect(mei.row("Ann")).to_contain_text("Ann recalled a message")
    await mei.until_stored("Lunch?", "At noon")

    await ann.page.reload()
    await expect(ann.notices).to_have_text(["You recalled a message"])
    await expect(receipts).to_have_text(["Read"])


async def test_unread_counts_agree_between_devices(new_page, claude_server, friend):
    me = claude_server.login()
    laptop = await (await new_page()).open_as(me, claude_server)
    await friend.send(me.user_id, "one")
    await friend.send(me.user_id, "two")
    tablet = await (await new_page()).open_as(claude_server.login(me.user_id), claude_server)
    for device in (laptop, tablet):
        await expect(device.page).to_have_title("(2) Feida")

    await laptop.row("Bob").click()
    await expect(tablet.page).to_have_title("Feida")
    await laptop.row("Assistant").click()
    await friend.send(me.user_id, "three")
    secret = await friend.send(me.user_id, "a secret")
    await expect(tablet.page).to_have_title("(2) Feida")
    await tablet.page.goto("about:blank")
    await friend.request("MR", {"messageUid": str(secret)})

    await tablet.open(claude_server)
    phone = await (await new_page()).open_as(claude_server.login(me.user_id), claude_server)
    for device in (laptop, tablet, phone):
        await expect(device.row("Bob")).to_contain_text("Bob recalled a message")
        await expect(device.row("Bob").get_by_label("1 unread")).to_be_visible()
    assert "a secret" not in await tablet.page.evaluate("JSON.stringify(localStorage)")
