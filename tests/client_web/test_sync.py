"""Staying in step with the server: lists, history, reloads and broken connections."""

import asyncio
from datetime import datetime

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import PHONE, answer_with, bot_command, make_group
from tests.client_web.relay import PREFIX
from tests.support.clients import WsClient, eventually
from tests.support.model_server import Pause

pytestmark = pytest.mark.asyncio(loop_scope="session")

MENTION_OF_ALL = {"type": 1, "searchableContent": "@all", "mentionedType": 2}
SCROLL_TO_TOP = """log => {
    log.scrollTop = 0;
    const bubble = log.querySelector(".bubble");
    return [bubble.textContent, bubble.getBoundingClientRect().top];
}"""


class DeafToNews:
    """Keeps MN from the page, so that it acts on what it knew a moment ago."""

    is_on = False

    def __call__(self, page_side):
        server_side = page_side.connect_to_server()
        server_side.on_message(lambda text: self._is_held(text) or page_side.send(text))

    def _is_held(self, text):
        return self.is_on and '"subSignal":"MN"' in text


async def send_numbered(sender, target, count):
    texts = [f"note {number}" for number in range(count)]
    await asyncio.gather(*[sender.start_send(target, text) for text in texts])
    return texts


async def test_people_chat_and_the_list_counts_unread(chat, new_page, claude_server, friend):
    me = claude_server.login()
    await chat.open_as(me, claude_server)
    other_tab = await (await new_page(beside=chat)).open(claude_server)

    await friend.send(me.user_id, "**hi** <i>there</i>")
    await friend.send(me.user_id, "", content_type=91)
    await friend.send(me.user_id, "", content_type=7)
    for tab in (chat, other_tab):
        await expect(tab.row("Bob").get_by_label("2 unread")).to_be_visible()
    await expect(chat.page.locator("nav button").first).to_contain_text("[Sticker]")
    await expect(chat.page).to_have_title("(2) Feida")

    await chat.box.fill("a draft")
    await chat.row("Bob").click()
    await chat.say("hello")
    await chat.until_stored("**hi** <i>there</i>", "Sticker", "hello")
    await eventually(lambda: "hello" in friend.texts)
    for tab in (chat, other_tab):
        await expect(tab.row("Bob")).to_contain_text("You: hello")
        await expect(tab.page).to_have_title("Feida")
    await chat.row("Assistant").click()
    await expect(chat.box).to_have_value("a draft")


async def test_history_loads_on_scroll_and_keeps_the_place(chat, claude_server, friend):
    me = claude_server.login()
    texts = await send_numbered(friend, me.user_id, 80)
    await chat.open_as(me, claude_server)
    await chat.row("Bob").click()
    await chat.until_stored(*texts[-30:])
    await expect(chat.bubbles.last).to_be_in_viewport()

    for shown in (60, 80):
        text, top = await chat.log.evaluate(SCROLL_TO_TOP)
        await chat.until_stored(*texts[-shown:])
        box = await chat.bubbles.get_by_text(text, exact=True).locator("..").bounding_box()
        assert box["y"] == pytest.approx(top, abs=1)

    await friend.send(me.user_id, "news")
    await chat.until_stored(*texts, "news")
    await expect(chat.bubbles.last).not_to_be_in_viewport()
    await chat.button("Jump to latest").click()
    await expect(chat.bubbles.last).to_be_in_viewport()


async def test_a_reload_pulls_only_what_is_new_however_long(chat, claude_server, friend):
    me = claude_server.login()
    await chat.open_as(me, claude_server)
    await friend.send(me.user_id, "before")
    await expect(chat.row("Bob").get_by_label("1 unread")).to_be_visible()
    await chat.page.goto("about:blank")
    await send_numbered(friend, me.user_id, 1020)
    chat.sent.clear()

    await chat.open(claude_server)

    await expect(chat.row("Bob").get_by_label("99+ unread")).to_be_visible()
    await expect(chat.row("Bob")).to_contain_text("note 1019")
    first_pull, *later_pages = chat.requests("MP")
    assert first_pull["messageId"] != "0"
    assert later_pages


async def test_a_new_device_counts_and_reads_through_a_gap(new_page, claude_server, friend):
    """Eleven chats share the first pull, which leaves each fewer messages than are unread."""
    me = claude_server.login()
    for number in range(10):
        group = await make_group(friend, f"Room {number}", me)
    await friend.send(group, "", conversationType=1, content=MENTION_OF_ALL)
    for _ in range(95):
        await friend.send(group, "chatter", conversationType=1)
    texts = await send_numbered(friend, me.user_id, 1000)

    chat = await (await new_page()).open_as(me, claude_server)

    await expect(chat.row("Room 9").get_by_label("96 unread")).to_be_visible()
    await expect(chat.row("Room 9").get_by_label("You were mentioned")).to_be_visible()
    await expect(chat.page).to_have_title("(99+) Feida")
    assert chat.requests("LRM")[-1]["beforeUid"] != "0"
    await chat.row("Bob").click()
    await chat.until_stored(*texts[-30:])
    await expect(chat.page).to_have_title("(96) Feida")


