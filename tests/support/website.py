"""A website on a loopback address, whose pages a test sets and whose requests it can read."""

import asyncio
from urllib.parse import unquote

import pytest
from aiohttp import web


def page(text, *links, head=""):
    anchors = "".join(f'<li><a href="{link}">more</a></li>' for link in links)
    return (
        f"<html><head><title>Help</title>{head}</head><body><nav><ul>{anchors}</ul></nav>"
        f"<main><p>{text}</p></main></body></html>"
    )


def reply(body=b"", status=200, kind="text/html", **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}

    async def respond(request):
        if "ETag" in headers and request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304)
        data = body.encode() if isinstance(body, str) else body
        return web.Response(body=data, status=status, headers={"Content-Type": kind, **headers})

    return respond


def redirect(target, status=301):
    return reply(status=status, Location=target)


async def stall(_request):
    await asyncio.sleep(60)


class Website(dict):
    """Maps a path, with any query, to HTML, a status or a handler."""

    def __init__(self):
        self.asked, self.logins = [], []

    async def start(self, host):
        server = web.Server(self._respond, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, host, 0).start()
        self.url = f"http://{host}:{self._runner.addresses[0][1]}"
        return self

    async def stop(self):
        await self._runner.cleanup()

    async def _respond(self, request):
        self.asked.append(path := unquote(request.raw_path, errors="backslashreplace"))
        self.logins.append(request.headers.get("Authorization"))
        found = self.get(path, self.get("*", 404))
        if isinstance(found, int):
            return web.Response(status=found)
        return await (reply(found) if isinstance(found, str) else found)(request)


@pytest.fixture
async def site():
    yield (website := await Website().start("127.0.0.1"))
    await website.stop()


@pytest.fixture
async def other_site():
    yield (website := await Website().start("127.0.0.2"))
    await website.stop()
