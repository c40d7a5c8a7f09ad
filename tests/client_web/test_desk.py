"""The desk in Chromium, with customers on wire clients."""

import asyncio

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.client_web.chat_page import PHONE
from tests.client_web.team_page import MARKUP, button, check_screen, open_team, serious_findings
from tests.support.client_base import eventually
from tests.support.clients import WsClient
from tests.support.desk import Staffer, told

pytestmark = pytest.mark.asyncio(loop_scope="session")

# Plain HTTP has no notifications, and a headless page always has the focus.
RECORD_ALERTS = """
    window.alerts = {tones: 0, titles: []};
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (at) { alerts.tones++; start.call(this, at); };
    Object.defineProperty(window, "isSecureContext", {value: true});
    document.hasFocus = () => false;
    window.Notification = class {
        static permission = "default";
        static requestPermission = async () => "granted";
        constructor(title) { alerts.titles.push(title); }
    };"""


@pytest_asyncio.fixture(loop_scope="session")
async def customer(office):
    client = await WsClient(office, office.login(displayName=f"Mei {MARKUP}")).connect()
    yield client
    await client.close()


async def sit_down(chat, server, screen="/desk", role="staff"):
    staff = Staffer(server, login := server.team_login(role, "Ann"))
    async with chat.page.expect_response("**/api/desk/stream"):
        page = await open_team(chat, server, login, screen)
    return page, staff


async def say(page, text):
    await page.locator("textarea").fill(text)
    await page.keyboard.press("Enter")


async def test_a_hand_off_from_the_queue_to_a_rating_and_an_faq(chat, office, customer):
    page, staff = await sit_down(chat, office)
    await staff.request("replies", {"shortcut": "mars", "text": "{me} here: 不发货到火星。"})
    await expect(page.get_by_text("Nobody is waiting")).to_be_visible()
    await customer.ask("What are your opening hours?")
    await customer.ask("你们发货到火星吗？")
    await customer.send("assistant", "转人工")
    await expect(page).to_have_title("(1) Desk · Feida")
    await page.get_by_role("link", name="你们发货到火星吗？ Waiting").click()
    await chat.log.get_by_role("button", name="source").click()
    await expect(chat.log.get_by_role("listitem").first).to_contain_text("opening hours")
    await button(page, "Claim").click()
    await expect(page.get_by_role("list", name="Mine")).to_contain_text(MARKUP)

    box = page.get_by_role("textbox", name="Reply")
    await box.fill("/nothing")
    await box.press("Enter")
    await box.fill("/ma")
    await expect(page.get_by_role("option")).to_have_count(1)
    assert await serious_findings(page) == []
    await box.press("Enter")
    await box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    await page.reload()
    await expect(box).to_have_value("Ann here: 不发货到火星。")
    await button(page, "Private note").click()
    await say(page, f"secret {MARKUP}")
    await expect(chat.log.locator("article.note")).to_contain_text(f"secret {MARKUP}")
    await button(page, "Reply").click()
    await box.press("Enter")
    await eventually(lambda: customer.texts[-1] == "Ann here: 不发货到火星。")
    file = {"name": "报价.txt", "mimeType": "text/plain", "buffer": b"59 euros"}
    await page.locator("input[type=file]").set_input_files(file)
    await expect(button(page, "Remove 报价.txt")).to_be_visible()
    await box.press("Enter")
    await eventually(lambda: customer.texts[-1] == "[文件] 报价.txt")
    assert not any("secret" in text or "/nothing" in text for text in customer.texts)

    await button(page, "Make this an FAQ entry").click()
    await expect(chat.dialog.get_by_label("Question", exact=True)).to_have_value(
        "你们发货到火星吗？"
    )
    await chat.dialog.get_by_label("Answer").fill("不发货到火星。")
    await button(chat.dialog, "Save").click()
    await expect(page.get_by_text("The FAQ entry is live")).to_be_visible()
    assert office.request("/ask", {"question": "发货到火星吗"})[1]["answer"].startswith(
        "不发货到火星。"
    )
    await button(page, "Suggest a reply").click()
    await expect(box).to_have_value("不发货到火星。")

    await button(page, "Close conversation").click()
    await button(chat.dialog, "Close conversation").click()
    await told(customer, "5")
    await customer.send("assistant", "4分 很快")
    await expect(chat.log.get_by_role("img", name="Rated 4 of 5")).to_be_visible()
    await expect(page.get_by_role("region", name="Customer details")).to_contain_text("很快")
    await expect(button(page, "Reopen")).to_be_visible()
    await check_screen(page)


async def test_a_lost_claim_is_explained_and_a_broken_send_arrives_once(chat, office, customer):
    page, ann = await sit_down(chat, office)
    bob = await Staffer(office, office.team_login(name="Bob")).sit_down()
    await customer.send("assistant", "talk to a human")
    await page.locator(f"a[href$={customer.login.user_id}]").click()

    async def bob_is_quicker(route):
        await bob.do("claim", customer.login)
        await route.continue_()

    await page.route("**/claim", bob_is_quicker, times=1)
    await button(page, "Claim").click()
    await expect(chat.alert).to_have_text("Bob claimed this conversation just before you.")
    await bob.do("transfer", customer.login, to=ann.id)
    await expect(chat.box).to_be_visible()
    await expect(chat.alert).to_have_count(0)

    async def lose_the_reply(route):
        await ann.do("reply", customer.login, **route.request.post_data_json)
        await page.context.set_offline(True)
        await route.abort()

    await page.route("**/messages?*", lambda route: route.abort())
    await page.route("**/reply", lose_the_reply, times=1)
    await say(page, "one")
    await expect(page.get_by_text("Connection lost. Reconnecting…")).to_be_visible()
    await say(page, "two")
    await expect(button(chat.log, "Retry")).to_have_count(2)
    await customer.send("assistant", "anyone?")
    await page.unroute("**/messages?*")
    await page.context.set_offline(False)
    await expect(chat.bubbles).to_have_text(["talk to a human", "one", "anyone?", "two"])
    await eventually(lambda: "two" in customer.texts)
    assert [said.text for said in customer.inbox if said.type == 1] == ["one", "two"]

    await button(page, "Transfer").click()
    await chat.dialog.get_by_label("Bob").check()
    await button(chat.dialog, "Transfer").click()
    await expect(page.get_by_text("Bob has this conversation.")).to_be_visible()
    await bob.do("close", customer.login)
    await bob.vanish()


