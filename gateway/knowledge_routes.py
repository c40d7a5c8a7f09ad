"""A bot's knowledge over HTTP. A change is searchable when its reply is sent."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
from aiohttp import web
from msgspec import Struct

from agent.knowledge import edits
from agent.knowledge.examples import Example, teach
from agent.knowledge.export import export
from agent.knowledge.graph import blocks
from agent.knowledge.items import Target, list_items
from gateway.http_json import json_response, read_json
from gateway.knowledge_calls import Paged, Query, accept
from gateway.services import Services
from storage.files import CHUNK_BYTES, disk_errors

routes = web.RouteTableDef()

_MAX_EXAMPLES_BYTES = 16 * 2**20
_STALL_SECONDS = 60


class _Sources(Paged):
    contains: str = ""


class _Source(Query, kw_only=True):
    source: str


class _Items(Paged, kw_only=True):
    source: str


class _Item(Query, kw_only=True):
    id: str
    passage: int = 0
    source: str = ""
    revision: str = ""

    @property
    def target(self) -> Target:
        return Target(self.id, self.passage, self.source, self.revision)


class _Document(Query, kw_only=True):
    id: str


class _Export(Query):
    format: Literal["xlsx", "csv", "jsonl"] = "xlsx"
    source: str = ""


class _Entry(Struct, forbid_unknown_fields=True):
    question: str
    answer: str
    similar: list[str] = []
    id: str = ""


class _Change(Struct, forbid_unknown_fields=True):
    title: str | None = None
    text: str | None = None
    question: str | None = None
    answer: str | None = None
    similar: list[str] | None = None


class _Resolution(Struct):
    keep: Literal["mine", "file"]


class _Examples(Struct):
    examples: list[Example]
    bot: str | None = None


@routes.get("/api/knowledge/sources")
async def list_sources(request: web.Request) -> web.Response:
    services, query = await accept(request, _Sources)
    wanted = query.contains.casefold()
    found = await services.knowledge.sources(query.bot)
    found = [source for source in found if wanted in source.location.casefold()]
    shown = [
        {
            "source": source.location,
            "documents": source.documents,
            "chunks": source.chunks,
            "updatedAt": source.updated_at,
        }
        for source in found[query.offset :][: query.limit]
    ]
    return json_response({"sources": shown, "total": len(found)})


@routes.delete("/api/knowledge/sources")
async def remove_source(request: web.Request) -> web.Response:
    services, query = await accept(request, _Source)
    changes = await services.knowledge.remove(query.bot, query.source)
    return await when_searchable(services, query.bot, {"removed": changes.removed})


@routes.get("/api/knowledge/items")
async def items(request: web.Request) -> web.Response:
    services, query = await accept(request, _Items)
    found = await list_items(services.knowledge, query.bot, query.source, query.offset, query.limit)
    return json_response({"items": found})


@routes.post("/api/knowledge/items")
async def add_item(request: web.Request) -> web.Response:
    services, query = await accept(request, Query)
    entry = await read_json(request, _Entry)
    item = await edits.add_entry(services.knowledge, query.bot, *msgspec.structs.astuple(entry))
    return await when_searchable(services, query.bot, item, 201)


@routes.patch("/api/knowledge/items")
async def change_item(request: web.Request) -> web.Response:
    services, query = await accept(request, _Item)
    body = await read_json(request, _Change)
    title = body.title if body.question is None else body.question
    text = body.text if body.answer is None else body.answer
    item = await edits.change_item(
        services.knowledge, query.bot, query.target, title, text, body.similar
    )
    return await when_searchable(services, query.bot, item)


@routes.delete("/api/knowledge/items")
async def delete_item(request: web.Request) -> web.Response:
    services, query = await accept(request, _Item)
    await edits.delete_item(services.knowledge, query.bot, query.target)
    return await when_searchable(services, query.bot, {"removed": 1})


@routes.get("/api/knowledge/{which:edits|conflicts}")
async def list_edits(request: web.Request) -> web.Response:
    services, query = await accept(request, Paged)
    which = request.match_info["which"]
    found = await services.knowledge.edits(query.bot, only_conflicts=which == "conflicts")
    return json_response({which: found[query.offset :][: query.limit], "total": len(found)})


@routes.post("/api/knowledge/edits/{edit}/resolve")
async def resolve(request: web.Request) -> web.Response:
    services, query = await accept(request, Query)
    keep = (await read_json(request, _Resolution)).keep
    await edits.resolve(services.knowledge, query.bot, request.match_info["edit"], keep)
    return await when_searchable(services, query.bot, {"kept": keep})


@routes.get("/api/knowledge/blocks")
async def list_blocks(request: web.Request) -> web.Response:
    services, query = await accept(request, Paged)
    found = await blocks.list_blocks(services.knowledge, query.bot)
    return json_response({"blocks": found[query.offset :][: query.limit], "total": len(found)})


@routes.put("/api/knowledge/blocks")
async def block(request: web.Request) -> web.Response:
    services, query = await accept(request, _Document)
    await blocks.block(services.knowledge, query.bot, [query.id])
    return await when_searchable(services, query.bot, {"blocked": [query.id]})


@routes.delete("/api/knowledge/blocks")
async def unblock(request: web.Request) -> web.Response:
    services, query = await accept(request, _Document)
    await blocks.unblock(services.knowledge, query.bot, [query.id])
    return await when_searchable(services, query.bot, {"unblocked": [query.id]})


@routes.get("/api/knowledge/export", allow_head=False)
async def download(request: web.Request) -> web.StreamResponse:
    services, query = await accept(request, _Export)
    name = f"knowledge.{query.format}"
    async with services.imports.scratch() as folder:
        with disk_errors():
            await export(services.knowledge, query.bot, folder / name, query.source)
        return await _send_file(request, folder / name)


@routes.post("/api/examples")
async def examples(request: web.Request) -> web.Response:
    services, query = await accept(request, Query)
    body = await read_json(request.clone(client_max_size=_MAX_EXAMPLES_BYTES), _Examples)
    bot = services.agent.bot(body.bot or query.bot)
    learned = await teach(services.knowledge, bot.id, body.examples)
    return await when_searchable(services, bot.id, {"learned": learned})


async def when_searchable(
    services: Services, bot_id: str, body: object, status: int = 200
) -> web.Response:
    await services.agent.registry.library(bot_id).follow_edit()
    return json_response(body, status)


async def _send_file(request: web.Request, path: Path) -> web.StreamResponse:
    """Sent before this returns, so that the file can then be deleted."""
    headers = {
        "Cache-Control": "no-store",
        "Content-Disposition": f'attachment; filename="{path.name}"',
    }
    response = web.StreamResponse(headers=headers)
    response.content_length = (await asyncio.to_thread(path.stat)).st_size
    with suppress(ConnectionError), await asyncio.to_thread(path.open, "rb") as file:
        await response.prepare(request)
        try:
            while piece := await asyncio.to_thread(file.read, CHUNK_BYTES):
                await asyncio.wait_for(response.write(piece), _STALL_SECONDS)
        except TimeoutError:
            if request.transport:
                request.transport.abort()
    return response
