"""The server about itself: whether it runs, whether it is ready, and its API."""

import asyncio
from functools import lru_cache
from typing import Any, Literal

from aiohttp import web
from msgspec import Raw, Struct, json
from sqlalchemy import literal, select

from gateway.api import Call, Routes, operations_of
from gateway.http_auth import Access
from gateway.http_json import json_response
from gateway.openapi import describe
from storage.database import DATABASE_ERRORS

routes = Routes("Server")

_READY_SECONDS = 3


class Health(Struct):
    status: Literal["ok", "ready", "loading", "database unavailable"]


@routes.get("/health", Access.PUBLIC)
async def check_health(call: Call) -> Health:
    """Answers for as long as the process runs."""
    return Health("ok")


@routes.get("/ready", Access.PUBLIC, returns=Health, fails_with=Health)
async def check_readiness(call: Call) -> web.Response:
    """Gives 200 once the database answers and every index is loaded, and 503 otherwise."""
    try:
        await asyncio.wait_for(call.services.database.value(select(literal(1))), _READY_SECONDS)
    except (*DATABASE_ERRORS, TimeoutError):
        return json_response(Health("database unavailable"), 503)
    if not call.services.agent.is_ready:
        return json_response(Health("loading"), 503)
    return json_response(Health("ready"))


@routes.get("/openapi.json", Access.PUBLIC, errors=(400,))
async def describe_api(call: Call) -> dict[str, Any]:
    """Gives this description."""
    servers = [{"url": call.services.addresses.base_url(call.request)}]
    return {**await asyncio.shield(_description(call.request.app)), "servers": servers}


@lru_cache(maxsize=1)
def _description(app: web.Application) -> asyncio.Task[dict[str, Raw]]:
    """Made once, when first asked for, and off the event loop."""

    def encoded() -> dict[str, Raw]:
        return {name: Raw(json.encode(part)) for name, part in describe(operations_of(app)).items()}

    return asyncio.create_task(asyncio.to_thread(encoded))
