"""Finds documents in their sources' drafts, so that a small change reads nothing else."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from agent.knowledge.chunk_rows import rows_among
from agent.knowledge.chunks import Chunk
from agent.knowledge.drafts import Attempt, Draft, Overtaken
from agent.knowledge.store import KnowledgeStore
from protocol.errors import Refused, Status
from storage.knowledge_tables import chunks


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
    holders = select(chunks.c.source).distinct()
    found = await rows_among(store.database, holders, chunks.c.document, document_keys)
    drafts = await attempt.open(sorted({row.source for row in found}))
    members = select(chunks.c.id, chunks.c.document)
    rows = await rows_among(store.database, members, chunks.c.document, document_keys)
    return await asyncio.to_thread(lambda: _place(drafts, {row[0]: row[1] for row in rows}))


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


def _place(drafts: Sequence[Draft], owners: dict[int, int]) -> dict[int, list[Document]]:
    found: dict[int, list[Document]] = defaultdict(list)
    for draft in drafts:
        places: dict[int, list[int]] = defaultdict(list)
        for at, chunk_id in enumerate(draft.before):
            if chunk_id in owners:
                places[owners[chunk_id]].append(at)
        for key, own in places.items():
            found[key].append(Document(draft, key, range(own[0], own[-1] + 1)))
    return found
