"""Asking a bot: the streamed bubble, Markdown and the text box."""

import json

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import answer_with
from tests.support.model_server import Pause
from tests.support.questions import UNSURE

pytestmark = pytest.mark.asyncio(loop_scope="session")

HOSTILE = """<script>window.hacked = 1</script>
<img src=x onerror="window.hacked = 1"> <svg onload="window.hacked = 1"></svg>

[script](javascript:window.hacked=1) [entity](&#106;avascript:window.hacked=1)
[data](data:text/html,x) [relative](/health) [schemeless](//outside.test/x) <vbscript:x>
[quote](https://outside.test/"onclick="window.hacked=1) [mail](mailto:help@outside.test)
![pixel](https://outside.test/p.png) [![in](https://outside.test/i.png)](https://outside.test/o)

```x" onclick="window.hacked=1
</code></pre><iframe src="/"></iframe>
```
The end."""

WATCH_MARKUP = """log => {
    window.markup = new Set();
    new MutationObserver(() => {
        for (const node of log.querySelectorAll("article .markdown *")) {
            window.markup.add(`<${node.localName}>`);
            for (const name of node.getAttributeNames()) window.markup.add(name);
            if (node.href) window.markup.add(node.protocol + node.host);
        }
    }).observe(log, {subtree: true, childList: true});
}"""


async def test_a_placeholder_fills_and_becomes_the_stored_answer(chat, claude_server, model):
    thinking, midway = Pause(), Pause()
    answer_with(model, thinking, "Tea ships ", midway, "in three ", "days.")
    await chat.open(claude_server)
    await expect(chat.page.get_by_text("Answers written by an AI model")).to_be_visible()
    await expect(chat.title).to_have_text("Assistant")
    await chat.watch_bubbles()

    await chat.say(UNSURE)
    await expect(chat.page.get_by_role("img", name="Writing an answer…")).to_be_visible()
    thinking.set()
    await expect(chat.in_state("streaming")).to_have_text(["Tea ships"])
    midway.set()

    await chat.until_stored(UNSURE, "Tea ships in three days.")
    await chat.assert_bubbles_only_grew()
    await expect(chat.row("Assistant")).to_contain_text("Tea ships in three days.")


async def test_text_stays_selected_while_the_answer_goes_on(chat, claude_server, model):
    midway = Pause()
    answer_with(model, "Code A17.\n\n- One", midway, "\n- Two\n\nThe end.")
    await chat.open(claude_server)
    await chat.say(UNSURE)
    await chat.bubbles.get_by_text("Code A17.").select_text()

    midway.set()

    await chat.until_stored(UNSURE, "Code A17. One Two The end.")
    assert await chat.page.evaluate("String(getSelection())") == "Code A17."


async def test_questions_asked_mid_stream_leave_every_bubble_in_place(chat, claude_server, model):
    midway = Pause()
    answer_with(model, "Half ", midway, "done.")
    await chat.open(claude_server)
    await chat.watch_bubbles()

    await chat.say("One")
    await expect(chat.in_state("streaming")).to_have_text(["Half"])
    await chat.say("Two?")
    await chat.say("Three")
    await expect(chat.in_state("stored")).to_have_text(["One", "Two?", "Three"])
    midway.set()

    transcript = ["One", "Half done.", "Two?", "Half done.", "Three", "Half done."]
    await chat.until_stored(*transcript)
    await chat.assert_bubbles_only_grew()
    await chat.page.reload()
    await chat.until_stored(*transcript)


async def test_a_restarted_stream_replaces_the_text_and_a_late_one_is_ignored(
    chat, claude_server, model
):
    """These frames take a race with a crash, so the test slips them in among the real ones."""
    sockets, midway = [], Pause()
    await chat.page.route_web_socket("**/ws", lambda s: (s.connect_to_server(), sockets.append(s)))
    answer_with(model, "Half ", midway, "done.")
    await chat.open(claude_server)
    await chat.say("One")
    await expect(chat.bubbles).to_have_text(["One", "Half"])
    await chat.button("Raw frames").click()
    frames = chat.page.locator("#frames .received pre")
    turn = json.loads(json.loads(await frames.last.text_content())["content"])["i"]

    def push(stream_id, text, *, last=False):
        piece = json.dumps({"i": stream_id, "d": text, "f": last, "t": "assistant"})
        frame = {"signal": "PUBLISH", "subSignal": "SAI", "messageId": 0, "content": piece}
        sockets[0].send(json.dumps(frame))

    push(turn, "", last=True)
    push(f"{turn}.2", "Once more")
    await expect(chat.bubbles).to_have_text(["One", "Once more"])
    midway.set()
    await chat.until_stored("One", "Half done.")

    push(f"{turn}.3", "Too late")
    await expect(frames.last).to_contain_text("Too late")
    await chat.until_stored("One", "Half done.")


