"""A bot's knowledge over HTTP. A change is searchable when its reply is sent."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, TypeAlias
from urllib.parse import unquote

from aiohttp import web
from msgspec import Meta, Struct
from msgspec.structs import astuple

from agent.knowledge import edits
from agent.knowledge.browsing import Browsed, browse
from agent.knowledge.examples import Example, teach
from agent.knowledge.export import export
from agent.knowledge.graph import blocks
from agent.knowledge.items import Item, Target
from agent.knowledge.replacing import EditView
from agent.knowledge.store import Source
from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.knowledge_calls import (
    STALL_SECONDS,
    BotPageQuery,
    BotQuery,
    Removed,
    bot_of,
    when_searchable,
)
from storage.files import CHUNK_BYTES, disk_errors

routes = Routes("Knowledge")

_MAX_EXAMPLES_BYTES = 16 * 2**20

_Keep: TypeAlias = Literal["mine", "file"]


class SourcesQuery(BotPageQuery):
    contains: str = ""


class SourceQuery(BotQuery, kw_only=True):
    source: str


class SourceView(Struct, rename="camel"):
    source: str
    documents: int
    chunks: int
    updated_at: int


class SourceList(Struct):
    sources: list[SourceView]
    total: int


class ItemsQuery(BotPageQuery):
    source: str = ""
    id: str = ""
    contains: Annotated[str, Meta(max_length=200, description="Words that must all occur.")] = ""


class DocumentQuery(BotQuery, kw_only=True):
    id: str


class ItemQuery(DocumentQuery):
    passage: int = 0
    source: str = ""
    revision: str = ""

    @property
    def target(self) -> Target:
        return Target(self.id, self.passage, self.source, self.revision)


class NewItem(Struct, forbid_unknown_fields=True):
    question: str
    answer: str
    similar: list[str] = []
    id: str = ""


class ItemRewording(Struct, forbid_unknown_fields=True):
    """A part that is left out stays as it is."""

    title: str | None = None
    text: str | None = None
    question: str | None = None
    answer: str | None = None
    similar: list[str] | None = None


class EditList(Struct):
    edits: list[EditView]
    total: int


class ConflictList(Struct):
    conflicts: list[EditView]
    total: int


class EditResolution(Struct):
    keep: _Keep


class ResolvedEdit(Struct):
    kept: _Keep


class BlockList(Struct):
    blocks: list[blocks.Block]
    total: int


class BlockedIds(Struct):
    blocked: list[str]


class UnblockedIds(Struct):
    unblocked: list[str]


class KnowledgeExportQuery(BotQuery):
    format: Literal["xlsx", "csv", "jsonl"] = "xlsx"
    source: str = ""


class NewExamples(Struct):
    examples: list[Example]
    bot: str | None = None


class LearnedExamples(Struct):
    learned: int


@routes.get("/api/knowledge/sources", Access.ADMIN)
async def list_sources(call: Call, query: SourcesQuery) -> SourceList:
    """Lists a bot's files and pages, by name."""
    found = await call.services.knowledge.sources(bot_of(call, query))
    if query.contains:
        found = await asyncio.to_thread(_named, found, query.contains.casefold())
    return SourceList([SourceView(*astuple(own)[:4]) for own in query.page_of(found)], len(found))


@routes.delete("/api/knowledge/sources", Access.ADMIN)
async def remove_source(call: Call, query: SourceQuery) -> Removed:
    """Removes a source, with its edits and learned matches. Gives how many chunks."""
    changes = await call.services.knowledge.remove(bot_of(call, query), query.source)
    return await when_searchable(call, query.bot, Removed(changes.removed))


@routes.get("/api/knowledge/items", Access.ADMIN)
async def list_items(call: Call, query: ItemsQuery) -> Browsed:
    """Lists FAQ entries and passages: all, a source's, a document's, or those with some words."""
    return await browse(
        call.services.knowledge,
        bot_of(call, query),
        query.offset,
        query.limit,
        source=query.source,
        document_id=query.id,
        words=query.contains.split(),
    )


@routes.post("/api/knowledge/items", Access.ADMIN, status=201)
async def add_item(call: Call, query: BotQuery, body: NewItem) -> Item:
    """Adds an FAQ entry to the source `added`."""
    item = await edits.add_entry(call.services.knowledge, bot_of(call, query), *astuple(body))
    call.audit(item.id)
    return await when_searchable(call, query.bot, item)


