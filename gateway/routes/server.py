"""The server about itself: whether it runs, whether it is ready, its metrics and its API."""

import asyncio
from functools import lru_cache
from typing import Any, Literal

from aiohttp import web
from msgspec import Raw, Struct, json
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from sqlalchemy import literal, select

from gateway.api import Call, Routes, operations_of
from gateway.gauges import scrape
from gateway.http_auth import Access
from gateway.http_json import json_response
from gateway.openapi import describe
from storage.database import DATABASE_ERRORS

routes = Routes("Server")

_READY_SECONDS = 3


class Health(Struct):
    status: Literal["ok", "ready", "loading", "stopping", "database unavailable"]


class LiveNode(Struct, rename="camel"):
    """`label` is its host and port. One that `isLeaving` is finishing its work before it stops."""

    number: int
    label: str
    is_leaving: bool


class LiveNodes(Struct, rename="camel"):
    """`answeredBy` is the number of the node whose view this is."""

    nodes: list[LiveNode]
    answered_by: int


@routes.get("/health", Access.PUBLIC)
async def check_health(call: Call) -> Health:
    """Answers for as long as the process runs."""
    return Health("ok")


@routes.get("/ready", Access.PUBLIC, returns=Health, fails_with=Health)
async def check_readiness(call: Call) -> web.Response:
    """Gives 200 once the database answers and every index is loaded, and 503 otherwise."""
    if call.services.cluster.node.is_leaving:
        return json_response(Health("stopping"), 503)
    try:
        async with asyncio.timeout(_READY_SECONDS):
            await call.services.database.value(select(literal(1)))
    except (*DATABASE_ERRORS, TimeoutError):
        return json_response(Health("database unavailable"), 503)
    if not call.services.agent.is_ready:
        return json_response(Health("loading"), 503)
    return json_response(Health("ready"))


@routes.get("/metrics", Access.MONITOR, produces="text/plain")
async def read_metrics(call: Call) -> web.Response:
    """Gives this node's metrics, for Prometheus."""
    headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4, "Cache-Control": "no-store"}
    return web.Response(body=await scrape(call.services), headers=headers)


@routes.get("/api/nodes", Access.MONITOR)
async def list_nodes(call: Call) -> LiveNodes:
    """Lists the servers that are running on this database."""
    cluster = call.services.cluster
    nodes = sorted(cluster.nodes.values(), key=lambda node: node.number)
    live = [LiveNode(node.number, node.label, node.is_leaving) for node in nodes]
    return LiveNodes(live, cluster.node.number)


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
