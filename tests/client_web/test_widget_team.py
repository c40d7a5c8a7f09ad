"""The widget where there is a team: setting it up, and the customer's side of hand-off."""

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import HOST, PHONE
from tests.client_web.conftest import BUILT_PAGE
from tests.client_web.team_page import check_screen, open_team, serious_findings
from tests.client_web.widget_page import open_widget, widget_login
from tests.support.clients import eventually
from tests.support.desk import Staffer
from tests.support.questions import CONFIDENT
from tests.support.server import Login

pytestmark = pytest.mark.asyncio(loop_scope="session")

READ_QR = """async address => {
    const image = Object.assign(new Image(), {src: address});
    await image.decode();
    const pen = new OffscreenCanvas(300, 300).getContext("2d");
    pen.drawImage(image, 0, 0, 300, 300);
    return jsQR(pen.getImageData(0, 0, 300, 300).data, 300, 300).data;
}"""


async def test_a_customer_queues_talks_to_a_person_rates_and_leaves_a_message(
    chat, new_page, office, shop
):
    ahead = await chat.open(office)
    await ahead.say(CONFIDENT)
    await expect(ahead.in_state("stored")).to_have_count(2)
    await expect(ahead.button("Talk to a person")).to_have_count(0)
    staff = office.team_login(name="Mei *")
    mei = await Staffer(office, staff).sit_down()
    try:
        await ahead.page.reload()
        await ahead.button("Talk to a person").click()
        await expect(ahead.region("Help from a person")).to_contain_text("You are next in line")
        await expect(ahead.box).to_be_focused()

        token = widget_login(office, "li", fields={"Order": "<i>A-1"})["token"]
        widget = await open_widget(await new_page(**PHONE), office, shop, user_id="li", token=token)
        customer, bar = Login("li", "", token), widget.region("Help from a person")
        await widget.button("Talk to a person").tap()
        await expect(bar).to_contain_text("You are number 2 in line")
        await widget.check()
        await ahead.button("Cancel").click()
        await expect(bar).to_contain_text("You are next in line")
        await widget.button("Leave a message").tap()
        await widget.root.get_by_label("Your message").fill("My kettle")

        await mei.do("claim", customer)
        await expect(widget.title).to_have_text("Mei *")
        await expect(widget.box).to_have_value("My kettle")
        await widget.watch_bubbles()
        await widget.button("Send").tap()
        await widget.until_stored("My kettle")
        await mei.do("typing", customer)
        await expect(bar).to_contain_text("Mei * is typing")
        await mei.do("reply", customer, text="**Sorry** <b>to hear</b>")
        await widget.until_stored("My kettle", "Sorry <b>to hear</b>")
        await expect(widget.root.locator(".sender")).to_have_text("Mei *")
        await expect(widget.button("Helpful")).to_have_count(0)
        seen = {bubble["state"] for state in await widget.bubble_states() for bubble in state}
        assert "streaming" not in seen

        await mei.do("close", customer)
        await widget.root.get_by_role("radio", name="4 of 5").check()
        await widget.check()
        await widget.submit({"Anything to add? (optional)": "Kind"})
        await expect(widget.title).to_have_text("Assistant")
        await expect(widget.button("Send rating")).to_have_count(0)

        await mei.set_away()
        await widget.button("Talk to a person").tap()
        await widget.check()
        await widget.submit({"Your message": "Call me", "How can we reach you?": "13800138000"})
        await expect(bar).to_contain_text("Message left")
        await expect(widget.in_state("stored").last).to_have_text("Call me")
        detail = await mei.get(f"chats/assistant/{customer.user_id}")
        told = {(each["rating"], each["comment"], each["contact"]) for each in detail["handOffs"]}
        assert told == {(4, "Kind", ""), (None, "", "13800138000")}

        await widget.button("Close the chat").tap()
        await widget.page.reload()
        await mei.do("claim", customer)
        await mei.do("reply", customer, text="Calling now")
        await expect(widget.launcher).to_have_accessible_name("Chat, 1 unread")

        desk = await new_page(viewport={"width": 1500, "height": 800})
        await open_team(desk, office, staff, "/desk/assistant/li")
        for mark, fact in (("Verified", "<i>A-1"), ("Not verified", "Tea shop")):
            await expect(desk.page.get_by_role("group", name=mark, exact=True)).to_contain_text(
                fact
            )
    finally:
        await mei.vanish()


async def test_an_admin_sets_it_up_and_the_qr_code_leads_to_the_chat(chat, office, shop):
    shop.allow(office, origins=[])
    admin = office.team_login("admin")
    page = await open_team(chat, office, admin, "/widget")
    await expect(page.get_by_text("No site is allowed yet")).to_be_visible()
    await page.get_by_label("Allowed sites").fill("shop.example，my_site")
    await chat.button("Save sites").click()
    await expect(chat.alert).to_contain_text("“my_site” is not")
    await page.get_by_label("Allowed sites").fill("Shop.Example/cart，localhost:3000/")
    await chat.button("Save sites").click()
    sites = "https://shop.example\nhttp://localhost:3000"
    await expect(page.get_by_label("Allowed sites")).to_have_value(sites)

    preview = page.locator("iframe").content_frame
    await page.get_by_label("Language", exact=True).select_option("zh")
    await expect(preview.get_by_role("heading")).to_have_text("智能助手")
    for typed, shown in (("fff", "255, 255, 255"), ("#767677", "118, 118, 119")):
        await page.get_by_label("Colour", exact=True).fill(typed)
        await expect(preview.locator("header")).to_have_css("background-color", f"rgb({shown})")
        assert await serious_findings(page.frames[1]) == []
    await chat.button("Save appearance").click()
    await check_screen(page)
    await eventually(lambda: office.request("/api/public/widgets/assistant")[1]["language"] == "zh")

    await page.evaluate(
        (BUILT_PAGE.parents[1] / "node_modules/jsqr/dist/jsQR.js").read_text() + ";0"
    )
    links = page.get_by_role("link", name="Download")
    codes = [
        await page.evaluate(READ_QR, await each.get_attribute("href")) for each in await links.all()
    ]
    assert codes == [f"http://{HOST}:{office.port}/chat?bot=assistant"] * 2
    async with page.expect_download() as download:
        await links.first.click()
    assert (await download.value).suggested_filename == "assistant-qr.png"

    # As in an old WebView.
    await page.add_init_script("delete Array.prototype.at; delete AbortSignal.timeout")
    await page.goto(codes[0])
    await chat.say(CONFIDENT)
    await expect(chat.in_state("stored")).to_have_count(2)
    await page.reload()
    await expect(chat.in_state("stored")).to_have_count(2)
    await expect(page).to_have_title("智能助手")
    assert admin.user_id not in chat.user_ids()
