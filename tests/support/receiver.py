"""A webhook receiver on a loopback port. It also stands in for the four chat services."""

import asyncio
import hashlib
import hmac
import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from tests.support.client_base import eventually
from tests.support.server import free_port

ALLOWS_LOOPBACK = {"FEIDA_WEBHOOK_PRIVATE_NETWORKS": "127.0.0.1/32"}


@dataclass
class Received:
    path: str
    query: dict
    headers: Any
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)

    def is_signed_with(self, secret):
        said = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode()
        mac = hmac.new(b64decode(secret.removeprefix("whsec_")), said + self.raw, hashlib.sha256)
        return f"v1,{b64encode(mac.digest()).decode()}" in self.headers["webhook-signature"].split()


class Receiver:
    """Set `replies[path]` to the arguments of a response, or to an Event that holds it back."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.received = []
        self.replies = {}

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._receive)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def at(self, path):
        return [each for each in self.received if each.path == path]

    async def gets(self, path, count, seconds=15):
        await eventually(lambda: len(self.at(path)) >= count, seconds)
        return self.at(path)

    async def _receive(self, request):
        body = await request.read()
        self.received.append(Received(request.path, dict(request.query), request.headers, body))
        reply = self.replies.get(request.path, {})
        if isinstance(reply, asyncio.Event):
            await reply.wait()
            reply = {}
        return web.Response(**reply)
