"""Traffic for the reports, and the reports as an admin reads them."""

import csv
import io
from typing import Any
from urllib.parse import urlencode

import aiohttp

from tests.support.server import API_KEY, Server


async def answered(client, question, bot="assistant", **where):
    return await (await client.ask(bot, question, **where))


def read(server: Server, path: str, /, **query: object) -> Any:
    status, reply = server.request(f"/api/{path}?{urlencode(query)}")
    assert status == 200, reply
    return reply


async def sheet(server, path, **query):
    """Its rows, as a spreadsheet that goes by the byte order mark would read them."""
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {API_KEY}"}) as http:
        response = await http.get(f"{server.url}/api/{path}", params=query)
        text = (await response.read()).decode()
    assert response.status == 200 and text.startswith("\ufeff"), text
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))
