"""Turns over HTTP: each question to a bot, and how it was answered."""

from typing import Annotated

from msgspec import Meta

from agent.insights.exchanges import read_turns
from agent.insights.traces import TurnTrace, trace_of
from gateway.api import Call, Routes
from gateway.http_auth import Access
from protocol.errors import Refused, Status

routes = Routes("Reports")

TurnId = Annotated[str, Meta(pattern=r"^(?:[0-9]{1,18}|[1-8][0-9]{18})$")]


@routes.get("/api/turns/{id}", Access.STAFF)
async def show_turn(call: Call, id: TurnId) -> TurnTrace:
    """Gives a turn's trace. Only admins get one from a group, and without what was said."""
    services = call.services
    turn = (await read_turns(services.database, [int(id)])).get(int(id))
    if turn is None or not (turn.customer or call.may(Access.ADMIN)):
        raise Refused(Status.NOT_FOUND, "There is no such turn.")
    return await trace_of(services.database, services.agent, turn)
