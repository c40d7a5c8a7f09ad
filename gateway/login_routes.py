"""Getting a login: from a host site, as a guest, by password, or by a one-time link."""

from aiohttp import web
from msgspec import Struct

from gateway.http_auth import authenticate, require_operator
from gateway.http_json import json_response, read_json
from gateway.services import SERVICES
from messaging.logins import check_client_id
from messaging.sign_in.accounts import Accounts
from protocol.errors import Refused, Status

routes = web.RouteTableDef()


class _Device(Struct, rename="camel"):
    client_id: str


class _HostLogin(_Device):
    user_id: str
    display_name: str | None = None


class _PasswordLogin(_Device):
    account: str
    password: str


class _Link(Struct):
    link: str


class _LinkUse(_Device):
    link: str
    password: str
    user_id: str | None = None
    display_name: str | None = None


@routes.post("/api/logins")
async def create_login(request: web.Request) -> web.Response:
    await require_operator(request)
    body = await read_json(request, _HostLogin)
    logins = request.app[SERVICES].messaging.logins
    token = await logins.issue_to_member(body.user_id, body.client_id, body.display_name or "")
    return _granted(body.user_id, token)


@routes.post("/api/public/guests")
async def create_guest(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    body = await read_json(request, _Device)
    services.guest_rate.spend(services.addresses.caller(request))
    return _granted(*await services.messaging.logins.issue_to_guest(body.client_id))


@routes.post("/api/public/sessions")
async def sign_in_by_password(request: web.Request) -> web.Response:
    services, body = request.app[SERVICES], await read_json(request, _PasswordLogin)
    address = services.addresses.caller(request)
    return _granted(
        *await services.passwords.sign_in(body.account, body.password, body.client_id, address)
    )


@routes.post("/api/public/links/check")
async def check_link(request: web.Request) -> web.Response:
    body = await read_json(request, _Link)
    return json_response({"userId": await request.app[SERVICES].links.owner(body.link)})


@routes.post("/api/public/links/use")
async def use_link(request: web.Request) -> web.Response:
    services, body = request.app[SERVICES], await read_json(request, _LinkUse)
    check_client_id(body.client_id)
    user_id = await services.links.use(
        body.link, body.password, (body.user_id or "").strip(), body.display_name or ""
    )
    return _granted(user_id, await services.messaging.logins.issue(user_id, body.client_id))


@routes.get("/api/me")
async def describe_caller(request: web.Request) -> web.Response:
    if (login := await authenticate(request)) is None:
        raise Refused(Status.NOT_FOUND, "The API key is no user.")
    me = await Accounts(request.app[SERVICES].database).by_id(login.user_id)
    return json_response(
        {
            "userId": me.user_id,
            "clientId": login.client_id,
            "displayName": me.display_name,
            "role": me.role,
        }
    )


@routes.delete("/api/me")
async def sign_out(request: web.Request) -> web.Response:
    if (login := await authenticate(request)) is None:
        raise Refused(Status.NOT_FOUND, "The API key is no user.")
    await request.app[SERVICES].messaging.logins.revoke(login)
    return json_response({})


def _granted(user_id: str, token: str) -> web.Response:
    return json_response({"userId": user_id, "token": token})
