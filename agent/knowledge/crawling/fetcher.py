"""One request at a time, within limits of size, time and pace, to permitted addresses only."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from time import monotonic

import aiohttp
from multidict import CIMultiDictProxy
from yarl import URL

from agent.knowledge.crawling.networks import PRIVATE, Networks, permitted_socket
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.urls import is_same_site, resolve

ROBOT_NAME = "Feida"
MAX_REDIRECTS = 10
_REDIRECTS = (301, 302, 303, 307, 308)
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_MAX_RETRY_SECONDS = 60
_MEDIA = ("image/", "audio/", "video/", "font/")


class FetchFailed(Exception):
    """The message is the reason, and never quotes the address."""

    def __init__(self, reason: str, *, status: int = 0, is_outage: bool = False) -> None:
        super().__init__(reason)
        self.is_gone = status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
        self.is_outage = is_outage or status >= 500 or status in (408, 429)
        self.status = status


@dataclass(frozen=True)
class Reply:
    status: int
    headers: CIMultiDictProxy[str]
    body: bytes = b""
    moved_to: URL | None = None

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "").encode("ascii", "ignore").decode()


class Fetcher:
    def __init__(self, first: URL, options: CrawlOptions, allow_private: Networks) -> None:
        """Credentials in `first` go to its own site only."""
        self.delay = options.delay
        self._first = first
        self._options = options
        self._next_at = 0.0
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(socket_factory=partial(permitted_socket, allow_private)),
            headers={"User-Agent": f"Mozilla/5.0 (compatible; {ROBOT_NAME})"},
            timeout=aiohttp.ClientTimeout(options.page_seconds),
            max_field_size=65536,  # Content security policies outgrow the default.
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def get(
        self,
        url: URL,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """Follows no redirect, and leaves the body of a picture, sound or film unread."""
        reply = await self._paced(url, headers or {})
        pause = reply.headers.get("Retry-After", "")
        if reply.status in _BUSY and pause.isdecimal() and float(pause) <= _MAX_RETRY_SECONDS:
            await asyncio.sleep(float(pause))
            reply = await self._paced(url, headers or {})
        if reply.status not in (200, 203, 304) and not reply.moved_to:
            raise FetchFailed(f"the site answered HTTP {reply.status}", status=reply.status)
        return reply

    async def follow(self, url: URL) -> Reply:
        for _ in range(MAX_REDIRECTS):
            reply = await self.get(url)
            if reply.moved_to is None:
                return reply
            url = reply.moved_to
        raise FetchFailed("it redirects without end")

    async def _paced(self, url: URL, headers: Mapping[str, str]) -> Reply:
        await asyncio.sleep(max(self._next_at - monotonic(), 0))
        self._next_at = monotonic() + self.delay
        try:
            async with self._session.get(
                url.with_user(None), headers={**headers, **self._login(url)}, allow_redirects=False
            ) as response:
                status, said = response.status, response.headers
                if status in _REDIRECTS and "Location" in said:
                    return Reply(status, said, moved_to=resolve(said["Location"], url))
                if status >= 300 or response.content_type.startswith(_MEDIA):
                    return Reply(status, said)
                return Reply(status, said, await self._read(response))
        except TimeoutError:
            reason = f"it did not arrive within {self._options.page_seconds:g} s"
            raise FetchFailed(reason, is_outage=True) from None
        except aiohttp.ClientConnectorError as error:
            raise FetchFailed(_why_not_connected(error), is_outage=True) from None
        except ValueError:
            raise FetchFailed("its address is not valid") from None
        except (aiohttp.ClientError, OSError):
            raise FetchFailed("the site's reply broke off or is damaged", is_outage=True) from None

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        body = bytearray()
        async for piece in response.content.iter_any():  # Already decompressed.
            body += piece
            if len(body) > self._options.page_megabytes * 2**20:
                raise FetchFailed(f"it is over {self._options.page_megabytes:g} MB")
        return bytes(body)

    def _login(self, url: URL) -> dict[str, str]:
        first = self._first
        is_as_safe = url.scheme in (first.scheme, "https")
        if (first.user or first.password) and is_as_safe and is_same_site(first, url):
            login = aiohttp.encode_basic_auth(first.user or "", first.password or "")
            return {"Authorization": login}
        return {}


def _why_not_connected(error: aiohttp.ClientConnectorError) -> str:
    if isinstance(error, aiohttp.ClientSSLError):
        return "its TLS certificate is not trusted, or TLS failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its host name was not found"
    if PRIVATE in str(error.os_error):
        return PRIVATE
    return f"could not connect ({os.strerror(error.errno)})" if error.errno else "could not connect"
