"""Who is calling, by an API key or a login's token, and what they may call."""

import hmac
from enum import Enum

from aiohttp import web

from gateway.services import SERVICES
from messaging.api_keys import PREFIX, ApiKey, KeyScope
from messaging.logins import Login
from messaging.users import Role
from protocol.errors import Refused, Status

NAMED_KEY = web.RequestKey("named_key", ApiKey)


class Access(Enum):
    """Who may call a route."""

    PUBLIC = "anyone"
    USER = "the API key or a login"
    STAFF = "the API key, staff or an admin"
    ADMIN = "the API key or an admin"
    KEY = "the API key"
    OWNER = "an admin or the server's own API key"
    MONITOR = "an admin or a key that may monitor"


ROLES = {
    Access.USER: tuple(Role),
    Access.STAFF: (Role.STAFF, Role.ADMIN),
    Access.ADMIN: (Role.ADMIN,),
    Access.KEY: (),
    Access.OWNER: (Role.ADMIN,),
    Access.MONITOR: (Role.ADMIN,),
}
# Of named keys. The server's own may call everything.
SCOPES = {
    Access.USER: (KeyScope.ASK, KeyScope.SITE, KeyScope.DESK, KeyScope.FULL),
    Access.STAFF: (KeyScope.DESK, KeyScope.FULL),
    Access.ADMIN: (KeyScope.FULL,),
    Access.KEY: (KeyScope.SITE, KeyScope.FULL),
    Access.OWNER: (),
    Access.MONITOR: (KeyScope.MONITOR, KeyScope.FULL),
}


def is_admitted(access: Access, login: Login | None, key: ApiKey | None) -> bool:
    """For a caller who is known. With neither a login nor a named key, it has the server's own."""
    if login:
        return login.role in ROLES[access]
    return key is None or key.scope in SCOPES[access]


async def admit_to(access: Access, request: web.Request) -> Login | None:
    if access is Access.PUBLIC:
        return None
    login, key = await authenticate(request), request.get(NAMED_KEY)
    if is_admitted(access, login, key):
        return login
    if key:
        raise Refused(Status.NO_PERMISSION, f"A key with the scope '{key.scope}' may not do this.")
    raise Refused(Status.NO_PERMISSION, f"Only {access.value} may do this.")


def bearer_of(request: web.Request) -> str:
    """Empty if there is none, or it could be no key or token."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" and secret.isascii() else ""


async def authenticate(request: web.Request) -> Login | None:
    """The caller's login, or None for a key. Anyone else gets a 401."""
    services = request.app[SERVICES]
    if secret := bearer_of(request):
        if hmac.compare_digest(secret, services.api_key()):
            return None
        if secret.startswith(PREFIX):
            if key := await services.keys.by_secret(secret):
                request[NAMED_KEY] = key
                return None
        elif login := await services.messaging.logins.by_token(secret):
            return login
    raise web.HTTPUnauthorized(
        text="Send the API key or a login's token as 'Authorization: Bearer …'.",
        headers={"WWW-Authenticate": "Bearer"},
    )
