"""The client's HTTP calls: signing in and uploading."""

from http import HTTPStatus
from typing import Any

import aiohttp
from msgspec import Struct, json

from feida.client.errors import LoginInvalid, RequestRefused, Unreachable

TEMPORARY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)


class Credentials(Struct, frozen=True):
    user_id: str
    client_id: str
    token: str

    def __repr__(self) -> str:
        return f"Credentials({self.user_id!r}, {self.client_id!r}, …)"


class Web:
    def __init__(self, url: str, seconds: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError("The server's address must start with http:// or https://.")
        self.url = url.partition("#")[0].rstrip("/")
        self._timeout = aiohttp.ClientTimeout(sock_connect=seconds, sock_read=seconds)

    async def call(self, path: str, body: object = None, *, secret: str | None = None) -> Any:
        """POST if there is a body, else GET."""
        if secret is not None and not (secret.isascii() and secret.isprintable()):
            raise LoginInvalid("A token or key is ASCII, on one line.")
        headers = {} if secret is None else {"Authorization": f"Bearer {secret}"}
        method = "GET" if body is None else "POST"
        return await self._request(method, self.url + path, json=body, headers=headers)

    async def put(self, url: str, data: object) -> Any:
        return await self._request("PUT", url, data=data)

    async def _request(self, method: str, url: str, **options: Any) -> Any:
        try:
            async with (
                aiohttp.ClientSession(timeout=self._timeout, trust_env=True) as session,
                # A redirect could hand a password to another host.
                session.request(method, url, allow_redirects=False, **options) as response,
            ):
                status, body = response.status, await response.read()
        except aiohttp.InvalidURL as error:
            raise ValueError(f"{self.url} is not a web address.") from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unreachable(f"Cannot reach {self.url}: {error}") from error
        try:
            reply = json.decode(body, type=dict[str, Any])
        except ValueError:
            raise Unreachable(
                f"{self.url} answered HTTP {status}, and not as Feida does."
            ) from None
        if status == HTTPStatus.OK:
            return reply
        if status == HTTPStatus.UNAUTHORIZED:
            raise LoginInvalid(f"{self.url} does not accept these credentials.")
        if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            raise RequestRefused(f"{url} was not found. Give the address of the server's page.")
        raise RequestRefused(reply.get("error", f"HTTP {status}"), is_temporary=status in TEMPORARY)
