"""Bots over HTTP, for the operator and admins. A change is in force when its reply is sent."""

from typing import TypeVar

from aiohttp import web

from agent.bots.profile import Change
from agent.bots.registry import Registry
from gateway.http_auth import require_admin
from gateway.http_json import json_response, read_json
from gateway.services import SERVICES

routes = web.RouteTableDef()

_MAX_BODY_BYTES = 8 * 2**20  # For a full list of sensitive words.
_C = TypeVar("_C", bound=Change)


class _NewBot(Change, kw_only=True):
    id: str


@routes.get("/api/bots")
async def list_bots(request: web.Request) -> web.Response:
    return json_response({"bots": await (await _accept(request)).store.views()})


@routes.post("/api/bots")
async def add(request: web.Request) -> web.Response:
    registry = await _accept(request)
    new = await _read(request, _NewBot)
    view = await registry.store.add(new.id, new)
    await registry.read()
    return json_response(view, 201)


@routes.get("/api/bots/{id}")
async def show(request: web.Request) -> web.Response:
    return json_response(await (await _accept(request)).store.view(request.match_info["id"]))


@routes.patch("/api/bots/{id}")
async def change(request: web.Request) -> web.Response:
    registry = await _accept(request)
    view = await registry.store.change(request.match_info["id"], await _read(request, Change))
    await registry.read()
    return json_response(view)


@routes.delete("/api/bots/{id}")
async def remove(request: web.Request) -> web.Response:
    registry, bot_id = await _accept(request), request.match_info["id"]
    await registry.store.remove(bot_id)
    await registry.read()
    await request.app[SERVICES].eraser.erase(bot_id)
    return json_response({"removed": bot_id})


async def _accept(request: web.Request) -> Registry:
    await require_admin(request)
    return request.app[SERVICES].agent.registry


async def _read(request: web.Request, shape: type[_C]) -> _C:
    return await read_json(request.clone(client_max_size=_MAX_BODY_BYTES), shape)
