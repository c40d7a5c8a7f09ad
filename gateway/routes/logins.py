"""Getting a login: from a host site, as a guest, by password, or by a one-time link."""

from msgspec import Struct

from gateway.api import Call, Routes
from gateway.http_auth import Access
from messaging.logins import Login, check_client_id
from messaging.sign_in.accounts import Accounts
from protocol.errors import Refused, Status

routes = Routes("Signing in")


class Device(Struct, rename="camel"):
    """`clientId` names the device. Its token lasts until it signs out or is given another."""

    client_id: str


class HostLogin(Device):
    user_id: str
    display_name: str | None = None


class PasswordLogin(Device):
    """`account` is a user id, a phone number or an e-mail address."""

    account: str
    password: str


class LinkCheck(Struct):
    link: str


class LinkOwner(Struct, rename="camel"):
    """`userId` is null if the link creates an admin."""

    user_id: str | None


class LinkUse(Device):
    """`userId` and `displayName` are for a link that creates an admin."""

    link: str
    password: str
    user_id: str | None = None
    display_name: str | None = None


class GrantedLogin(Struct, rename="camel"):
    user_id: str
    token: str


class OwnLogin(Struct, rename="camel"):
    user_id: str
    client_id: str
    display_name: str
    role: str


class PasswordChange(Struct, forbid_unknown_fields=True):
    current: str
    new: str


class SignedOut(Struct):
    pass


@routes.post("/api/logins", Access.KEY)
async def create_login(call: Call, body: HostLogin) -> GrantedLogin:
    """Signs one of your own users in, as a member. The user is created if new."""
    logins = call.services.messaging.logins
    token = await logins.issue_to_member(body.user_id, body.client_id, body.display_name or "")
    return GrantedLogin(body.user_id, token)


@routes.post("/api/public/guests", Access.PUBLIC, errors=(403,))
async def create_guest(call: Call, body: Device) -> GrantedLogin:
    """Makes a guest and signs them in."""
    services = call.services
    await services.guest_rate.claim(services.addresses.caller(call.request))
    return GrantedLogin(*await services.messaging.logins.issue_to_guest(body.client_id))


@routes.post("/api/public/sessions", Access.PUBLIC, errors=(401, 403))
async def sign_in_by_password(call: Call, body: PasswordLogin) -> GrantedLogin:
    """Signs in with a password."""
    address = call.services.addresses.caller(call.request)
    return GrantedLogin(
        *await call.services.passwords.sign_in(body.account, body.password, body.client_id, address)
    )


@routes.post("/api/public/links/check", Access.PUBLIC, errors=(401,))
async def check_link(call: Call, body: LinkCheck) -> LinkOwner:
    """Says whose password a one-time link sets."""
    return LinkOwner(await call.services.links.owner(body.link))


@routes.post("/api/public/links/use", Access.PUBLIC, errors=(401, 403))
async def use_link(call: Call, body: LinkUse) -> GrantedLogin:
    """Sets a password or creates an admin with a one-time link, and signs them in."""
    check_client_id(body.client_id)
    user_id = await call.services.links.use(
        body.link, body.password, (body.user_id or "").strip(), body.display_name or ""
    )
    return GrantedLogin(
        user_id, await call.services.messaging.logins.issue(user_id, body.client_id)
    )


@routes.get("/api/me", Access.USER)
async def describe_caller(call: Call) -> OwnLogin:
    """Says whose login this is. A key is no user, and gets 404."""
    login = _login_of(call)
    me = await Accounts(call.services.database).by_id(login.user_id)
    return OwnLogin(me.user_id, login.client_id, me.display_name, me.role)


@routes.delete("/api/me", Access.USER)
async def sign_out(call: Call) -> SignedOut:
    """Ends this login."""
    await call.services.messaging.logins.revoke(_login_of(call))
    return SignedOut()


@routes.put("/api/me/password", Access.STAFF, audited=True, errors=(404,))
async def change_password(call: Call, body: PasswordChange) -> OwnLogin:
    """Changes the caller's password, and ends their other logins. A wrong `current` gets 403."""
    await call.services.passwords.change(_login_of(call), body.current, body.new)
    return await describe_caller(call)


def _login_of(call: Call) -> Login:
    if call.login is None:
        raise Refused(Status.NOT_FOUND, "The API key is no user.")
    return call.login