async def test_alerts_reach_another_screen_where_replies_are_managed(chat, office, customer):
    await chat.page.add_init_script(RECORD_ALERTS)
    page, staff = await sit_down(chat, office)
    await button(page, "Sound and notifications").click()
    await button(page, "Turn on notifications").click()
    await expect(page.get_by_label("Notify me when")).to_be_checked()
    await page.keyboard.press("Escape")
    await page.get_by_role("link", name="Canned replies").click()
    await button(page, "Add a reply").click()
    await chat.submit({"Shortcut": "你好", "Text": MARKUP})
    await button(chat.dialog, "Save").click()
    await expect(page.get_by_role("row", name="/你好")).to_contain_text(MARKUP)
    await check_screen(page)
    await customer.send("assistant", "转人工")
    await expect(page).to_have_title("(1) Canned replies · Feida")
    await staff.do("claim", customer.login)
    await staff.do("read", customer.login)
    await expect(page).to_have_title("Canned replies · Feida")
    await customer.send("assistant", "在吗")
    await expect(page).to_have_title("(1) Canned replies · Feida")
    alerts = await page.evaluate("alerts")
    assert alerts["titles"][0].endswith(" is waiting")
    assert alerts["titles"][-1].startswith("New message from Mei")
    assert alerts["tones"] >= 3
    await staff.do("close", customer.login)


async def test_on_a_phone_a_search_jumps_to_a_message_which_is_then_taught(
    new_page, office, customer
):
    chat = await new_page(locale="zh-CN", **PHONE)
    page, staff = await sit_down(chat, office)
    await customer.ask("你好")
    await staff.do("take-over", customer.login)
    texts = [*["嗯"] * 30, "报销用的单据怎么弄", *["哦"] * 30]
    await asyncio.gather(*[customer.start_send("assistant", text) for text in texts])
    await page.get_by_role("searchbox").fill("单据")
    await expect(page.locator("mark")).to_have_text("单据")
    assert await serious_findings(page) == []
    await page.locator("mark").click()
    await expect(page.locator(".sought")).to_be_in_viewport()
    await expect(page.get_by_role("searchbox")).to_be_hidden()
    await button(page.locator(".sought"), "关联已有条目").click()
    await chat.dialog.get_by_role("searchbox").fill("发票")
    await chat.dialog.get_by_label("怎么开发票").check()
    await button(chat.dialog, "就是这一条").click()
    await expect(page.get_by_text("机器人已学会这个问法")).to_be_visible()
    assert office.request("/api/search", {"query": "报销单据"})[1]["results"][0]["id"] == "invoice"
    await button(page, "查看之后的消息").click()
    await button(page, "查看更早的消息").click()
    await expect(chat.bubbles).to_have_count(len(texts) + 2)
    await button(page, "客户资料").click()
    await expect(page.get_by_text("客服主动接管")).to_be_visible()
    await check_screen(page)
    await staff.do("close", customer.login)


async def test_an_admin_sets_opening_hours_and_goes_away(new_page, office):
    chat = await new_page(timezone_id="Asia/Shanghai")
    page, admin = await sit_down(chat, office, "/hours", "admin")
    await page.get_by_label("Only during these hours").check()
    monday = page.get_by_role("group", name="Monday")
    await monday.get_by_label("Closes").fill("12:00")
    await button(monday, "Add hours").click()
    await page.get_by_role("checkbox", name="Friday").uncheck()
    await button(monday, "Copy to every open day").click()
    await page.get_by_label("Unanswered questions in a row").fill("0")
    await button(page, "Save").click()
    await expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    await check_screen(page)
    rules = await admin.get("rules")
    await admin.request("rules", {}, "PUT")
    assert (rules["timeZone"], rules["afterMisses"]) == ("Asia/Shanghai", 0)
    spans = [("09:00", "12:00"), ("13:00", "16:00")]
    assert [tuple(s.values()) for s in rules["hours"]] == [(d, *s) for d in range(4) for s in spans]
    await page.get_by_role("link", name="Desk").click()
    await page.get_by_role("switch").click()
    await expect(page.get_by_role("switch")).to_have_text("Away")
    team = (await admin.get("team"))["staff"]
    assert [each["presence"] for each in team if each["id"] == admin.id] == ["away"]


async def test_a_hidden_tab_leaves_the_stream_to_a_later_one_until_that_closes(new_page, office):
    first = await new_page()
    page, _ = await sit_down(first, office, "/replies")
    await page.evaluate("Object.defineProperty(document, 'hidden', {value: true}) && 0")
    second = (await new_page(beside=first)).page
    async with page.expect_event("requestfailed", lambda request: request.url.endswith("/stream")):
        await second.goto(page.url)
    async with page.expect_response("**/api/desk/stream"):
        await second.close()
