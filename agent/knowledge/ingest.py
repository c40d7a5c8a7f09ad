"""Loads files and folders into a bot's knowledge. Each file succeeds or fails alone."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from msgspec import Struct
from msgspec.structs import astuple

from agent.knowledge.files import File, fingerprint, list_folder, printable
from agent.knowledge.reading.reader import FileReader, Reading, UnreadableFile, is_readable
from agent.knowledge.replacing import UNCHANGED, Changes, EditView, ItemChange
from agent.knowledge.store import Content, KnowledgeStore, Source
from protocol.errors import Refused
from storage.paging import PAGE_ROWS, pages

FAILED = "failed"
SKIPPED = "skipped"
_FILES_A_COMMIT = 100


class Report(Struct, omit_defaults=True):
    """What became of one source. Its middle fields are those of `Changes`."""

    source: str
    status: str
    documents: int = 0
    chunks: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    items: list[ItemChange] = []
    conflicts: list[EditView] = []
    reason: str = ""
    notes: list[str] = []
    """What was left out of a file that was otherwise read."""

    @classmethod
    def of(cls, source: str, changes: Changes, notes: Sequence[str] = ()) -> "Report":
        report = cls(source, *astuple(changes))
        report.notes += notes
        return report


@dataclass
class Ingester:
    store: KnowledgeStore
    reader: FileReader
    bot_id: str
    on_progress: Callable[[str, int, int], None] = lambda *_: None
    """Told the file in hand, how many are done, and how many there are."""

    async def ingest(self, root: Path) -> AsyncIterator[Report]:
        """A file, or a folder, whose deleted files are then removed."""
        known = {source.location: source for source in await self.store.sources(self.bot_id)}
        if not await asyncio.to_thread(os.path.isdir, root):
            async for report in self._load([await asyncio.to_thread(File.at, root)], known):
                yield report
            return
        folder = await asyncio.to_thread(list_folder, root)
        for error in folder.errors:
            yield Report(printable(error.filename), FAILED, reason=error.strerror or str(error))
        for link in folder.links:
            yield Report(printable(link), SKIPPED, reason="a link to a folder; ingest it by name")
        async for report in self._load(folder.files, known, skip_unknown=True):
            yield report
        if not any(is_readable(file.path) for file in folder.files):
            # An empty folder is more often a disk that is not mounted than a wish to forget it all.
            if not folder.errors:
                reason = "it holds no files that can be read, so nothing was changed"
                yield Report(printable(root), FAILED, reason=reason)
            return
        gone = await asyncio.to_thread(folder.deleted, known)
        for location, changes in zip(gone, await self.store.retire(self.bot_id, gone), strict=True):
            yield Report.of(location, changes)

    async def load(self, files: Sequence[File]) -> AsyncIterator[Report]:
        """A report for each file, in order."""
        known = {source.location: source for source in await self.store.sources(self.bot_id)}
        async for report in self._load(files, known):
            yield report

    async def _load(
        self, files: Sequence[File], known: dict[str, Source], *, skip_unknown: bool = False
    ) -> AsyncIterator[Report]:
        """Small files share a commit, which costs more than reading them does."""
        conflicts = await self.store.conflicts(self.bot_id) if known else {}
        done = 0
        for page in pages(files, _FILES_A_COMMIT):
            waiting: list[tuple[File, Content | Report]] = []
            chunk_count = 0
            old_ids = await self.store.first_document_ids(
                self.bot_id, [file.location for file in page if file.location in known]
            )
            for file, mark in zip(page, await asyncio.to_thread(_fingerprints, page), strict=True):
                self.on_progress(file.shown, done, len(files))
                done += 1
                old = known.get(file.location)
                outcome: Content | Report
                if skip_unknown and not is_readable(file.path):
                    outcome = Report(file.shown, SKIPPED, reason="this kind of file is not read")
                elif old and mark and old.fingerprint == mark:
                    outcome = Report(file.shown, UNCHANGED, old.documents, old.chunks)
                    outcome.conflicts = conflicts.get(file.location, [])
                else:
                    outcome = await self._read(file, mark, old_ids.get(file.location, ""))
                waiting.append((file, outcome))
                chunk_count += len(outcome.chunks) if isinstance(outcome, Content) else 0
                if chunk_count >= PAGE_ROWS or file is page[-1]:
                    for report in await self._commit(waiting):
                        yield report
                    waiting, chunk_count = [], 0

    async def _read(self, file: File, mark: str, old_id: str) -> Content | Report:
        try:
            chunks = await self.reader.read(file.path, file.name_in(old_id))
            # With no fingerprint it is read each time, so its notes show until it is mended.
            return Content(file.location, chunks, "" if chunks.notes else mark)
        except UnreadableFile as error:
            return Report(file.shown, FAILED, reason=str(error))

    async def _commit(self, waiting: list[tuple[File, Content | Report]]) -> list[Report]:
        read = [(file, outcome) for file, outcome in waiting if isinstance(outcome, Content)]
        marks = await asyncio.to_thread(_fingerprints, [file for file, _ in read])
        for (_, content), mark in zip(read, marks, strict=True):
            if mark != content.fingerprint:  # It was saved again while it was being read.
                content.fingerprint = ""
        try:
            changes = iter(await self.store.put_many(self.bot_id, [each for _, each in read]))
        except Refused as error:
            if len(waiting) == 1:
                return [Report(waiting[0][0].shown, FAILED, reason=str(error))]
            return [report for one in waiting for report in await self._commit([one])]
        return [
            outcome
            if isinstance(outcome, Report)
            else Report.of(file.shown, next(changes), cast(Reading, outcome.chunks).notes)
            for file, outcome in waiting
        ]


def _fingerprints(files: Sequence[File]) -> list[str]:
    return [fingerprint(file) if is_readable(file.path) else "" for file in files]
