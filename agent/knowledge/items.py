"""FAQ entries and passages as an operator sees and names them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from msgspec import Struct
from sqlalchemy import select

from agent.knowledge import keys
from agent.knowledge.chunks import Chunk
from agent.knowledge.documents import Document, find_documents, read_live, unknown_id
from agent.knowledge.drafts import Attempt, Draft, Overtaken, change
from agent.knowledge.overlay import Edit
from agent.knowledge.replacing import decode_edit, questions_of
from agent.knowledge.store import KnowledgeStore
from protocol.errors import Refused, Status
from storage.knowledge_tables import edits
from storage.paging import rows_among

Place: TypeAlias = tuple[Draft, int]
"""A chunk's source, and where in its manifest it is."""


class Item(Struct):
    id: str
    passage: int
    """From 1, among its document's chunks."""
    revision: str
    """Changes whenever the item does."""
    source: str
    title: str
    text: str
    questions: list[str]
    """Empty for a passage."""
    page: int
    url: str
    edited: bool

    @classmethod
    def of(cls, chunk: Chunk, passage: int, source: str, *, edited: bool) -> "Item":
        content = (chunk.title, chunk.text, questions_of(chunk), chunk.page, chunk.url)
        return cls(chunk.document_id, passage, _revision(chunk), source, *content, edited)


class Target(Struct, frozen=True):
    id: str
    passage: int = 0
    """Needed if the document has several."""
    source: str = ""
    """Needed if several sources have the id."""
    revision: str = ""
    """If given, an item that has changed since it was listed is refused."""


@dataclass
class Found:
    document: Document
    at: int
    chunk: Chunk
    edit: Edit | None


async def list_items(
    store: KnowledgeStore, bot_id: str, location: str, offset: int = 0, limit: int = 100
) -> list[Item]:
    async def plan(attempt: Attempt) -> list[Item]:
        draft = await attempt.open_existing(location)
        shown = range(len(draft.before))[max(offset, 0) :][: max(limit, 0)]
        return await items_at(store, attempt, [(draft, at) for at in shown])

    return await change(store.database, bot_id, plan)


async def items_at(store: KnowledgeStore, attempt: Attempt, places: Sequence[Place]) -> list[Item]:
    read = await read_live(store, ids := [draft.before[at] for draft, at in places])
    owners = [keys.document_key(attempt.bot_id, read[chunk_id].document_id) for chunk_id in ids]
    distinct = list(set(owners))
    query = select(edits.c.source, edits.c.body)
    edited = {
        (source, mine.document_id, _revision(mine))
        for source, body in await rows_among(store.database, query, edits.c.document, distinct)
        if (mine := decode_edit(body).mine)
    }
    starts = {
        (document.draft.key, key): document.span.start
        for key, documents in (await find_documents(store, attempt, distinct)).items()
        for document in documents
    }
    items = []
    for (draft, at), chunk, owner in zip(places, map(read.__getitem__, ids), owners, strict=True):
        if (start := starts.get((draft.key, owner))) is None:
            raise Overtaken
        is_edited = (draft.key, chunk.document_id, _revision(chunk)) in edited
        items.append(Item.of(chunk, at - start + 1, draft.location, edited=is_edited))
    return items


async def find_item(store: KnowledgeStore, attempt: Attempt, target: Target) -> Found:
    key = keys.document_key(attempt.bot_id, target.id)
    holders = (await find_documents(store, attempt, [key]))[key]
    documents = [each for each in holders if target.source in ("", each.draft.location)]
    if not documents:
        raise unknown_id(target.id)
    if len(documents) > 1:
        names = ", ".join(sorted(each.draft.location for each in documents)[:5])
        reason = f"Several sources have that id, so name the source: {names}."
        raise Refused(Status.INVALID_PARAMETER, reason)
    (document,) = documents
    size = len(document.span)
    if not 1 <= (passage := target.passage or int(size == 1)) <= size:
        reason = f"Name one of that document's passages, from 1 to {size}."
        raise Refused(Status.INVALID_PARAMETER, reason)
    chunk_id = document.draft.before[document.span[passage - 1]]
    chunk = (await read_live(store, [chunk_id]))[chunk_id]
    if target.revision not in ("", _revision(chunk)):
        raise Refused(Status.INVALID_PARAMETER, "It has changed since you saw it. Look again.")
    query = select(edits.c.body).where(
        edits.c.source == document.draft.key, edits.c.document == key
    )
    own = [
        edit
        for row in await store.database.rows(query)
        if keys.wording_digest((edit := decode_edit(row.body)).mine) == keys.wording_digest(chunk)
    ]
    nearest = min(own, key=lambda edit: abs(edit.position - passage + 1), default=None)
    return Found(document, passage - 1, chunk, nearest)


def _revision(chunk: Chunk) -> str:
    return f"{keys.wording_digest(chunk) % 2**64:016x}"
