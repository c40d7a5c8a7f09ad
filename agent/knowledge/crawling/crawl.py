"""A bounded crawl of one site: its first page, its sitemaps, then the links, breadth first."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing

from yarl import URL

from agent.knowledge.crawling.fetcher import Fetcher, FetchFailed
from agent.knowledge.crawling.frontier import Frontier
from agent.knowledge.crawling.networks import Networks
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.pages import Finding, Page, Version
from agent.knowledge.crawling.robots import Robots
from agent.knowledge.crawling.sitemaps import listed_pages
from agent.knowledge.crawling.urls import Scope, is_document, is_same_site, is_sitemap, public
from agent.knowledge.crawling.visits import Visitor


class Crawl:
    def __init__(
        self, url: URL, options: CrawlOptions, allow_private: Networks, known: Mapping[str, Version]
    ) -> None:
        """`known` holds the pages that the last crawl left in the knowledge."""
        self.done = 0
        self.is_single = options.depth == 0 or is_document(url)
        self._first = url
        self._options = options
        self._allow_private = allow_private
        self._known = known
        self._frontier = Frontier(Scope(url, options.within), options, known)

    @property
    def total(self) -> int:
        """As far as is known yet."""
        return self.done + (0 if self.is_single else self._frontier.left)

    @property
    def gap(self) -> str:
        """Why pages may have been missed. If empty at the end, every reachable page was yielded."""
        return "" if self.is_single else self._frontier.gap

    async def pages(self) -> AsyncGenerator[Page, None]:
        """Raises FetchFailed, before any page, if the site cannot be entered."""
        deadline = asyncio.get_running_loop().time() + self._options.minutes * 60
        out_of_time = f"the crawl reached its limit of {self._options.minutes:g} minutes"
        async with aclosing(self._steps()) as steps:
            while True:
                try:
                    async with asyncio.timeout_at(deadline):
                        pages = await anext(steps, None)
                except TimeoutError:
                    if not self.done:
                        raise FetchFailed(out_of_time) from None
                    self._frontier.gap = out_of_time
                    return
                if pages is None:
                    return
                for page in pages:
                    yield page

    async def _steps(self) -> AsyncGenerator[list[Page], None]:
        frontier = self._frontier
        async with aclosing(Fetcher(self._first, self._options, self._allow_private)) as fetcher:
            robots = Robots(fetcher, obeys=self._options.obey_robots)
            visitor = Visitor(fetcher, robots, frontier, self._known)
            if is_sitemap(self._first):
                visitor.has_entered, self.is_single = True, False
                if (failures := await self._list(fetcher, [str(self._first)])) and not self.total:
                    raise FetchFailed(failures[0].reason)
                yield failures
            else:
                pages = await visitor.visit(self._first, 0)
                self._check_entry(pages[-1], visitor.has_entered)
                self.done += 1
                yield pages
                if self.is_single:
                    return
                yield await self._list(fetcher, await robots.sitemaps(frontier.scope.first))
            while waiting := frontier.next():
                pages = await visitor.visit(*waiting)
                self.done += 1
                yield pages

    def _check_entry(self, page: Page, has_entered: bool) -> None:
        # A whole site that answers 404 is more likely broken than gone.
        if not has_entered and not (self.is_single and page.url in self._known):
            raise FetchFailed(page.reason)
        landed = self._frontier.scope.first
        hosts = [self._first, *map(URL, self._known)]
        if self._known and not any(is_same_site(landed, host) for host in hosts):
            raise FetchFailed(f"it now redirects to another site, {landed.origin()}")

    async def _list(self, fetcher: Fetcher, named: list[str]) -> list[Page]:
        failures = []
        async for listing in listed_pages(fetcher, self._frontier.scope.first, named):
            await asyncio.to_thread(self._frontier.add, listing.pages, min(self._options.depth, 1))
            if listing.failure:
                self._frontier.note_gap("a sitemap could not be read")
                failures.append(Page(public(listing.sitemap), Finding.FAILURE, listing.failure))
        return failures
