"""Who is calling: the operator, by the API key, or a user, by a login's token."""

import hmac

from aiohttp import web

from gateway.services import SERVICES
from messaging.logins import Login
from messaging.users import Role
from protocol.errors import Refused, Status


async def authenticate(request: web.Request) -> Login | None:
    """The caller's login, or None for the operator. Anyone else gets a 401."""
    services = request.app[SERVICES]
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (secret := secret.strip()).isascii():
        if hmac.compare_digest(secret, services.api_key):
            return None
        if login := await services.messaging.logins.by_token(secret):
            return login
    raise web.HTTPUnauthorized(
        text="Send the API key or a login's token as 'Authorization: Bearer …'.",
        headers={"WWW-Authenticate": "Bearer"},
    )


async def require_admin(request: web.Request) -> None:
    if (login := await authenticate(request)) and login.role != Role.ADMIN:
        raise Refused(Status.NO_PERMISSION, "Only the API key or an admin may do this.")


async def require_operator(request: web.Request) -> None:
    if await authenticate(request) is not None:
        raise Refused(Status.NO_PERMISSION, "Only the API key may do this.")
