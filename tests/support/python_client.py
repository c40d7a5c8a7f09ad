"""Helpers for the tests of `feida.Client`."""

import asyncio
import secrets

from feida import Client
from tests.support.server import API_KEY


def client_for(server, user_id="", url="", **options):
    """A new member, unless one is named."""
    user_id = user_id or f"user-{secrets.token_hex(4)}"
    return Client.with_api_key(url or server.url, API_KEY, user_id, **options)


async def take(events, count):
    taken = []
    async with asyncio.timeout(60):
        async for event in events:
            taken.append(event)
            if len(taken) == count:
                break
    return taken


async def take_texts(client, count):
    return [message.text for message in await take(client.messages(), count)]
