"""The chat page as a user meets it, with a record of its frames and errors."""

import json

from playwright.async_api import expect

HOST = "feida.test"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

# The browser logs these itself when a test takes the server away.
_NETWORK_NOISE = ("WebSocket connection to", "Failed to load resource")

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
        self.log = page.get_by_role("log")
        self.bubbles = page.locator("article .bubble")
        self.box = page.locator("textarea")
        self.title = page.locator("main header h2")
        self.status = page.locator("footer [role=status]")
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._on_console)
        page.on("websocket", self._on_socket)
        page.on("request", self._on_request)

    async def visit(self, server, path=""):
        await self.page.goto(f"http://{HOST}:{server.port}{path}/")

    async def open(self, server, path=""):
        await self.visit(server, path)
        await self.until_loaded()
        return self

    async def until_loaded(self):
        await expect(self.page.locator(".welcome, article").first).to_be_attached()

    async def fill_in(self, login):
        await self.page.get_by_label("User ID").fill(login.user_id)
        await self.page.get_by_label("Client ID").fill(login.client_id)
        await self.page.get_by_label("Token").fill(login.token)
        await self.page.keyboard.press("Enter")

    async def sign_in(self, login):
        await self.button("Sign in").click()
        await self.fill_in(login)
        await self.until_loaded()

    async def start_chat(self, user_id):
        await self.button("New chat").click()
        await self.page.get_by_label("User ID").fill(user_id)
        await self.page.keyboard.press("Enter")
        await expect(self.page.get_by_text(f"@{user_id}")).to_be_visible()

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
        return await self.page.evaluate("window.bubbleStates")

    def in_state(self, state):
        return self.page.locator(f"article[data-state={state}] .bubble")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def row(self, name):
        return self.page.locator("nav button", has=self.page.get_by_text(name, exact=True))

    def requests(self, sub_signal):
        return [frame["content"] for frame in self.sent if frame["subSignal"] == sub_signal]

    def user_ids(self):
        """Who each connection claimed to be."""
        return [f["content"]["userName"] for f in self.sent if f["signal"] == "CONNECT"]

    def _on_console(self, message):
        is_noise = message.text.startswith(_NETWORK_NOISE) and "404" not in message.text
        if message.type in ("error", "warning") and not is_noise:
            self.errors.append(message.text)

    def _on_socket(self, socket):
        socket.on("framesent", lambda text: text == "PING" or self.sent.append(json.loads(text)))

    def _on_request(self, request):
        if not request.url.startswith((f"http://{HOST}:", "data:")):
            self.errors.append(f"requested {request.url}")
        if request.url.endswith("/guests"):
            self.guest_requests.append(request.post_data_json)


def answer_with(model, *steps):
    """Script the answer, whatever the question."""
    model.script["classify"] = ['{"verdict": "off_topic"}']
    model.script["reject"] = list(steps)