@routes.patch("/api/knowledge/items", Access.ADMIN)
async def change_item(call: Call, query: ItemQuery, body: ItemRewording) -> Item:
    """Rewords an FAQ entry or a passage. With `revision`, only if it is as it was listed."""
    title = body.title if body.question is None else body.question
    text = body.text if body.answer is None else body.answer
    item = await edits.change_item(
        call.services.knowledge, bot_of(call, query), query.target, title, text, body.similar
    )
    return await when_searchable(call, query.bot, item)


@routes.delete("/api/knowledge/items", Access.ADMIN)
async def delete_item(call: Call, query: ItemQuery) -> Removed:
    """Deletes an FAQ entry or a passage. It stays deleted when its file is imported again."""
    await edits.delete_item(call.services.knowledge, bot_of(call, query), query.target)
    return await when_searchable(call, query.bot, Removed(1))


@routes.get("/api/knowledge/edits", Access.ADMIN)
async def list_edits(call: Call, query: BotPageQuery) -> EditList:
    """Lists each edit beside its file's version."""
    found = await call.services.knowledge.edits(bot_of(call, query))
    return EditList(query.page_of(found), len(found))


@routes.get("/api/knowledge/conflicts", Access.ADMIN)
async def list_conflicts(call: Call, query: BotPageQuery) -> ConflictList:
    """Lists the edits whose file has changed under them."""
    found = await call.services.knowledge.edits(bot_of(call, query), only_conflicts=True)
    return ConflictList(query.page_of(found), len(found))


@routes.post("/api/knowledge/edits/{edit}/resolve", Access.ADMIN)
async def resolve_edit(
    call: Call, edit: str, query: BotQuery, body: EditResolution
) -> ResolvedEdit:
    """Ends a conflict. Keeping the file's version also undoes an edit that has none."""
    await edits.resolve(call.services.knowledge, bot_of(call, query), edit, body.keep)
    return await when_searchable(call, query.bot, ResolvedEdit(body.keep))


@routes.get("/api/knowledge/blocks", Access.ADMIN)
async def list_blocks(call: Call, query: BotPageQuery) -> BlockList:
    """Lists the FAQ entries and documents that are blocked."""
    found = await blocks.list_blocks(call.services.knowledge, bot_of(call, query))
    return BlockList(query.page_of(found), len(found))


@routes.put("/api/knowledge/blocks", Access.ADMIN)
async def block_item(call: Call, query: DocumentQuery) -> BlockedIds:
    """Keeps an FAQ entry or a document stored, but out of every search and answer."""
    await blocks.block(call.services.knowledge, bot_of(call, query), [query.id])
    return await when_searchable(call, query.bot, BlockedIds([query.id]))


@routes.delete("/api/knowledge/blocks", Access.ADMIN)
async def unblock_item(call: Call, query: DocumentQuery) -> UnblockedIds:
    """Lets a blocked FAQ entry or document be found again."""
    await blocks.unblock(call.services.knowledge, bot_of(call, query), [query.id])
    return await when_searchable(call, query.bot, UnblockedIds([query.id]))


@routes.get(
    "/api/knowledge/export", Access.ADMIN, produces="application/octet-stream", errors=(507,)
)
async def export_knowledge(call: Call, query: KnowledgeExportQuery) -> web.StreamResponse:
    """Gives the knowledge as edited, as a file that can be imported again."""
    bot_id, name = bot_of(call, query), f"knowledge.{query.format}"
    async with call.services.imports.scratch() as folder:
        with disk_errors():
            await export(call.services.knowledge, bot_id, folder / name, query.source)
        return await _send_file(call.request, folder / name)


@routes.post("/api/examples", Access.ADMIN, max_body_bytes=_MAX_EXAMPLES_BYTES)
async def teach_examples(call: Call, query: BotQuery, body: NewExamples) -> LearnedExamples:
    """Confirms that documents answer questions, so that search finds them by those too."""
    bot = call.services.agent.bot(body.bot or bot_of(call, query))
    learned = await teach(call.services.knowledge, bot.id, body.examples)
    return await when_searchable(call, bot.id, LearnedExamples(learned))


def _named(sources: list[Source], part: str) -> list[Source]:
    """A page's address is stored escaped, and people search for it as they read it."""
    return [own for own in sources if part in f"{own.location} {unquote(own.location)}".casefold()]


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
                async with asyncio.timeout(STALL_SECONDS):
                    await response.write(piece)
        except TimeoutError:
            if request.transport:
                request.transport.abort()
    return response
