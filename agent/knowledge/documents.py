"""Finds documents in their sources' drafts, so that a small change reads nothing else."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from agent.knowledge.chunks import Chunk
from agent.knowledge.drafts import Attempt, Draft, Overtaken
from agent.knowledge.store import KnowledgeStore
from protocol.errors import Refused, Status
from storage.knowledge_tables import chunks
from storage.paging import rows_among

_LONG_DOCUMENT = 2000


@dataclass
class Document:
    draft: Draft
    key: int
    span: range
    """Its place in the draft's slots. A document's chunks are always together."""

    def splice(self, start: int, count: int, new: Sequence[Chunk]) -> None:
        """Replace `count` of its chunks. If the length changes, later documents' spans are void."""
        at, was_there = self.span.start + start, bool(self.span)
        self.draft.slots[at : at + count] = new
        self.span = range(self.span.start, self.span.stop + len(new) - count)
        self.draft.documents += bool(self.span) - was_there
        self.draft.is_changed = True


def unknown_id(document_id: str) -> Refused:
    return Refused(Status.NOT_FOUND, f"No FAQ entry or document has the id {document_id[:200]!r}.")


async def find_documents(
    store: KnowledgeStore, attempt: Attempt, document_keys: Sequence[int]
) -> dict[int, list[Document]]:
    """Each key's documents: none if it is unknown, and several if sources share the id."""
    owner = chunks.c["source", "document"]
    sizes = select(*owner, func.count(), func.min(chunks.c.id)).group_by(*owner)
    holders = await rows_among(store.database, sizes, chunks.c.document, document_keys)
    drafts = {draft.key: draft for draft in await attempt.open([row.source for row in holders])}
    shared = Counter(row.document for row in holders)
    found: dict[int, list[Document]] = defaultdict(list)
    for source, key, size, chunk_id in holders:
        draft = drafts[source]
        if size > _LONG_DOCUMENT and shared[key] == 1 and chunk_id in draft.before:
            found[key].append(await _around(store, draft, key, draft.before.index(chunk_id)))
    members = select(chunks.c.id, chunks.c.document)
    rest = [key for key in shared if key not in found]
    rows = await rows_among(store.database, members, chunks.c.document, rest)
    if rows:
        found |= await asyncio.to_thread(_place, drafts.values(), rows)
    return found


async def read_documents(store: KnowledgeStore, documents: Sequence[Document]) -> list[list[Chunk]]:
    """As drafted so far."""
    slots = [each.draft.slots[each.span.start : each.span.stop] for each in documents]
    read = await read_live(store, [slot for own in slots for slot in own if isinstance(slot, int)])
    return [[read[slot] if isinstance(slot, int) else slot for slot in own] for own in slots]


async def read_live(store: KnowledgeStore, ids: Sequence[int]) -> dict[int, Chunk]:
    """For ids from a draft. If any is erased, the draft is out of date."""
    if len(found := await store.read(ids)) < len(ids):
        raise Overtaken
    return found


def _place(drafts: Iterable[Draft], rows: Sequence[Sequence[int]]) -> dict[int, list[Document]]:
    owners = {row[0]: row[1] for row in rows}
    found: dict[int, list[Document]] = defaultdict(list)
    for draft in drafts:
        places: dict[int, list[int]] = defaultdict(list)
        for at, chunk_id in enumerate(draft.before):
            if chunk_id in owners:
                places[owners[chunk_id]].append(at)
        for key, own in places.items():
            found[key].append(Document(draft, key, range(own[0], own[-1] + 1)))
    return found


async def _around(store: KnowledgeStore, draft: Draft, key: int, inside: int) -> Document:
    """Finds a long document's ends by halving, which beats listing its chunks."""

    async def last_before(outside: int) -> int:
        last = inside
        while abs(outside - last) > 1:
            middle = (last + outside) // 2
            owner = select(chunks.c.document).where(chunks.c.id == draft.before[middle])
            if (found := await store.database.value(owner)) is None:
                raise Overtaken
            if found == key:
                last = middle
            else:
                outside = middle
        return last

    return Document(
        draft, key, range(await last_before(-1), await last_before(len(draft.before)) + 1)
    )
