"""Makes a bot's knowledge equal to a site. Each page is a source of its own.

Pages are removed last, and only on evidence: the site said that a page is gone, or a complete
crawl no longer reached it.
"""

from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing

from msgspec.structs import replace
from yarl import URL

from agent.knowledge.crawling.crawl import Crawl
from agent.knowledge.crawling.fetcher import FetchFailed
from agent.knowledge.crawling.networks import EVERYWHERE, Networks
from agent.knowledge.crawling.pages import Finding, Page, Version
from agent.knowledge.crawling.sites import Site, Sites
from agent.knowledge.crawling.urls import is_document
from agent.knowledge.ingest import FAILED, SKIPPED, Report
from agent.knowledge.reading.reader import FileReader, UnreadableFile
from agent.knowledge.replacing import REMOVED, UNCHANGED
from agent.knowledge.store import Source
from protocol.errors import Refused

INCOMPLETE = "incomplete"
_SUSPECT_LOSS = 3
_UNREACHED = "the site no longer links to it"
_COLLAPSED = (
    "all its pages vanished at once, as in an outage, so they are kept; "
    "if they are gone for good, remove the site and add it again"
)


class SiteSync:
    def __init__(
        self, sites: Sites, reader: FileReader, site: Site, allow_private: Networks
    ) -> None:
        self.done = self.total = 0
        self._sites = sites
        self._store = sites.store
        self._reader = reader
        self._site = site
        self._allow_private = EVERYWHERE if site.is_local else allow_private
        self._known: dict[str, Version] = {}
        self._live: dict[str, Source] = {}
        self._alive: set[str] = set()
        self._stale: dict[str, str] = {}  # With the reason.

    async def run(self) -> AsyncGenerator[Report, None]:
        """A report for each page. Raises FetchFailed if the site as a whole cannot be read."""
        site = self._site
        if (address := await self._sites.address(site.id)) is None:
            raise FetchFailed("the site was removed")
        self._known = await self._sites.pages(site.id)
        self._live = {source.location: source for source in await self._store.sources(site.bot)}
        crawl = Crawl(address, site.options, self._allow_private, self._known)
        unreached, has_failed = set(self._known), False
        try:
            async with aclosing(crawl.pages()) as pages:
                async for page in pages:
                    self.done, self.total = crawl.done, crawl.total
                    unreached.discard(page.url)
                    if report := await self._take(page):
                        has_failed |= report.status == FAILED
                        yield report
            self.total = self.done
            if not crawl.gap:
                self._stale |= dict.fromkeys(sorted(unreached), _UNREACHED)
            # Documents often outlast an outage, being served apart.
            is_bare = _count_pages(self._alive) <= 1 and _count_pages(self._stale) >= _SUSPECT_LOSS
            if is_bare or (len(self._alive) <= 1 and len(self._stale) >= _SUSPECT_LOSS):
                raise FetchFailed(_COLLAPSED)
            for report in await self._retire():
                yield report
            if not (self._alive or self._stale):
                raise FetchFailed("no page of it could be read")
        except FetchFailed as failure:
            await self._sites.note_sync(site, str(failure))
            raise
        await self._sites.note_sync(site, crawl.gap or ("some pages failed" if has_failed else ""))
        if crawl.gap:
            yield Report(site.url, INCOMPLETE, reason=f"{crawl.gap}, so pages may be missing")

    async def _take(self, page: Page) -> Report | None:
        url, version = page.url, self._known.get(page.url)
        if page.finding is Finding.NOTHING and version:
            self._stale[url] = page.reason or "it has moved"
            return None
        if page.finding in (Finding.NOTHING, Finding.FAILURE):
            status = FAILED if page.finding is Finding.FAILURE else SKIPPED
            return Report(url, status, reason=page.reason) if page.reason else None
        if version and version.digest and url not in self._live:
            self._alive.add(url)
            return Report(
                url, SKIPPED, reason="it was removed; add the site again to bring it back"
            )
        if page.finding is Finding.NOT_MODIFIED:
            self._alive.add(url)
            return Report(url, UNCHANGED, self._live[url].documents, self._live[url].chunks)
        try:
            return await self._put(page)
        except (UnreadableFile, Refused) as error:
            # A page of links alone, or a download of another kind, is no fault of the site's.
            is_fault = version or is_document(URL(url))
            return Report(url, FAILED if is_fault else SKIPPED, reason=str(error))

    async def _put(self, page: Page) -> Report:
        site, url = self._site, page.url
        chunks = await self._reader.read_bytes(
            page.body, url, url=url, content_type=page.content_type
        )
        if url not in self._known:
            # First, so that no crash leaves a page that belongs to no site.
            await self._sites.note_page(site, url, Version())
        changes = await self._store.put(site.bot, url, chunks)
        if self._known.get(url) != page.version:
            await self._sites.note_page(site, url, page.version)
        if await self._sites.address(site.id) is None:
            await self._sites.remove(site)  # Again, for the page that has just gone in.
            raise FetchFailed("the site was removed")
        self._alive.add(url)
        return Report.of(url, changes, chunks.notes)

    async def _retire(self) -> list[Report]:
        site = self._site
        urls = [url for url in await self._sites.only_its(site, self._stale) if url in self._live]
        retired = await self._store.retire(site.bot, urls)
        await self._sites.forget_pages(site, self._stale)
        return [
            replace(Report.of(url, changes), status=REMOVED, reason=self._stale[url])
            for url, changes in zip(urls, retired, strict=True)
        ]


def _count_pages(urls: Iterable[str]) -> int:
    return sum(not is_document(URL(url)) for url in urls)