async def test_many_chats_are_listed_as_needed_and_leave_reads_for_the_user(
    new_page, claude_server, friend
):
    me = claude_server.login()
    for _ in range(4):  # Nobody may make 60 groups at once.
        owner = await WsClient(claude_server, claude_server.login()).connect()
        await asyncio.gather(*[make_group(owner, "Room", me) for _ in range(45)])
        await owner.close()
    await send_numbered(friend, me.user_id, 821)
    chat = await new_page(**PHONE)
    await chat.page.clock.pause_at(datetime.now())

    def chats_read():
        return len({each["conversation"]["target"] for each in chat.requests("LRM")})

    await chat.open_as(me, claude_server)

    back = chat.button("Back to conversations")
    arrow, badge = [
        await part.bounding_box() for part in (back.locator("svg"), back.get_by_text("99+"))
    ]
    assert badge["x"] > arrow["x"] + arrow["width"] * 0.8
    await back.tap()
    rows = chat.page.locator("nav button")
    await expect(rows).to_have_count(40)
    await eventually(lambda: chats_read() > 100)
    for count in (80, 120, 160, 183):
        await rows.last.scroll_into_view_if_needed()
        await expect(rows).to_have_count(count)
    assert chats_read() < 110
    await chat.page.reload()
    await eventually(lambda: chats_read() > 125)


async def test_a_refused_message_is_marked_and_can_be_retried(chat, claude_server, friend):
    me = claude_server.login()
    group = await make_group(friend, "Team", me)
    await chat.page.route_web_socket("**/ws", deaf_to_news := DeafToNews())
    await chat.open_as(me, claude_server)
    await chat.row("Team").click()
    await expect(chat.page.get_by_text("2 members")).to_be_visible()
    deaf_to_news.is_on = True
    await friend.request("GKM", {"groupId": group, "memberIds": [me.user_id]})
    await chat.say("keep")
    await chat.say("drop")
    await expect(chat.in_state("failed")).to_have_text(["keep", "drop"])
    await expect(chat.button("Retry")).to_have_count(2)

    await friend.request("GAM", {"groupId": group, "groupMembers": [{"memberId": me.user_id}]})
    await chat.button("Delete").last.click()
    await chat.button("Retry").click()

    await chat.until_stored("keep")
    tries = [sent for sent in chat.requests("MS") if sent["content"]["searchableContent"] == "keep"]
    assert [sent["localMessageId"] for sent in tries] == [tries[0]["localMessageId"]] * 2


async def test_unacknowledged_messages_go_again_once_and_in_order(
    chat, claude_server, relay, friend
):
    await chat.open_as(claude_server.login(), relay, PREFIX)
    await chat.start_chat(friend.user_id)
    await chat.until_loaded()
    relay.loses_replies = True
    await chat.say("stored, but its acknowledgement is lost")
    await eventually(lambda: any(friend.texts))
    relay.cut()
    await expect(chat.page.get_by_role("alert")).to_contain_text("Connection lost")
    await chat.say("written offline")
    await friend.send(chat.user_ids()[-1], "missed")
    await expect(chat.in_state("sending")).to_have_count(2)

    relay.mend()

    transcript = ["stored, but its acknowledgement is lost", "missed", "written offline"]
    await chat.until_stored(*transcript)
    await expect(chat.page.get_by_role("alert")).to_have_count(0)
    assert [said.text for said in await friend.history(chat.user_ids()[-1])] == transcript[::-1]

    relay.cut()
    await chat.say("written before a reload")
    await chat.page.goto("about:blank")
    relay.mend()
    await chat.open(relay, PREFIX)
    await chat.until_stored(*transcript, "written before a reload")


async def test_a_drop_mid_answer_ends_in_the_same_bubble(chat, relay, model):
    midway = Pause()
    answer_with(model, "Half ", midway, "done.")
    await chat.open(relay, PREFIX)
    await chat.say("One")
    await expect(chat.bubbles).to_have_text(["One", "Half"])
    await chat.watch_bubbles()

    relay.cut()
    await expect(chat.status).to_have_text("Reconnecting…")
    relay.mend()
    await expect(chat.status).to_have_text("Online")
    midway.set()

    await chat.until_stored("One", "Half done.")
    assert {tuple(b["node"] for b in state) for state in await chat.bubble_states()} == {(0, 1)}


async def test_a_silent_line_is_dropped_and_coming_online_skips_the_wait(chat, relay):
    await chat.page.clock.install()
    await chat.open(relay, PREFIX)
    await chat.page.clock.pause_at(await chat.page.evaluate("Date.now() / 1000 + 1"))

    relay.loses_replies = True
    await chat.page.clock.run_for(36_000)
    await expect(chat.status).to_have_text("Reconnecting…")

    relay.mend()
    await chat.page.evaluate("dispatchEvent(new Event('online'))")
    await expect(chat.status).to_have_text("Online")


async def test_an_answer_cut_by_a_server_crash_ends_in_the_same_bubble(chat, new_server, model):
    answer_with(model, "First try ", Pause())
    server = new_server(model.settings)
    bot_command(server, "set", "guide", "--guest-off-topic", "answer")
    await chat.open(server.start())
    await chat.say("One")
    await expect(chat.bubbles).to_have_text(["One", "First try"])
    await chat.watch_bubbles()

    server.kill()
    await expect(chat.status).to_have_text("Reconnecting…")
    answer_with(model, "Second try.")
    await asyncio.to_thread(server.start)
    await chat.page.evaluate("dispatchEvent(new Event('online'))")

    await chat.until_stored("One", "Second try.")
    assert {tuple(b["node"] for b in state) for state in await chat.bubble_states()} == {(0, 1)}
    assert len(chat.guest_requests) == 1
