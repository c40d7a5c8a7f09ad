"""Knowledge as SQL holds it: each source has a manifest, the ordered ids of its live chunks.

A chunk's content never changes and its id is never reused, so an index follows the store by
comparing ids.
"""

import asyncio
from array import array
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import Executable, delete, func, select

from agent.knowledge import keys, replacing
from agent.knowledge.chunk_rows import PAGE_CHARACTERS, ChunkRows, characters
from agent.knowledge.chunks import Chunk
from agent.knowledge.drafts import Attempt, Draft, change, check_chunk_count
from agent.knowledge.replacing import ADDED, CHANGED, REMOVED, REPLACED, UNCHANGED
from agent.knowledge.replacing import Changes as Changes
from protocol.errors import Refused, Status
from storage.database import Database
from storage.knowledge_tables import chunks, edits, examples, sources
from storage.paging import PAGE_ROWS, pages, rows_among
from storage.tables import bots

MAX_LOCATION_LENGTH = 4096
NO_CONTENT = keys.digest([])
"""The content digest of a source that has no file."""

_T = TypeVar("_T")


class Manifest(Struct):
    source: str
    version: int
    ids: "array[int]"


class Source(Struct):
    location: str
    documents: int
    chunks: int
    updated_at: int
    fingerprint: str


class Content(Struct):
    location: str
    chunks: Sequence[Chunk]
    fingerprint: str = ""
    """Kept for the caller, who can tell by it that a file need not be read again."""


