"""Getting in: logins for a host site's users, and what a visitor needs before having one."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from agent.bots import ASSISTANT, GUIDE
from gateway.http_auth import require_operator
from gateway.http_json import json_response, read_json
from gateway.services import SERVICES
from messaging.logins import Login
from messaging.users import Role
from protocol.errors import Refused, Status

routes = web.RouteTableDef()


class _GuestRequest(Struct, rename="camel"):
    client_id: str


class _LoginRequest(Struct, rename="camel"):
    user_id: str
    client_id: str
    display_name: Annotated[str, Meta(max_length=64)] | None = None


@routes.post("/api/logins")
async def create_login(request: web.Request) -> web.Response:
    await require_operator(request)
    body = await read_json(request, _LoginRequest)
    login = Login(body.user_id, body.client_id, Role.MEMBER)
    logins = request.app[SERVICES].messaging.logins
    token = await logins.issue(login, (body.display_name or "").strip())
    return json_response({"userId": login.user_id, "token": token})


@routes.post("/api/public/guests")
async def create_guest(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    if not services.allows_guests:
        raise Refused(Status.NO_PERMISSION, "This server does not admit guests.")
    body = await read_json(request, _GuestRequest)
    services.guest_rate.spend(request.remote or "")
    user_id, token = await services.messaging.logins.issue_to_guest(body.client_id)
    return json_response({"userId": user_id, "token": token})


@routes.get("/api/public/config")
async def describe_server(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    agent = services.agent
    is_empty = {bot_id: await library.is_empty() for bot_id, library in agent.libraries.items()}
    bots = [
        {
            "id": bot.id,
            "name": bot.name._asdict(),
            "greeting": bot.greeting._asdict(),
            "empty": is_empty[bot.id],
            "suggestions": {
                "en": [question.en for question in bot.suggestions],
                "zh": [question.zh for question in bot.suggestions],
            },
        }
        for bot in agent.bots.values()
    ]
    return json_response(
        {
            "mode": agent.mode,
            "guests": services.allows_guests,
            "defaultBot": GUIDE.id if is_empty[ASSISTANT.id] else ASSISTANT.id,
            "bots": bots,
        }
    )
