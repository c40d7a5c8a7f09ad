"""Pages through a bot's entries and passages, and looks for words in them.

It reads SQL and not the search index, so it also finds what is blocked, and parts of words.
"""

import asyncio
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import ColumnElement, select

from agent.knowledge import keys
from agent.knowledge.drafts import Attempt, Draft, change
from agent.knowledge.items import Item, Place, items_at
from agent.knowledge.store import KnowledgeStore
from storage.graph_tables import blocks
from storage.knowledge_tables import chunks, sources
from storage.matching import holds_text
from storage.paging import rows_among

MAX_MATCHES = 1000
_MAX_WORDS = 8
_SEARCHED = chunks.c["title", "text", "phrasings"]


class Browsed(Struct):
    """A page of items. A search for words stops at 1,000 matches."""

    items: list[Item]
    total: int
    blocked: list[str]
    """The ids among them that are blocked."""


async def browse(
    store: KnowledgeStore,
    bot_id: str,
    offset: int,
    limit: int,
    *,
    source: str = "",
    document_id: str = "",
    words: Sequence[str] = (),
) -> Browsed:
    """By source, and in each as its file has them."""
    wanted = slice(offset, offset + limit)
    conditions = [holds_text(store.database, word, *_SEARCHED) for word in words[:_MAX_WORDS]]
    if document_id:
        conditions.append(chunks.c.document == keys.document_key(bot_id, document_id))

    async def plan(attempt: Attempt) -> Browsed:
        only = await attempt.open_existing(source) if source else None
        if conditions:
            matches = await _matches(
                store, attempt, only, conditions, MAX_MATCHES if words else None
            )
            places, total = matches[wanted], len(matches)
        elif only:
            total = len(only.before)
            places = [(only, at) for at in range(total)[wanted]]
        else:
            places, total = await _across_sources(store, attempt, wanted)
        items = await items_at(store, attempt, places)
        own = list({keys.document_key(bot_id, item.id) for item in items})
        query = select(blocks.c.document_id).filter_by(bot_id=bot_id)
        blocked = await rows_among(store.database, query, blocks.c.document, own)
        return Browsed(items, total, sorted(name for (name,) in blocked))

    return await change(store.database, bot_id, plan)


async def _matches(
    store: KnowledgeStore,
    attempt: Attempt,
    only: Draft | None,
    conditions: list[ColumnElement[bool]],
    limit: int | None,
) -> list[Place]:
    own = [only.key] if only else select(sources.c.id).filter_by(bot_id=attempt.bot_id)
    query = select(chunks.c.id, chunks.c.source).where(chunks.c.source.in_(own), *conditions)
    rows = await store.database.rows(query.order_by(chunks.c.id).limit(limit))
    drafts = await attempt.open(list({row.source for row in rows}))
    ids = {row.id for row in rows}
    # A row counts only while a manifest names it.
    return await asyncio.to_thread(
        lambda: [
            (draft, at)
            for draft in sorted(drafts, key=lambda draft: draft.location)
            for at, chunk_id in enumerate(draft.before)
            if chunk_id in ids
        ]
    )


async def _across_sources(
    store: KnowledgeStore, attempt: Attempt, wanted: slice
) -> tuple[list[Place], int]:
    """Opens only the sources that the page reaches into."""
    starts: dict[str, int] = {}
    total = 0
    for source in await store.sources(attempt.bot_id):
        if total < wanted.stop and total + source.chunks > wanted.start:
            starts[keys.source_key(attempt.bot_id, source.location)] = total
        total += source.chunks
    return [
        (draft, at)
        for draft, start in zip(await attempt.open([*starts]), starts.values(), strict=True)
        for at in range(max(wanted.start - start, 0), min(wanted.stop - start, len(draft.before)))
    ], total
