"""Posts to permitted addresses only, within limits of time and size, and follows no redirect."""

from functools import partial
from http import HTTPStatus

import aiohttp

from agent.knowledge.crawling.networks import PRIVATE, Networks, permitted_socket
from gateway.webhooks.attempts import Attempt, Letter, Problem

TIMEOUT_SECONDS = 15
_MAX_REPLY_BYTES = 8192
_MAX_REST_SECONDS = 3600


class Poster:
    def __init__(self, allow_private: Networks) -> None:
        self._session = aiohttp.ClientSession(
            # With a shared limit, slow receivers could take every connection.
            connector=aiohttp.TCPConnector(
                limit=0, socket_factory=partial(permitted_socket, allow_private)
            ),
            headers={
                "User-Agent": "Feida-Webhooks",
                "Content-Type": "application/json",
                "Accept-Encoding": "identity",
            },
            timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
        )

    async def close(self) -> None:
        await self._session.close()

    async def post(self, letter: Letter) -> tuple[Attempt, bytes]:
        """With the start of the reply. It raises nothing, since an error would quote the URL."""
        try:
            async with self._session.post(
                letter.url, data=letter.body, headers=letter.headers, allow_redirects=False
            ) as response:
                reply = b""
                while piece := await response.content.read(_MAX_REPLY_BYTES - len(reply)):
                    reply += piece
                return _judge(response), reply
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return Attempt(problem=_problem_of(error)), b""


def _judge(response: aiohttp.ClientResponse) -> Attempt:
    if (status := response.status) // 100 == 2:
        return Attempt(status)
    if status // 100 == 3:
        return Attempt(status, "redirect")
    pause = response.headers.get("Retry-After", "")
    seconds = min(float(pause), _MAX_REST_SECONDS) if pause.isdecimal() else 0
    is_limited = status == HTTPStatus.TOO_MANY_REQUESTS
    return Attempt(status, "rate_limited" if is_limited else "http_error", rest_seconds=seconds)


def _problem_of(error: Exception) -> Problem:
    match error:
        case TimeoutError():
            return "timeout"
        case aiohttp.ClientSSLError():
            return "tls"
        case aiohttp.ClientConnectorDNSError() | ValueError():
            return "unknown_host"
        case aiohttp.ClientConnectorError():
            return "private_address" if PRIVATE in str(error.os_error) else "no_connection"
        case _:
            return "bad_reply"
