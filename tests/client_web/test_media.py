"""Images and files going out, and every kind of message that FshareIM's clients send coming in."""

import asyncio
import base64
import urllib.request
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.client_web.chat_page import HOST, latest_content
from tests.client_web.pictures import chosen, png
from tests.client_web.relay import PREFIX

pytestmark = pytest.mark.asyncio(loop_scope="session")

HAND_OVER = """(box, [how, name, type, bytes]) => {
    const files = new DataTransfer();
    const data = typeof bytes === "number" ? new ArrayBuffer(bytes) : new Uint8Array(bytes);
    files.items.add(new File([data], name, {type}));
    box.dispatchEvent(how === "paste"
        ? new ClipboardEvent(how, {clipboardData: files, bubbles: true})
        : new DragEvent(how, {dataTransfer: files, bubbles: true}));
}"""


async def hand_over(chat, how, name, kind, data):
    """Pastes or drops a file. A number stands for that many zero bytes."""
    await chat.box.evaluate(
        HAND_OVER, [how, name, kind, data if isinstance(data, int) else [*data]]
    )


async def upload(client, name, data):
    """As FshareIM's clients do. The address names the server 127.0.0.1, unlike the page's."""
    key = f"1-{client.user_id}-1798761600000-{name}"
    grant = await client.request("GMURL", {"mediaType": 1, "key": key})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    put = urllib.request.Request(grant["url"], data, method="PUT")
    (await asyncio.to_thread(opener.open, put)).close()
    return f"{grant['domain']}/{key}"


async def test_files_go_by_button_paste_and_drop(chat, claude_server, relay, friend):
    me = claude_server.login()
    await chat.open_as(me, relay, PREFIX)
    await chat.start_chat(friend.user_id)

    async with chat.page.expect_file_chooser() as opened:
        await chat.button("Attach files").click()
    await (await opened.value).set_files(chosen("tea #1 100%.png", png(1200, 800)))
    await expect(chat.button("Remove tea #1 100%.png")).to_be_visible()
    await chat.box.press("Enter")
    await expect(chat.in_state("stored").locator("img")).to_have_js_property("naturalWidth", 320)
    image = await latest_content(friend, me.user_id)
    assert (image["type"], image["mediaType"], image["searchableContent"]) == (3, 1, "[图片]")
    assert base64.b64decode(image["binaryContent"]).startswith(b"\xff\xd8")
    await chat.button("View image").click()
    await expect(chat.dialog.locator("img")).to_have_js_property("naturalWidth", 1200)
    await chat.page.keyboard.press("Escape")

    limit = claude_server.request("/api/public/config")[1]["maxUploadBytes"]
    await hand_over(chat, "drop", "huge.zip", "", limit + 1)
    await expect(chat.alert).to_contain_text("huge.zip is too large")
    await hand_over(chat, "drop", "blank.txt", "", 0)
    await expect(chat.alert).to_have_text("blank.txt is empty.")
    await hand_over(chat, "paste", "shot.png", "image/png", png(40, 30))
    await hand_over(chat, "drop", "报价单.svg", "image/svg+xml", b"<svg/>")
    await expect(chat.button("Remove 报价单.svg")).to_be_visible()
    assert len(chat.requests("GMURL")) == 1

    held = asyncio.Queue()
    await chat.page.route("**/media/*?*", held.put_nowait, times=2)
    await chat.button("Send").click()
    await (await held.get()).continue_()
    second = await held.get()
    await expect(chat.page.get_by_role("progressbar")).to_have_count(1)
    await second.abort()
    await expect(chat.alert).to_contain_text("Upload interrupted")
    await chat.button("Retry").click()
    await expect(chat.in_state("stored")).to_have_count(3)
    await expect(chat.bubbles).to_have_count(3)

    file = await latest_content(friend, me.user_id)
    assert (file["type"], file["mediaType"]) == (5, 4)
    assert (file["searchableContent"], file["content"]) == ("[文件] 报价单.svg", "6")
    async with chat.page.expect_download() as started:
        await chat.bubbles.get_by_role("link").click()
    download = await started.value
    assert download.suggested_filename == "报价单.svg"
    assert await asyncio.to_thread(Path(await download.path()).read_bytes) == b"<svg/>"

    relay.cut()
    await hand_over(chat, "drop", "late.txt", "text/plain", b"late")
    await hand_over(chat, "drop", "unwanted.txt", "text/plain", b"no")
    await expect(chat.button("Remove unwanted.txt")).to_be_visible()
    await chat.button("Send").click()
    await expect(chat.in_state("failed")).to_have_count(2)
    await chat.button("Delete").last.click()
    relay.mend()
    await expect(chat.in_state("stored").last).to_contain_text("late.txt")
    await expect(chat.bubbles).to_have_count(4)


