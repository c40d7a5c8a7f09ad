"""The unanswered list over HTTP. What an answer teaches is in force when its reply is sent."""

from functools import partial
from typing import Annotated, Literal

from aiohttp import web
from msgspec import Meta, Struct

from agent.bots import ASSISTANT
from agent.insights.closing import Chosen
from agent.insights.days import clock_in
from agent.insights.sheets import UNANSWERED_COLUMNS, unanswered_pages
from agent.insights.unanswered import (
    MAX_EXAMPLES,
    MOST_ASKED,
    NEWEST,
    Listed,
    MissGroup,
    digest_named,
)
from agent.knowledge.edits import MAX_LINE_LENGTH, MAX_TEXT_LENGTH
from gateway.api import Call, Routes
from gateway.fields import Id, Offset, TimeZone, zone_named
from gateway.http_auth import Access
from gateway.http_streams import CSV, send_csv

routes = Routes("Reports")

_WordingId = Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
_Line = Annotated[str, Meta(min_length=1, max_length=MAX_LINE_LENGTH)]


class UnansweredQuery(Struct, forbid_unknown_fields=True):
    bot: Id = ASSISTANT.id
    order: Literal["count", "recent"] = "count"
    offset: Offset = 0
    limit: Annotated[int, Meta(ge=1, le=100)] = 20


class UnansweredExport(Struct, rename="camel", forbid_unknown_fields=True):
    bot: Id = ASSISTANT.id
    time_zone: TimeZone = "UTC"


class UnansweredList(Struct, rename="camel"):
    groups: list[MissGroup]
    total: int
    misses: int
    """In all the groups."""
    left_out: int
    """Older, rarer misses, which come into the list as it is worked off."""
    revision: int
    is_counting: bool


class ChosenGroup(Struct, forbid_unknown_fields=True, kw_only=True):
    """A group of the unanswered list. Misses that came after the list's `revision` stay."""

    bot: Id = ASSISTANT.id
    wordings: Annotated[list[_WordingId], Meta(min_length=1, max_length=MOST_ASKED + NEWEST)]
    revision: Annotated[int, Meta(ge=0, le=2**53)]


class TaughtGroup(ChosenGroup, kw_only=True):
    keep: Annotated[
        list[_WordingId], Meta(max_length=MAX_EXAMPLES, description="The wordings to learn.")
    ] = []


class GroupAnswer(TaughtGroup, kw_only=True):
    question: _Line
    answer: Annotated[str, Meta(min_length=1, max_length=MAX_TEXT_LENGTH)]


class GroupLink(TaughtGroup, kw_only=True):
    entry: _Line


class ClosedGroup(Struct):
    closed: int
    entry: str | None = None


async def _listed(call: Call, bot_id: str) -> Listed:
    agent, insights = call.services.agent, call.services.insights
    library = agent.registry.library(agent.bot(bot_id).id)
    await insights.follower.catch_up_briefly()
    return await insights.unanswered.read(bot_id, library)


def _chosen(call: Call, body: ChosenGroup) -> Chosen:
    kept = body.keep if isinstance(body, TaughtGroup) else []
    wordings, learned = ([*map(digest_named, own)] for own in (body.wordings, kept))
    return Chosen(call.services.agent.bot(body.bot).id, wordings, body.revision, learned)


async def _when_live(call: Call, bot_id: str, entry: str, closed: int) -> ClosedGroup:
    call.audit(target=f"{bot_id}/{entry}")
    await call.services.agent.registry.library(bot_id).follow_edit()
    return ClosedGroup(closed, entry)


@routes.get("/api/unanswered", Access.ADMIN)
async def list_unanswered(call: Call, query: UnansweredQuery) -> UnansweredList:
    """Lists what a bot could not answer, with similar questions grouped."""
    insights, (groups, left_out, revision) = call.services.insights, await _listed(call, query.bot)
    if query.order == "recent":
        groups.sort(key=lambda own: -max(each.last for each in own))
    page = await insights.unanswered.views(groups[query.offset :][: query.limit])
    misses = sum(each.times for own in groups for each in own)
    is_counting = insights.follower.is_behind
    return UnansweredList(page, len(groups), misses, left_out, revision, is_counting)


@routes.get("/api/unanswered/export", Access.ADMIN, produces=CSV)
async def export_unanswered(call: Call, query: UnansweredExport) -> web.StreamResponse:
    """Downloads the unanswered list."""
    clock = partial(clock_in, await zone_named(query.time_zone))
    listed = await _listed(call, query.bot)
    rows = unanswered_pages(call.services.insights.unanswered, listed, clock)
    return await send_csv(call.request, "unanswered.csv", UNANSWERED_COLUMNS, rows)


@routes.post("/api/unanswered/answer", Access.ADMIN, status=201, errors=(409,))
async def answer_unanswered(call: Call, body: GroupAnswer) -> ClosedGroup:
    """Makes an FAQ entry for a group, with the kept wordings as its similar questions."""
    closing = call.services.insights.closing
    entry, closed = await closing.answer(_chosen(call, body), body.question, body.answer)
    return await _when_live(call, body.bot, entry, closed)


@routes.post("/api/unanswered/link", Access.ADMIN, errors=(409,))
async def link_unanswered(call: Call, body: GroupLink) -> ClosedGroup:
    """Teaches that an entry or document answers a group's kept wordings."""
    closed = await call.services.insights.closing.link(_chosen(call, body), body.entry)
    return await _when_live(call, body.bot, body.entry, closed)


@routes.post("/api/unanswered/dismiss", Access.ADMIN, errors=(409,))
async def dismiss_unanswered(call: Call, body: ChosenGroup) -> ClosedGroup:
    """Takes a group off the list, until it is missed again."""
    call.audit(target=body.bot)
    return ClosedGroup(await call.services.insights.closing.dismiss(_chosen(call, body)))