class KnowledgeStore:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._rows = ChunkRows(database)
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def version(self, bot_id: str) -> int:
        if (version := await self.database.value(_version_query(bot_id))) is None:
            raise Refused(Status.NOT_FOUND, "There is no such bot.")
        return int(version)

    async def is_empty(self, bot_id: str) -> bool:
        filled = select(sources.c.id).where(sources.c.bot_id == bot_id, sources.c.chunk_count > 0)
        return await self.database.value(filled.limit(1)) is None

    async def manifests(self, bot_id: str, since: int) -> list[Manifest]:
        """Of the sources changed after that version, as of one moment. A removed one has no ids."""
        query = select(sources.c.id, sources.c.version, sources.c.manifest).where(
            sources.c.bot_id == bot_id, sources.c.version > since
        )
        rows = await self.database.rows(query)
        return [Manifest(key, version, keys.unpack_ids(ids)) for key, version, ids in rows]

    async def read(self, ids: Sequence[int]) -> dict[int, Chunk]:
        """Chunks that have been erased are absent, and then the version has risen."""
        return await self._rows.read(ids)

    async def sources(self, bot_id: str) -> list[Source]:
        shown = sources.c["location", "document_count", "chunk_count", "updated_at", "fingerprint"]
        query = select(*shown).where(sources.c.bot_id == bot_id, sources.c.location != "")
        return [Source(*row) for row in sorted(map(tuple, await self.database.rows(query)))]

    async def first_document_ids(self, bot_id: str, locations: Sequence[str]) -> dict[str, str]:
        """By location, for the sources that hold anything."""
        start = func.substr(sources.c.manifest, 1, len(keys.pack_ids([0, 0, 0])))
        wanted = [keys.source_key(bot_id, location) for location in locations]
        rows = await rows_among(
            self.database, select(sources.c.location, start), sources.c.id, wanted
        )
        owners = {keys.unpack_ids(packed)[0]: location for location, packed in rows if packed}
        return {owners[at]: chunk.document_id for at, chunk in (await self.read([*owners])).items()}

    async def edits(self, bot_id: str, *, only_conflicts: bool = False) -> list[replacing.EditView]:
        query = (
            select(sources.c.location, edits.c.body)
            .join_from(edits, sources, sources.c.id == edits.c.source)
            .where(sources.c.bot_id == bot_id)
        )
        rows = await self.database.rows(
            query.where(edits.c.is_conflict) if only_conflicts else query
        )
        found = [(location, replacing.decode_edit(body)) for location, body in rows]
        found.sort(key=lambda each: (each[0], each[1].document_id, each[1].position))
        return [replacing.EditView.of(edit, location) for location, edit in found]

    async def conflicts(self, bot_id: str) -> dict[str, list[replacing.EditView]]:
        """By source."""
        found = groupby(await self.edits(bot_id, only_conflicts=True), lambda edit: edit.source)
        return {location: list(own) for location, own in found}

    async def put(
        self, bot_id: str, location: str, content: Sequence[Chunk], fingerprint: str = ""
    ) -> Changes:
        """Make `content`, under the operator's edits, all that the bot knows from `location`."""
        return (await self.put_many(bot_id, [Content(location, content, fingerprint)]))[0]

    async def put_many(self, bot_id: str, contents: Sequence[Content]) -> list[Changes]:
        """In one commit, so for a few hundred sources at most, each named once."""
        digests = await asyncio.to_thread(lambda: list(map(_checked_digest, contents)))

        async def plan(attempt: Attempt) -> list[Changes]:
            drafts = await attempt.open([keys.source_key(bot_id, c.location) for c in contents])
            work = list(zip(drafts, contents, digests, strict=True))
            stored = await self._stored([d for d, _, new in work if d.content_digest != new])
            conflicts = await self.conflicts(bot_id) if len(stored) < len(work) else {}
            found = []
            for draft, content, digest in work:
                if draft.key in stored:
                    changes = await self._replace(bot_id, draft, stored[draft.key], content)
                else:
                    changes = Changes(UNCHANGED, draft.documents, len(draft.before))
                    changes.conflicts = conflicts.get(draft.location, [])
                if (draft.fingerprint, draft.content_digest) != (content.fingerprint, digest):
                    draft.fingerprint, draft.content_digest = content.fingerprint, digest
                    draft.is_changed = True
                found.append(changes)
            return found

        return await change(self.database, bot_id, plan)

    async def retire(self, bot_id: str, locations: Sequence[str]) -> list[Changes]:
        """For files or pages that are gone. What the operator reworded stays, as conflicts."""
        found = []
        for page in pages(locations, 100):
            found += await self.put_many(bot_id, [Content(location, ()) for location in page])
        return found

    async def remove(self, bot_id: str, location: str) -> Changes:
        """Erase a source, with its edits and learned matches."""
        return (await self.remove_many(bot_id, [location]))[0]

    async def remove_many(self, bot_id: str, locations: Sequence[str]) -> list[Changes]:
        async def plan(attempt: Attempt) -> list[Changes]:
            await attempt.open([keys.source_key(bot_id, location) for location in locations])
            drafts = [await attempt.open_existing(location) for location in locations]
            await self.draft_removal(drafts)
            return [Changes(REMOVED, removed=len(draft.before)) for draft in drafts]

        return await change(self.database, bot_id, plan)

    async def amend(self, bot_id: str, plan: Callable[[Attempt], Awaitable[_T]]) -> _T:
        """Make a small change. Those of one process queue here, which is cheaper than racing."""
        async with self._turns[bot_id]:
            return await change(self.database, bot_id, plan)

    async def sweep(self) -> None:
        await self._rows.sweep()

    async def draft_removal(self, drafts: Sequence[Draft]) -> None:
        by_key = {draft.key: draft for draft in drafts}
        for draft in drafts:
            draft.location, draft.fingerprint, draft.content_digest = "", "", 0
            draft.slots, draft.documents, draft.inserts, draft.is_changed = [], 0, [], True
        for table in (edits, examples):
            query = select(table.c.id, table.c.source)
            rows = await rows_among(self.database, query, table.c.source, list(by_key))
            # There can be too many for the last transaction, so most go ahead of it.
            for page in pages([row.id for row in rows[PAGE_ROWS:]]):
                async with self.database.brief_transaction() as connection:
                    await connection.execute(delete(table).where(table.c.id.in_(page)))
            for row in rows[:PAGE_ROWS]:
                by_key[row.source].deletes.append((table, row.id))

    async def _stored(self, drafts: Sequence[Draft]) -> dict[str, replacing.Stored]:
        stored = {draft.key: replacing.Stored() for draft in drafts}
        owners = await asyncio.to_thread(lambda: {i: d.key for d in drafts for i in d.before})
        query = select(*chunks.c[replacing.LiveRow._fields])
        for page in pages(list(owners)):
            rows = {
                row[0]: row for row in await rows_among(self.database, query, chunks.c.id, page)
            }
            for chunk_id in filter(rows.__contains__, page):
                stored[owners[chunk_id]].rows.append(replacing.LiveRow(*rows[chunk_id]))
        known = [draft.key for draft in drafts if draft.location]
        for row in await rows_among(self.database, select(edits), edits.c.source, known):
            stored[row.source].edits[row.document].append(replacing.decode_edit(row.body))
        learned = select(*examples.c["source", "document", "query"]).order_by(examples.c.turn)
        for key, document, text in await rows_among(
            self.database, learned, examples.c.source, known
        ):
            stored[key].queries[document].append(text)
        return stored

    async def _replace(
        self, bot_id: str, draft: Draft, stored: replacing.Stored, content: Content
    ) -> Changes:
        is_new, draft.location = not draft.location, content.location
        differences, in_force = await asyncio.to_thread(
            replacing.replace_content, bot_id, draft, stored, content.chunks
        )
        if not content.chunks and not draft.slots:
            await self.draft_removal([draft])
        named = [] if is_new else differences[: replacing.MAX_NAMED_ITEMS]
        removed = await self.read([what for _, what in named if isinstance(what, int)])
        items = []
        for kind, what in named:
            if (chunk := what if isinstance(what, Chunk) else removed.get(what)) is None:
                continue  # Another writer erased it, so this draft will not commit.
            items.append(replacing.ItemChange(kind, chunk.document_id, chunk.title))
        conflicts = [replacing.EditView.of(e, content.location) for e in in_force if e.conflict]
        counts = Counter(kind for kind, _ in differences)
        status = REMOVED if not content.chunks else ADDED if is_new else REPLACED
        if status == REPLACED and draft.slots == list(draft.before) and not draft.deletes:
            status = UNCHANGED
        totals = (counts[ADDED], counts[CHANGED], counts[REMOVED])
        return Changes(status, draft.documents, len(draft.slots), *totals, items, conflicts)


@lru_cache(1024)
def _version_query(bot_id: str) -> Executable:
    """Every search runs it, so it is built once."""
    return select(bots.c.knowledge_version).where(bots.c.id == bot_id)


def _checked_digest(content: Content) -> int:
    if not 0 < len(content.location) <= MAX_LOCATION_LENGTH:
        reason = f"a source's name must have 1 to {MAX_LOCATION_LENGTH:,} characters"
        raise Refused(Status.INVALID_PARAMETER, reason)
    check_chunk_count(len(content.chunks))
    if any(characters(astuple(chunk)) > PAGE_CHARACTERS for chunk in content.chunks):
        reason = f"one of its entries has over {PAGE_CHARACTERS:,} characters"
        raise Refused(Status.INVALID_PARAMETER, reason)
    return keys.digest([keys.digest(page) for page in pages(content.chunks)])
