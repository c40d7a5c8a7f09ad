"""The one way that knowledge changes: read a source, draft its next version, commit the draft.

New chunks are written first, in short transactions. One last transaction swaps the manifest, but
only if the source is still the version that was read; if not, the work starts again. So a manifest
names only rows of the one before it and rows written for it, and a dropped row is safe to erase.
"""

import asyncio
import random
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar, cast

from msgspec.structs import astuple
from sqlalchemy import Table, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.knowledge import keys
from agent.knowledge.chunk_rows import ChunkRows, NewRow, pages_by_size
from agent.knowledge.chunks import Chunk
from messaging.clock import now_ms
from protocol.errors import Refused, Status
from storage.bulk import Bulk
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.knowledge_tables import chunks, sources
from storage.paging import pages, rows_among
from storage.tables import bots

MAX_SOURCE_CHUNKS = 250_000
"""Keeps a manifest, which is written in one statement, under 3 MB."""

_ATTEMPTS = 20
_HOLD_MS = 20_000
_T = TypeVar("_T")


class Overtaken(Refused):
    def __init__(self) -> None:
        super().__init__(Status.RATE_LIMITED, "Others keep changing this source. Try again.")


def unknown_source(location: str) -> Refused:
    return Refused(Status.NOT_FOUND, f"There is no source {location[:200]!r}.")


@dataclass
class Draft:
    key: str
    location: str = ""
    """Empty if the source does not exist, or is to be removed."""
    version: int = -1
    fingerprint: str = ""
    content_digest: int = 0
    documents: int = 0
    before: Sequence[int] = ()
    slots: list[int | Chunk] = field(default_factory=list)
    """The next manifest: ids from `before`, and chunks to write. Once committed, all are ids."""
    is_changed: bool = False
    deletes: list[tuple[Table, int]] = field(default_factory=list)
    inserts: list[tuple[Table, NewRow]] = field(default_factory=list)
    """Edits and examples, which commit with the manifest."""


class Attempt:
    """One try at changing some of a bot's sources together."""

    def __init__(self, database: Database, bot_id: str, *, is_patient: bool) -> None:
        self.bot_id = bot_id
        self.drafts: dict[str, Draft] = {}
        self._database = database
        self._rows = ChunkRows(database)
        self._is_patient = is_patient

    async def open(self, source_keys: Sequence[str]) -> list[Draft]:
        """Call it before reading anything else of these sources."""
        wanted = [key for key in dict.fromkeys(source_keys) if key not in self.drafts]
        while True:
            found = await rows_among(self._database, select(sources), sources.c.id, wanted)
            if not self._is_patient or all(row.held_until < now_ms() for row in found):
                break
            await asyncio.sleep(0.05)
        self.drafts |= {key: Draft(key) for key in wanted}
        for row in found:
            ids = keys.unpack_ids(row.manifest)
            state = (row.version, row.fingerprint, row.content_digest, row.document_count)
            self.drafts[row.id] = Draft(row.id, row.location, *state, ids, list(ids))
        return [self.drafts[key] for key in source_keys]

    async def open_existing(self, location: str) -> Draft:
        (draft,) = await self.open([keys.source_key(self.bot_id, location)])
        if not draft.location:
            raise unknown_source(location)
        return draft

    async def is_stale(self) -> bool:
        async with self._database.engine.connect() as connection:
            return await _any_stale(connection, list(self.drafts.values()))

    async def commit(self) -> None:
        drafts = [draft for draft in self.drafts.values() if draft.is_changed]
        if not drafts:
            return
        new_pages, dropped = await asyncio.to_thread(self._number, drafts)
        last_page = new_pages.pop() if new_pages else []
        first = keys.new_id()
        listings = list(range(first, first + len(new_pages)))
        try:
            for page, listing in zip(new_pages, listings, strict=True):
                await self._rows.stage(page, listing)
            async with self._database.transaction() as connection:
                await self._swap(connection, drafts)
                if not await self._rows.adopt(connection, listings):
                    raise Overtaken
                await Bulk(connection).insert(chunks, last_page)
                loose = await self._rows.drop(connection, dropped)
        except Exception:
            # Safe even if the commit took effect, since the listings went with it.
            with suppress(*DATABASE_ERRORS):
                await self._rows.erase(listings)
            raise
        with suppress(*DATABASE_ERRORS):  # The change stands, and a sweep will finish this.
            await self._rows.erase(loose)

    async def hold(self, until: int) -> None:
        """Ask other writers to wait, or a stream of small changes could starve a large one."""
        for page in pages(sorted(self.drafts)):
            async with self._database.transaction() as connection:
                await connection.execute(
                    update(sources).where(sources.c.id.in_(page)).values(held_until=until)
                )

    def _number(self, drafts: list[Draft]) -> tuple[list[list[NewRow]], list[int]]:
        """Gives new chunks their ids. Returns their rows, and the ids that are dropped."""
        ids = count(keys.new_id())
        rows: list[NewRow] = []
        dropped: list[int] = []
        for draft in drafts:
            check_chunk_count(len(draft.slots), len(draft.before))
            for at, slot in enumerate(draft.slots):
                if isinstance(slot, Chunk):
                    draft.slots[at] = chunk_id = next(ids)
                    document = keys.document_key(self.bot_id, slot.document_id)
                    digests = (document, keys.chunk_digest(slot), keys.wording_digest(slot))
                    rows.append((chunk_id, draft.key, *digests, *astuple(slot)))
            kept = set(draft.slots)
            dropped += [chunk_id for chunk_id in draft.before if chunk_id not in kept]
        return pages_by_size(rows), dropped

    async def _swap(self, connection: AsyncConnection, drafts: list[Draft]) -> None:
        # First, because the bot's row is the lock that orders its writers.
        version = await raise_version(connection, self.bot_id)
        if await _any_stale(connection, drafts):
            raise Overtaken
        for rows in pages_by_size([self._source_row(draft, version) for draft in drafts]):
            await Bulk(connection).insert(sources, rows, replace=True)
        deletes = [entry for draft in drafts for entry in draft.deletes]
        inserts = [entry for draft in drafts for entry in draft.inserts]
        for table in {table for table, _ in (*deletes, *inserts)}:
            for ids in pages([row_id for of, row_id in deletes if of is table]):
                await connection.execute(delete(table).where(table.c.id.in_(ids)))
            for rows in pages_by_size([row for of, row in inserts if of is table]):
                await Bulk(connection).insert(table, rows)

    def _source_row(self, draft: Draft, version: int) -> NewRow:
        manifest = keys.pack_ids(cast(list[int], draft.slots))
        content = (draft.fingerprint, draft.content_digest, draft.documents, len(draft.slots))
        return (draft.key, self.bot_id, version, draft.location, *content, now_ms(), 0, manifest)


