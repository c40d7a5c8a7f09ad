"""Learned weights over HTTP, for the operator and admins."""

from typing import Annotated

from msgspec import Meta, Struct

from agent.bots import ASSISTANT
from agent.learning.rollback import Listing, listing, roll_back
from gateway.api import Call, Routes
from gateway.http_auth import Access

routes = Routes("Learning")


class WeightsQuery(Struct):
    bot: str = ""


class WeightsRollback(Struct, forbid_unknown_fields=True):
    version: Annotated[int, Meta(ge=0, description="0 is no weights of either kind.")]
    bot: str | None = None


@routes.get("/api/weights", Access.ADMIN)
async def list_weights(call: Call, query: WeightsQuery) -> Listing:
    """Lists a bot's sets of learned weights, oldest first, and says which are live."""
    bot = call.services.agent.bot(query.bot or ASSISTANT.id)
    return await listing(call.services.database, bot.id)


@routes.post("/api/weights/rollback", Access.ADMIN)
async def roll_back_weights(call: Call, body: WeightsRollback) -> Listing:
    """Puts a copy of an earlier set in force."""
    services = call.services
    bot = services.agent.bot(body.bot or ASSISTANT.id)
    await roll_back(services.database, bot.id, body.version)
    await services.agent.registry.library(bot.id).follow_weights()
    call.audit(detail=f"version: {body.version}", bot=bot.id)
    return await listing(services.database, bot.id)
