"""The ways to get a login."""

from http import HTTPStatus
from typing import Any

from feida.client.errors import LoginInvalid, RequestRefused
from feida.client.web import TEMPORARY, Credentials, Web


async def by_token(token: str, web: Web, _client_id: str) -> Credentials:
    me = await web.call("/api/me", secret=token)
    return Credentials(me["userId"], me["clientId"], token)


async def by_post(
    path: str, body: dict[str, str], secret: str | None, web: Web, client_id: str
) -> Credentials:
    login = await web.call(path, {**body, "clientId": client_id}, secret=secret)
    return Credentials(login["userId"], client_id, login["token"])


async def by_code(account: str, code: str, web: Web, client_id: str) -> Credentials:
    reply = await web.call("/login", {"mobile": account, "code": code, "clientId": client_id})
    _check(reply)
    return Credentials(reply["result"]["userId"], client_id, reply["result"]["token"])


async def request_code(account: str, web: Web) -> None:
    _check(await web.call("/send_code", {"mobile": account}))


def _check(reply: dict[str, Any]) -> None:
    """These two routes answer 200, and put the status in the body."""
    if reply["code"] == HTTPStatus.UNAUTHORIZED:
        raise LoginInvalid(reply["message"])
    if reply["code"]:
        raise RequestRefused(reply["message"], is_temporary=reply["code"] in TEMPORARY)