async def test_a_guest_may_send_only_small_images(chat, claude_server):
    await chat.open(claude_server)
    limit = claude_server.request("/api/public/config")[1]["maxGuestUploadBytes"]
    await hand_over(chat, "drop", "big.png", "image/png", limit + 1)
    await expect(chat.alert).to_contain_text("big.png is too large")
    await hand_over(chat, "drop", "a.txt", "text/plain", b"text")
    await expect(chat.alert).to_contain_text("a.txt is not a JPEG")

    await hand_over(chat, "paste", "shot.png", "image/png", png(40, 30))
    await chat.button("Send").click()
    await expect(chat.in_state("stored").locator("img")).to_have_js_property("naturalWidth", 40)


async def test_other_clients_messages_show_and_load_nothing_foreign(chat, claude_server, friend):
    me = claude_server.login()
    picture = await upload(friend, "a b.png", png(64, 48))
    thumbnail = base64.b64encode(png(32, 24)).decode()
    voice, video = await upload(friend, "v.amr", b"#!AMR\n"), await upload(friend, "v.mp4", b"x")
    for content in (
        {"type": 3, "remoteMediaUrl": picture},
        {"type": 7, "remoteMediaUrl": picture, "binaryContent": "e30="},
        {"type": 6, "remoteMediaUrl": video, "binaryContent": thumbnail},
        {"type": 2, "remoteMediaUrl": voice, "content": '{"duration": 7}'},
        {"type": 4, "searchableContent": "West Lake", "content": '{"lat": 30.2, "long": 120.1}'},
        {"type": 400, "content": "call-1"},
        {"type": 402, "content": "call-1"},
        {"type": 3, "remoteMediaUrl": "https://outside.test/a.png", "binaryContent": thumbnail},
        {"type": 6, "remoteMediaUrl": "https://outside.test/media/../a.mp4"},
        {"type": 1, "searchableContent": "见https://outside.test/a。 javascript:alert(1) <b>x</b>"},
    ):
        await friend.send(me.user_id, "", content=content)

    await chat.open_as(me, claude_server)
    await chat.row("Bob").click()

    await chat.until_stored(
        *("", "", ""),
        "Voice message7 s · Download",
        "West LakeOpen map",
        "CallCalls cannot be answered here",
        "ImageOpen on outside.test",
        "VideoOpen on outside.test",
        "见https://outside.test/a。 javascript:alert(1) <b>x</b>",
    )
    for index in (0, 1):
        await expect(chat.bubbles.locator("img").nth(index)).to_have_js_property("naturalWidth", 64)
    assert await chat.log.locator("video").get_attribute("src") == video.replace("127.0.0.1", HOST)
    assert await chat.bubbles.locator("a").evaluate_all("all => all.map(a => a.href)") == [
        voice.replace("127.0.0.1", HOST),
        "https://www.openstreetmap.org/?mlat=30.2&mlon=120.1&zoom=16",
        "https://outside.test/a.png",
        "https://outside.test/a.mp4",
        "https://outside.test/a",
    ]
