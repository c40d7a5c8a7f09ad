"""Who is calling: the operator, by the API key, or a user, by a login's token."""

import hmac
from enum import Enum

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


_ROLES = {
    Access.USER: tuple(Role),
    Access.STAFF: (Role.STAFF, Role.ADMIN),
    Access.ADMIN: (Role.ADMIN,),
    Access.KEY: (),
}


async def admit_to(access: Access, request: web.Request) -> Login | None:
    if access is Access.PUBLIC:
        return None
    if (login := await authenticate(request)) and login.role not in _ROLES[access]:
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
