"""Learned weights over HTTP, for the operator and admins."""

from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from agent.bots import ASSISTANT
from agent.learning.rollback import listing, roll_back
from gateway.http_auth import require_admin
from gateway.http_json import json_response, read_json
from gateway.services import SERVICES

routes = web.RouteTableDef()


class _Rollback(Struct, forbid_unknown_fields=True):
    version: Annotated[int, Meta(ge=0)]
    bot: str | None = None


@routes.get("/api/weights")
async def list_sets(request: web.Request) -> web.Response:
    await require_admin(request)
    services = request.app[SERVICES]
    bot = services.agent.bot(request.query.get("bot") or ASSISTANT.id)
    return json_response(await listing(services.database, bot.id))


@routes.post("/api/weights/rollback")
async def rollback(request: web.Request) -> web.Response:
    """It is in force when the reply is sent."""
    await require_admin(request)
    services, body = request.app[SERVICES], await read_json(request, _Rollback)
    bot = services.agent.bot(body.bot or ASSISTANT.id)
    await roll_back(services.database, bot.id, body.version)
    await services.agent.registry.library(bot.id).weights.follow()
    return json_response(await listing(services.database, bot.id))
