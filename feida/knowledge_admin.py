"""What `feida ingest` and the `feida knowledge` commands do."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from agent.knowledge import edits
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.sites import Sites
from agent.knowledge.crawling.urls import is_web_address
from agent.knowledge.drafts import unknown_source
from agent.knowledge.export import export
from agent.knowledge.files import location_of
from agent.knowledge.graph import blocks
from agent.knowledge.ingest import FAILED, Ingester, Report
from agent.knowledge.items import Target, list_items
from agent.knowledge.reading.reader import FileReader
from feida import knowledge_text as text
from feida.console import note, show, show_json
from feida.progress import progress_bar
from feida.search_text import wait_for_search
from feida.settings import Settings
from feida.site_admin import describe_site, ingest_site, remove_site, sites_named
from feida.wiring import Core, open_core
from storage.errors import OperatorError
from storage.paging import pages

_T = TypeVar("_T")


async def administer(
    settings: Settings,
    bot_id: str,
    job: Callable[["KnowledgeAdmin"], Awaitable[None]],
    *,
    as_json: bool,
) -> bool:
    """Whether all of it went well."""
    async with open_core(settings) as core:
        admin = KnowledgeAdmin(core, core.agent.bot(bot_id).id, as_json=as_json)
        await job(admin)
    return not admin.has_failures


class KnowledgeAdmin:
    def __init__(self, core: Core, bot_id: str, *, as_json: bool) -> None:
        self.has_failures = False
        self._core = core
        self._store = core.knowledge
        self._bot_id = bot_id
        self._as_json = as_json

    async def ingest(self, sources: Sequence[str], options: CrawlOptions) -> None:
        reports: list[Report] = []
        await self._store.sweep()
        async with FileReader() as reader:
            with progress_bar() as on_progress:
                ingester = Ingester(self._store, reader, self._bot_id, on_progress)
                for source in sources:
                    if is_web_address(source):
                        results = ingest_site(ingester, source, options)
                    else:
                        results = ingester.ingest(Path(source))
                    async for report in results:
                        reports.append(report)
                        if not self._as_json:
                            (note if report.reason else _show_line)(text.report(report))
        self.has_failures = any(report.status == FAILED for report in reports)
        if self._as_json:
            show_json(reports)
        elif summary := text.summary(reports):
            _show_line(summary)
        if any(report.chunks for report in reports):
            with progress_bar() as on_progress:
                await wait_for_search(self._core.agent.libraries[self._bot_id], on_progress)

    async def show_sources(self, offset: int, limit: int | None) -> None:
        sources = (await self._store.sources(self._bot_id))[offset:][:limit]
        self._show_all(sources, text.source, "No sources. Add some with `feida ingest`.")

    async def show_sites(self) -> None:
        sites = await Sites(self._store).of(self._bot_id)
        self._show_all(sites, describe_site, "No sites. Add one with `feida ingest URL`.")

    async def show_items(self, source: str, offset: int, limit: int | None) -> None:
        location = await self._location(source)
        items = await list_items(self._store, self._bot_id, location, offset, limit or 2**62)
        self._show_all(items, text.item, "Nothing there.")

    async def remove(self, sources: Sequence[str]) -> None:
        sites = Sites(self._store)
        named = {name: await sites_named(sites, self._bot_id, name) for name in sources}
        others = [name for name, found in named.items() if not found]
        locations = [found for source in others for found in await self._locations(source)]
        reports: list[Report] = []
        with progress_bar() as on_progress:
            for page in pages(unique := list(dict.fromkeys(locations)), 100):
                on_progress(page[0], len(reports), len(unique))
                reports += map(Report.of, page, await self._store.remove_many(self._bot_id, page))
        reports += [await remove_site(sites, site) for found in named.values() for site in found]
        self._show_all(reports, text.report, "")

    async def export(self, path: Path, source: str, *, overwrite: bool) -> None:
        if not overwrite and await asyncio.to_thread(os.path.lexists, path):
            raise OperatorError(f"{path} exists. Choose another name, or add --overwrite.")
        location = source and await self._location(source)
        try:
            with progress_bar() as on_progress:
                done = await export(self._store, self._bot_id, path, location, on_progress)
        except OSError as error:
            raise OperatorError(f"Cannot write {path}: {error.strerror}.") from error
        self._show(done, text.exported(done, path))

    async def add(self, question: str, answer: str, similar: list[str], entry_id: str) -> None:
        item = await edits.add_entry(self._store, self._bot_id, question, answer, similar, entry_id)
        self._show(item, text.item(item))

    async def edit(
        self,
        item_id: str,
        passage: int,
        source: str,
        title: str | None,
        new_text: str | None,
        similar: list[str] | None,
    ) -> None:
        target = Target(item_id, passage, source and await self._location(source))
        item = await edits.change_item(self._store, self._bot_id, target, title, new_text, similar)
        self._show(item, text.item(item))

    async def delete(self, item_id: str, passage: int, source: str) -> None:
        target = Target(item_id, passage, source and await self._location(source))
        await edits.delete_item(self._store, self._bot_id, target)
        self._show({"deleted": item_id}, "Deleted.")

    async def set_blocked(self, ids: Sequence[str], *, is_blocked: bool) -> None:
        await (blocks.block if is_blocked else blocks.unblock)(self._store, self._bot_id, ids)
        done = "blocked" if is_blocked else "unblocked"
        self._show({done: ids}, f"{done.capitalize()}.")

    async def show_blocks(self) -> None:
        found = await blocks.list_blocks(self._store, self._bot_id)
        self._show_all(found, lambda block: block.id, "Nothing is blocked.")

    async def show_edits(self, *, only_conflicts: bool) -> None:
        found = await self._store.edits(self._bot_id, only_conflicts=only_conflicts)
        self._show_all(found, text.edit, "No conflicts." if only_conflicts else "No edits.")

    async def resolve(self, edit_ids: Sequence[str], keep: Literal["mine", "file"]) -> None:
        for edit_id in dict.fromkeys(edit_ids):
            await edits.resolve(self._store, self._bot_id, edit_id, keep)
        whose = "your" if keep == "mine" else "the file's"
        self._show({"resolved": edit_ids, "kept": keep}, f"Kept {whose} version.")

    async def _locations(self, name: str) -> list[str]:
        """The source that is listed so or has that path, or else all those in that folder."""
        known = [source.location for source in await self._store.sources(self._bot_id)]
        if name in known:
            return [name]
        path = await asyncio.to_thread(location_of, name)
        inside = os.path.join(path, "")
        found = [each for each in known if each == path or each.startswith(inside)]
        if not name or not found:  # An unset shell variable must not mean the current folder.
            raise unknown_source(name)
        return found

    async def _location(self, name: str) -> str:
        if len(found := await self._locations(name)) > 1:
            raise OperatorError(f"{name} holds {len(found):,} sources. Name one of them.")
        return found[0]

    def _show(self, value: object, words: str) -> None:
        if self._as_json:
            show_json(value)
        else:
            _show_line(words)

    def _show_all(self, values: Sequence[_T], describe: Callable[[_T], str], if_none: str) -> None:
        self._show(values, "" if self._as_json else "\n".join(map(describe, values)) or if_none)


def _show_line(words: str) -> None:
    show(f"{words}\n")
