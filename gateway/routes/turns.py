"""Turns over HTTP: each question to a bot, and how it was answered."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from agent.answers import Path
from agent.insights.exchanges import read_turns
from agent.insights.traces import TurnTrace, trace_of
from agent.insights.turn_list import TurnRow, read_page
from gateway.api import Call, Routes
from gateway.fields import Id, MessageId
from gateway.http_auth import Access
from messaging.turns import TurnState
from protocol.errors import Refused, Status
from storage.report_tables import report_turns

routes = Routes("Reports")

_PREVIEW_LENGTH = 200


class TurnQuery(Struct, forbid_unknown_fields=True):
    bot: Id | None = None
    path: Path | None = None
    state: TurnState | None = None
    thumb: Literal["up", "down"] | None = None
    before: MessageId | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 50


class TurnPage(Struct, rename="camel"):
    turns: list[TurnRow]
    """With the first 200 characters of each question and answer."""
    next: str | None
    """The `before` of the next page."""
    is_counting: bool


@routes.get("/api/turns", Access.ADMIN)
async def list_turns(call: Call, query: TurnQuery) -> TurnPage:
    """Lists the questions put to bots in chats, newest first."""
    follower, own = call.services.insights.follower, report_turns.c
    await follower.catch_up_briefly()
    state = query.state and query.state.value
    wanted = {own.bot_id: query.bot, own.path: query.path, own.state: state, own.thumb: query.thumb}
    conditions = [column == value for column, value in wanted.items() if value]
    if query.before:
        conditions.append(own.id < int(query.before))
    rows, before = await read_page(call.services.database, conditions, query.limit)
    for row in rows:
        row.question = row.question and row.question[:_PREVIEW_LENGTH]
        row.answer = row.answer and row.answer[:_PREVIEW_LENGTH]
    return TurnPage(rows, str(before) if before else None, follower.is_behind)


@routes.get("/api/turns/{id}", Access.STAFF)
async def show_turn(call: Call, id: MessageId) -> TurnTrace:
    """Gives a turn's trace. Only admins get one from a group, and without what was said."""
    services = call.services
    turn = (await read_turns(services.database, [int(id)])).get(int(id))
    if turn is None or not (turn.customer or call.may(Access.ADMIN)):
        raise Refused(Status.NOT_FOUND, "There is no such turn.")
    return await trace_of(services.database, services.agent, turn)
