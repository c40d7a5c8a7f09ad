"""Bots over HTTP. A change is in force when its reply is sent."""

from msgspec import Struct

from agent.bots.profile import Change, View
from gateway.api import Call, Routes
from gateway.http_auth import Access

routes = Routes("Bots")

_MAX_BODY_BYTES = 8 * 2**20  # For a full list of sensitive words.


class NewBot(Change, kw_only=True):
    id: str


class Bots(Struct):
    bots: list[View]


class RemovedBot(Struct):
    removed: str


@routes.get("/api/bots", Access.ADMIN)
async def list_bots(call: Call) -> Bots:
    """Lists every bot, without its sensitive words."""
    return Bots(await call.services.agent.registry.store.views())


@routes.post("/api/bots", Access.ADMIN, status=201, max_body_bytes=_MAX_BODY_BYTES)
async def add_bot(call: Call, body: NewBot) -> View:
    """Adds a bot, hidden from guests until it is published."""
    registry = call.services.agent.registry
    view = await registry.store.add(body.id, body)
    await registry.read()
    return view


@routes.get("/api/bots/{id}", Access.ADMIN)
async def show_bot(call: Call, id: str) -> View:
    """Gives a bot as it is in force."""
    return await call.services.agent.registry.store.view(id)


@routes.patch("/api/bots/{id}", Access.ADMIN, max_body_bytes=_MAX_BODY_BYTES)
async def change_bot(call: Call, id: str, body: Change) -> View:
    """Changes the fields that are given."""
    registry = call.services.agent.registry
    view = await registry.store.change(id, body)
    await registry.read()
    return view


@routes.delete("/api/bots/{id}", Access.ADMIN)
async def remove_bot(call: Call, id: str) -> RemovedBot:
    """Removes a bot with its knowledge. Its chats stay readable."""
    registry = call.services.agent.registry
    await registry.store.remove(id)
    await registry.read()
    await call.services.eraser.erase(id)
    return RemovedBot(id)
