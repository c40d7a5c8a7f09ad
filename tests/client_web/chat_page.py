"""The chat page as a user meets it, with a record of its frames and errors."""

import json
from itertools import pairwise

from playwright.async_api import expect

HOST = "feida.test"
SHOP_HOST = "shop.test"
NAMES = f"MAP {HOST} 127.0.0.1, MAP *{SHOP_HOST} 127.0.0.1, MAP * ~NOTFOUND"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

# The browser logs these itself when a test takes the server away.
_NETWORK_NOISE = ("WebSocket connection to", "Failed to load resource")

# Once per profile, so that a later reload does not undo signing out.
_KEEP_LOGIN = """if (top === self && location.hostname === "feida.test"
    && !localStorage.seeded) {
    localStorage.seeded = true;
    localStorage[`feida:${new URL(".", location).pathname}:user`] = JSON.stringify(%s);
}"""

_WATCH_BUBBLES = """log => {
    const ids = new Map();
    window.bubbleStates = [];
    const record = () => window.bubbleStates.push([...log.querySelectorAll("article")].map(row => {
        const bubble = row.querySelector(".bubble");
        if (!ids.has(bubble)) ids.set(bubble, ids.size);
        return {node: ids.get(bubble), state: row.dataset.state, text: bubble.textContent.trim()};
    }));
    const everything = {subtree: true, childList: true, characterData: true, attributes: true};
    new MutationObserver(record).observe(log, everything);
}"""


class ChatPage:
    def __init__(self, page):
        self.page = page
        self.errors, self.sent, self.guest_requests = [], [], []
        self._look_in(page)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._on_console)
        page.on("websocket", self._on_socket)
        page.on("request", self._on_request)

    def _look_in(self, root):
        self.root = root
        self.log = root.get_by_role("log")
        self.bubbles = root.locator("article .bubble")
        self.notices = root.locator(".notice-line")
        self.dialog = root.get_by_role("dialog").last
        self.alert = root.get_by_role("alert")
        self.box = root.locator("textarea")
        self.title = root.locator("main > header h2")
        self.status = root.locator("footer [role=status]")

    async def visit(self, server, path="", fragment=""):
        await self.page.goto(f"http://{HOST}:{server.port}{path}/{fragment}")

    async def open(self, server, path=""):
        await self.visit(server, path)
        await self.until_loaded()
        return self

    async def until_loaded(self):
        await expect(self.root.locator(".welcome, article").first).to_be_attached()

    async def keep(self, login):
        """As a browser that has signed in before."""
        saved = {"userId": login.user_id, "clientId": login.client_id, "token": login.token}
        await self.page.add_init_script(_KEEP_LOGIN % json.dumps(saved))

    async def open_as(self, login, server, path=""):
        await self.keep(login)
        return await self.open(server, path)

    async def submit(self, fields):
        """Fills in fields by their labels, and presses Enter in the last."""
        for label, value in fields.items():
            await self.root.get_by_label(label, exact=True).last.fill(value)
        await self.page.keyboard.press("Enter")

    async def show_contacts(self):
        await self.page.get_by_role("button", name="Contacts").click()

    async def search(self, keyword):
        await self.submit({"ID, phone, e-mail or full name": keyword})

    async def open_profile(self, user_id):
        await self.show_contacts()
        await self.search(user_id)
        await self.region("Search results").get_by_role("button").click()

    async def start_chat(self, user_id):
        await self.open_profile(user_id)
        await self.button("Send a message").click()
        await expect(self.page.get_by_text(f"@{user_id}")).to_be_visible()

    async def confirm(self, verb):
        await self.page.get_by_role("dialog", name=verb).get_by_role("button", name=verb).click()

    async def recall(self, text):
        message = self.page.locator("article", has_text=text)
        await message.hover()
        await message.get_by_role("button", name="Recall").click()
        await self.confirm("Recall")

    async def say(self, text):
        await self.box.fill(text)
        await self.box.press("Enter")

    async def until_stored(self, *texts):
        """Waits until the chat is exactly these messages, all stored."""
        await expect(self.in_state("stored")).to_have_text(list(texts))
        await expect(self.bubbles).to_have_count(len(texts))

    async def watch_bubbles(self):
        await self.log.evaluate(_WATCH_BUBBLES)

    async def bubble_states(self):
        """Every bubble's DOM node, state and text after each change since `watch_bubbles`."""
        return await self.log.evaluate("() => window.bubbleStates")

    async def assert_bubbles_only_grew(self):
        """No bubble was removed, rebuilt, moved or shortened, and none was shown twice."""
        states = await self.bubble_states()
        assert states
        for before, after in pairwise(states):
            nodes = [bubble["node"] for bubble in before]
            kept = [bubble for bubble in after if bubble["node"] in nodes]
            assert [bubble["node"] for bubble in kept] == nodes
            for old, new in zip(before, kept, strict=True):
                assert new["text"].startswith(old["text"])

    def in_state(self, state):
        return self.root.locator(f"article[data-state={state}] .bubble")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def region(self, name):
        return self.root.get_by_role("region", name=name)

    def row(self, name):
        return self.page.locator("nav button", has=self.page.get_by_text(name, exact=True))

    def requests(self, sub_signal):
        return [frame["content"] for frame in self.sent if frame["subSignal"] == sub_signal]

    def user_ids(self):
        """Who each connection claimed to be."""
        return [f["content"]["userName"] for f in self.sent if f["signal"] == "CONNECT"]

    def _on_console(self, message):
        is_missing = "404" in message.text and not message.location["url"].endswith("/links/check")
        is_noise = message.text.startswith(_NETWORK_NOISE) and not is_missing
        if message.type in ("error", "warning") and not is_noise:
            self.errors.append(message.text)

    def _on_socket(self, socket):
        socket.on("framesent", lambda text: text == "PING" or self.sent.append(json.loads(text)))

    def _on_request(self, request):
        is_host_site = request.is_navigation_request() and f"{SHOP_HOST}:" in request.url
        if not (is_host_site or request.url.startswith((f"http://{HOST}:", "data:"))):
            self.errors.append(f"requested {request.url}")
        if request.url.endswith("/guests"):
            self.guest_requests.append(request.post_data_json)


async def make_group(owner, name, *members):
    """`owner` is a wire client. Returns the group's id."""
    listed = [{"memberId": member.user_id, "type": 0} for member in members]
    request = {"groupInfo": {"name": name, "type": 0}, "groupMembers": listed}
    return (await owner.request("GC", request))["groupId"]


async def latest_content(reader, target, conversation_type=0):
    """The newest message's content, exactly as one of FshareIM's clients would get it."""
    chat = {"conversationType": conversation_type, "target": target, "line": 0}
    reply = await reader.request("LRM", {"beforeUid": "0", "count": 1, "conversation": chat})
    return reply["messageResponseList"][0]["content"]


def answer_with(model, *steps):
    """Script the answer to any question that search is not confident of."""
    model.script["classify"] = ['{"verdict": "off_topic"}']
    model.script["reject"] = list(steps)


def bot_command(server, *arguments):
    done = server.run("bot", *arguments)
    assert done.returncode == 0, done.stderr