async def raise_version(connection: AsyncConnection, bot_id: str) -> int:
    """Every search reads it, so every process sees the change at its next one."""
    is_bot, version = bots.c.id == bot_id, bots.c.knowledge_version
    await connection.execute(update(bots).where(is_bot).values(knowledge_version=version + 1))
    if (raised := await connection.scalar(select(version).where(is_bot))) is None:
        raise Refused(Status.NOT_FOUND, "There is no such bot.")
    return int(raised)


async def _any_stale(connection: AsyncConnection, drafts: list[Draft]) -> bool:
    for page in pages(drafts):
        found = await connection.execute(
            select(sources.c.id, sources.c.version).where(
                sources.c.id.in_([draft.key for draft in page])
            )
        )
        current = {row.id: row.version for row in found}
        if any(current.get(draft.key, -1) != draft.version for draft in page):
            return True
    return False


def check_chunk_count(chunk_count: int, before: int = 0) -> None:
    if chunk_count > max(MAX_SOURCE_CHUNKS, before):
        raise Refused(
            Status.INVALID_PARAMETER,
            f"it makes {chunk_count:,} chunks, over the limit of {MAX_SOURCE_CHUNKS:,}; split it",
        )


async def change(database: Database, bot_id: str, plan: Callable[[Attempt], Awaitable[_T]]) -> _T:
    """Run `plan` and commit its drafts, again if another writer got there first."""
    holder: Attempt | None = None
    try:
        for number in range(_ATTEMPTS):
            attempt = Attempt(database, bot_id, is_patient=holder is None)
            try:
                result = await plan(attempt)
                await attempt.commit()
                return result
            except Refused as error:
                # A refusal may rest on having read parts of two versions.
                if not isinstance(error, Overtaken) and not await attempt.is_stale():
                    raise
            except DATABASE_ERRORS as error:
                if not is_conflict(error):
                    raise
            await (holder := attempt).hold(now_ms() + _HOLD_MS)
            await asyncio.sleep(random.uniform(0, 0.01 * number))
        raise Overtaken
    finally:
        if holder is not None:
            with suppress(*DATABASE_ERRORS):
                await holder.hold(0)
