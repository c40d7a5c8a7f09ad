"""Who is calling, by an API key or a login's token, and what they may call."""

import hmac
from enum import Enum
from typing import NamedTuple

from aiohttp import web

from gateway.services import SERVICES
from messaging.logins import Login
from messaging.users import Role
from protocol.errors import Refused, Status


class Access(Enum):
    """Who may call a route."""

    PUBLIC = "anyone"
    USER = "the API key or a login"
    STAFF = "the API key, staff or an admin"
    ADMIN = "the API key or an admin"
    KEY = "the API key"
    OWNER = "an admin or the server's own API key"


ROLES = {
    Access.USER: tuple(Role),
    Access.STAFF: (Role.STAFF, Role.ADMIN),
    Access.ADMIN: (Role.ADMIN,),
    Access.KEY: (),
    Access.OWNER: (Role.ADMIN,),
}


class Actor(NamedTuple):
    kind: str
    """`user`, `key` or `command`."""
    id: str
    """A user's id, or a key's name. Empty for the server's own key."""


async def admit_to(access: Access, request: web.Request) -> Login | None:
    if access is Access.PUBLIC:
        return None
    if (login := await authenticate(request)) and login.role not in ROLES[access]:
        raise Refused(Status.NO_PERMISSION, f"Only {access.value} may do this.")
    return login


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
    await admit_to(Access.ADMIN, request)


async def require_operator(request: web.Request) -> None:
    await admit_to(Access.KEY, request)
