"""The media routes on a loopback port, in the test's own process, so that its clock can move."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from aiohttp import ClientSession
from sqlalchemy import func, select
from yarl import URL

from messaging.clock import now_ms
from messaging.logins import Login
from messaging.media import Media
from messaging.users import Role, Users
from storage.database import Database
from storage.media_tables import uploads

ANN = Login("ann", "laptop", Role.MEMBER)
BOB = Login("bob", "laptop", Role.MEMBER)
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c63f8cfc0f01f00050001ff89993d1d0000000049454e44ae426082"
)


def guest(number=1):
    return Login(f"guest-{number}", "laptop", Role.GUEST)


async def in_chunks(data, size=100_000):
    for start in range(0, len(data), size):
        yield data[start : start + size]


async def until(condition):
    while not await condition():
        await asyncio.sleep(0.01)


@dataclass
class Site:
    media: Media
    database: Database
    folder: Path
    url: str
    http: ClientSession

    async def grant(self, name="file.bin", login=ANN, media_type=1):
        await Users(self.database).ensure(login.user_id, login.role)
        key = f"{media_type}-{login.user_id}-{now_ms()}-{name}"
        return await self.media.grant(login, media_type, key, self.url)

    async def call(self, method, url, data=None, **headers):
        """The response, with its whole `body`. The address goes out as it is written."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        request = self.http.request(method, URL(url, encoded=True), data=data, headers=headers)
        async with request as response:
            response.body = await response.read()
            return response

    async def put(self, url, data):
        return (await self.call("PUT", url, data)).status

    async def upload(self, data, name="file.bin", login=ANN):
        """Returns the download address."""
        grant = await self.grant(name, login)
        assert await self.put(grant.url, data) == 200
        return grant.domain

    async def start_put(self, url, header, first_bytes):
        """An upload on a bare socket, left open."""
        url = URL(url)
        reader, writer = await asyncio.open_connection(url.host, url.port)
        writer.write(f"PUT {url.raw_path_qs} HTTP/1.1\r\nHost: x\r\n{header}\r\n\r\n".encode())
        writer.write(first_bytes)
        return reader, writer

    async def rows(self):
        return await self.database.value(select(func.count()).select_from(uploads))

    async def has_no_rows(self):
        return not await self.rows()

    def files_on_disk(self):
        paths = [*(self.folder / "media").rglob("*"), *(self.folder / "incoming").iterdir()]
        return [path for path in paths if path.is_file()]
