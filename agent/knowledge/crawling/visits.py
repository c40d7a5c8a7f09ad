"""Visits one address: follows its redirects, and decides what its reply is worth."""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus

from yarl import URL

from agent.knowledge.crawling.fetcher import MAX_REDIRECTS, Fetcher, FetchFailed, Reply
from agent.knowledge.crawling.frontier import Frontier
from agent.knowledge.crawling.outline import Outline, outline_of
from agent.knowledge.crawling.pages import Finding, Page, Version
from agent.knowledge.crawling.robots import Robots
from agent.knowledge.crawling.urls import Scope, is_document, public
from agent.knowledge.reading.limits import UnreadableFile

NEEDS_SCRIPTS = "it needs JavaScript to show its text; save it from a browser and add the file"
FORBIDDEN = "robots.txt forbids it"
_TEMPORARY = (HTTPStatus.FOUND, HTTPStatus.SEE_OTHER, HTTPStatus.TEMPORARY_REDIRECT)


class Visitor:
    def __init__(
        self, fetcher: Fetcher, robots: Robots, frontier: Frontier, known: Mapping[str, Version]
    ) -> None:
        self.has_entered = False
        """Whether the first page has answered."""
        self._fetcher = fetcher
        self._robots = robots
        self._frontier = frontier
        self._known = known
        self._originals: dict[str, str] = {}  # The first address seen with each digest.
        self._taken: set[str] = set()

    async def visit(self, url: URL, depth: int, *, is_canonical: bool = False) -> list[Page]:
        """A page for each address that was asked for on the way."""
        pages: list[Page] = []
        self._frontier.visit(url)
        try:
            for _ in range(MAX_REDIRECTS):
                if not await self._robots.allows(url):
                    return [*pages, Page(public(url), Finding.NOTHING, FORBIDDEN)]
                self._frontier.room -= not pages
                reply = await self._fetch(url)
                if (target := reply.moved_to) is None:
                    found = await self._judge(url, depth, reply, is_canonical)
                    return [page for page in pages if page.url != public(url)] + found
                if self.has_entered and not self._frontier.scope.admits(target):
                    return [*pages, self._left_the_site(url, reply)]
                pages.append(Page(public(url), Finding.NOTHING))
                # A site may send a visitor back to the same address with a cookie.
                is_back = any(page.url == public(target) for page in pages)
                if not self._frontier.visit(target) and not is_back:
                    return pages
                url = target
            raise FetchFailed("it redirects without end")
        except (FetchFailed, UnreadableFile) as failure:
            return self._failed(url, failure, pages)

    async def _fetch(self, url: URL) -> Reply:
        conditions = self._known.get(public(url), Version()).conditions
        reply = await self._fetcher.get(url, conditions)
        if reply.moved_to and is_document(url) and not self._frontier.scope.admits(reply.moved_to):
            return await self._fetcher.follow(reply.moved_to)  # Its file lies on a CDN.
        if reply.status == HTTPStatus.NOT_MODIFIED and not conditions:
            raise FetchFailed("the site answered HTTP 304 unasked")
        return reply

    async def _judge(self, url: URL, depth: int, reply: Reply, is_canonical: bool) -> list[Page]:
        if not self.has_entered:
            self.has_entered = True
            self._frontier.scope = Scope(url, self._frontier.scope.within)
        key, outline = public(url), Outline()
        if reply.status == HTTPStatus.NOT_MODIFIED:
            return [self._unless_copy(Page(key, Finding.NOT_MODIFIED, version=self._known[key]))]
        if not reply.body:
            if key in self._known:
                raise FetchFailed("the site sent an empty page")
            return [Page(key, Finding.NOTHING, "it holds no text")]
        if is_html := _is_html(reply):
            outline = await asyncio.to_thread(outline_of, reply.body, url, reply.content_type)
        forbidden = self._robots.forbidden(
            outline.robots, *reply.headers.getall("X-Robots-Tag", ())
        )
        if "nofollow" not in forbidden:
            self._frontier.add(outline.links, depth + 1)
        if "noindex" in forbidden:
            return [Page(key, Finding.NOTHING, "it is marked noindex")]
        if outline.needs_scripts:
            raise UnreadableFile(NEEDS_SCRIPTS)
        before: list[Page] = []
        if not is_canonical and (canonical := self._canonical_of(url, outline)):
            if self._frontier.room > 0 and self._frontier.visit(canonical):
                before = await self.visit(canonical, depth, is_canonical=True)
            if public(canonical) in self._taken:
                return [*before, Page(key, Finding.NOTHING, f"it is a copy of {public(canonical)}")]
        version = Version.of_page(outline.text) if is_html else Version.of_document(reply)
        page = Page(key, Finding.CONTENT, "", reply.content_type, reply.body, version)
        return [*before, self._unless_copy(page)]

    def _canonical_of(self, url: URL, outline: Outline) -> URL | None:
        scope = self._frontier.scope
        if outline.canonical is None or not scope.admits(outline.canonical):
            return None
        canonical = scope.respelt(outline.canonical)
        # Templates often name the home page on every page, and a list's first page on its others.
        is_home = canonical.path in ("/", scope.first.path) and canonical.path != url.path
        is_later_page = not {"page", "p"}.isdisjoint(url.query.keys() - canonical.query.keys())
        return None if is_home or is_later_page or public(canonical) == public(url) else canonical

    def _unless_copy(self, page: Page) -> Page:
        self._taken.add(page.url)
        original = self._originals.setdefault(page.version.digest, page.url)
        if original == page.url:
            return page
        return Page(page.url, Finding.NOTHING, f"it is a copy of {original}")

    def _left_the_site(self, url: URL, reply: Reply) -> Page:
        if reply.status in _TEMPORARY and public(url) in self._known:  # To a login, most likely.
            raise FetchFailed("it redirects out of the site for now")
        return Page(public(url), Finding.NOTHING, "it redirects out of the site")

    def _failed(self, url: URL, failure: Exception, hops: list[Page]) -> list[Page]:
        key, reason = public(url), str(failure)
        was_known = any(address in self._known for address in (key, *(hop.url for hop in hops)))
        if isinstance(failure, FetchFailed) and failure.is_gone:
            self._frontier.room += was_known  # It makes way for another.
            return [*hops, Page(key, Finding.NOTHING, reason)]
        is_outage = isinstance(failure, FetchFailed) and failure.is_outage
        if (is_outage or was_known) and not is_document(url):
            self._frontier.note_gap("a page could not be read")
        kept = [Page(hop.url, Finding.FAILURE) for hop in hops if hop.url != key]
        return [*kept, Page(key, Finding.FAILURE, reason)]


def _is_html(reply: Reply) -> bool:
    if reply.content_type:
        return "html" in reply.content_type.lower().partition(";")[0]
    return reply.body[:100].lstrip().startswith(b"<")
