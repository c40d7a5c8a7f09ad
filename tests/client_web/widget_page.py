"""The widget as a site's visitor meets it.

widget = await open_widget(await new_page(), server, shop)
await widget.say("Is shipping free?")
await widget.button("Talk to a person").click()
"""

from html import escape

from playwright.async_api import expect

from tests.client_web.chat_page import HOST, SHOP_HOST, ChatPage
from tests.client_web.team_page import serious_findings
from tests.support.website import Website, reply

_PAGE = """<!doctype html><html lang="{language}"><meta charset="utf-8"><title>Tea shop</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<body><main><h1>Tea shop</h1><button id="help">Help</button>{body}</main>"""


class HostSite(Website):
    """Another site than the server's, so the widget's frame is a third party there."""

    def origin(self, subdomain=""):
        return self.url.replace("127.0.0.1", subdomain + SHOP_HOST)

    def allow(self, server, bot="assistant", **settings):
        body = {"origins": [self.origin()]} | settings
        status, answer = server.request(f"/api/widgets/{bot}", body, method="PUT")
        assert status == 200, answer

    def show(self, body, path="/", language="en", **headers):
        self[path] = reply(_PAGE.format(body=body, language=language), **headers)


def script_tag(server, bot="assistant", prefix="", **data):
    """Each of `data` is an attribute: `user_id` gives `data-user-id`."""
    more = "".join(f' data-{key.replace("_", "-")}="{escape(text)}"' for key, text in data.items())
    address = f"http://{HOST}:{server.port}{prefix}/widget.js?bot={bot}"
    return f'<script src="{address}"{more} async></script>'


def widget_login(server, user_id, bot="assistant", **more):
    """What the site's server gets for its user: `userId` and `token`."""
    status, login = server.request(f"/api/widgets/{bot}/logins", {"userId": user_id, **more})
    assert status == 200, login
    return login


class WidgetPage(ChatPage):
    """A ChatPage whose locators look inside the frame. `page` is the host's."""

    def __init__(self, tab):
        vars(self).update(vars(tab))  # So the same records of frames and errors.
        self.launcher = self.page.locator("feida-widget button")
        self.frame = self.page.locator("feida-widget iframe")
        self._look_in(self.frame.content_frame)
        self.title = self.root.get_by_role("heading", level=1)

    async def open(self, address):
        await self.page.goto(address)
        await self.launcher.click()
        await self.until_loaded()
        return self

    async def inside(self):
        """The frame, for running a script in it."""
        return await (await self.frame.element_handle()).content_frame()

    async def check(self):
        """Axe finds nothing serious in the frame, and it does not scroll sideways."""
        await expect(self.root.locator(".spinner")).to_have_count(0)
        frame = await self.inside()
        assert await serious_findings(frame) == []
        assert await frame.evaluate("document.documentElement.scrollWidth <= innerWidth")


async def open_widget(tab, server, shop, bot="assistant", language="en", **data):
    """Allows the site, puts the tag on it and opens the chat. `tab` is from `new_page`."""
    shop.allow(server, bot)
    shop.show(script_tag(server, bot, **data), language=language)
    return await WidgetPage(tab).open(shop.origin())