async def test_a_second_tab_follows_the_same_chat(chat, new_page, claude_server, model):
    midway = Pause()
    answer_with(model, "Half ", midway, "done.")
    await chat.open(claude_server)
    other = await (await new_page(beside=chat)).open(claude_server)
    await other.watch_bubbles()

    await chat.say("One")
    await expect(other.bubbles).to_have_text(["One", "Half"])
    midway.set()
    await other.say("Two")

    for tab in (chat, other):
        await tab.until_stored("One", "Half done.", "Two", "Half done.")
    await other.assert_bubbles_only_grew()
    assert other.user_ids() == chat.user_ids()


async def test_markdown_is_rendered_for_bots_only(chat, claude_server, model):
    answer_with(
        model,
        "**注意：**请看 https://outside.test/a，或 README.md\nnext line\n\n",
        "3. `three`\n4. four\n\n| a | b |\n|---|--:|\n| 1 | 2 |",
    )
    await chat.open(claude_server)
    await chat.say("**stars** <b>tag</b>")
    await expect(chat.in_state("stored")).to_have_count(2)

    question, answer = chat.bubbles.first, chat.bubbles.last
    await expect(question).to_have_text("**stars** <b>tag</b>")
    await expect(answer.locator("td").last).to_have_css("text-align", "end")
    await expect(answer.locator("strong")).to_have_text("注意：")
    await expect(answer.locator("a")).to_have_attribute("href", "https://outside.test/a")
    await expect(answer.locator("br")).to_have_count(1)
    await expect(answer.locator("ol[start='3'] code")).to_have_text("three")


async def test_hostile_markdown_is_inert_even_half_streamed(chat, claude_server, model):
    pieces = [HOSTILE[start : start + 11] for start in range(0, len(HOSTILE), 11)]
    answer_with(model, *(step for piece in pieces for step in (piece, 0.02)))
    await chat.open(claude_server)
    await chat.log.evaluate(WATCH_MARKUP)

    await chat.say("Go on")
    await expect(chat.in_state("stored").last).to_contain_text("The end.")

    answer = chat.bubbles.last
    await expect(answer).to_contain_text("<script>window.hacked = 1</script>")
    await expect(answer.get_by_role("link")).to_have_text(["quote", "mail", "pixel", "in"])
    await expect(answer.locator("a[href][target=_blank][rel~=noopener]")).to_have_count(4)
    markup = set(await chat.page.evaluate("[...window.markup]"))
    assert {entry for entry in markup if not entry.startswith(("https:", "mailto:"))} == {
        *("<p>", "<br>", "<a>", "<pre>", "<code>"),
        *("href", "target", "rel"),
    }
    assert await chat.page.evaluate("window.hacked") is None


async def test_enter_during_ime_composition_sends_nothing(chat, claude_server, model):
    answer_with(model, "好的")
    await chat.open(claude_server)
    devtools = await chat.page.context.new_cdp_session(chat.page)
    await chat.box.fill("我说")

    async def press_enter(key_code):
        key = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": key_code}
        await devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", **key})

    composing = {"text": "nihao", "selectionStart": 5, "selectionEnd": 5}
    await devtools.send("Input.imeSetComposition", composing)
    await press_enter(13)
    await devtools.send("Input.insertText", {"text": "你好"})
    # Safari's order: the composition ends first, and Enter follows with key code 229.
    await press_enter(229)
    await expect(chat.box).to_have_value("我说你好")
    await expect(chat.bubbles).to_have_count(0)

    await press_enter(13)
    await chat.until_stored("我说你好", "好的")


async def test_the_text_box_sends_only_what_the_server_takes(chat, claude_server, friend):
    await chat.open_as(claude_server.login(), claude_server)
    await chat.start_chat(friend.user_id)

    await chat.say(" \n ")
    await chat.say("x" * 65_537)
    await expect(chat.page.get_by_role("alert")).to_have_text("Too long by 1 character")
    longest = "x" * 65_535 + "🍵"
    await chat.say(longest)
    await chat.box.evaluate(
        """box => {
            box.value = "half " + String.fromCharCode(0xd83c);
            box.dispatchEvent(new Event("input"));
        }"""
    )
    await chat.box.press("Shift+Enter")
    await chat.page.keyboard.type("second line")
    await chat.button("Send").click()

    await expect(chat.in_state("stored")).to_have_count(2)
    stored = await friend.history(chat.user_ids()[0])
    assert [said.text for said in stored] == ["half \ufffd\nsecond line", longest]
