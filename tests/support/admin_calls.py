"""The HTTP API as the operator calls it, without blocking a test's event loop."""

import asyncio
import io
import zipfile

import aiohttp

from tests.support.server import API_KEY


async def call(server, path, body=None, method=None, key=API_KEY):
    status, reply = await asyncio.to_thread(server.request, path, body, key, method)
    assert status < 300, (path, status, reply)
    return reply


async def once(read, holds=bool, seconds=20):
    """The first reading that holds."""
    async with asyncio.timeout(seconds):
        while not holds(result := await read()):
            await asyncio.sleep(0.05)
    return result


async def transfer(method, url, data=None, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with aiohttp.request(method, url, data=data, headers=headers) as response:
        return response.status, await response.read()


async def exported(server, customer_id, query=""):
    address = f"{server.url}/api/customers/{customer_id}/export{query}"
    status, body = await transfer("GET", address, key=API_KEY)
    assert status == 200, body
    archive = zipfile.ZipFile(io.BytesIO(body))
    return {name: archive.read(name) for name in archive.namelist()}
