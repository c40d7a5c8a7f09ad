"""The addresses that a crawl has still to visit, nearest first, within its bounds."""

from collections import OrderedDict
from collections.abc import Iterable

from yarl import URL

from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.urls import Scope, public

# Room for addresses that robots.txt will turn out to forbid, which cost no request.
_SPARE = 100_000


class Frontier:
    def __init__(self, scope: Scope, options: CrawlOptions, known: Iterable[str]) -> None:
        self.scope = scope
        self.gap = ""
        """Why the crawl may have missed pages. Empty while it is complete."""
        self.room = options.pages
        self._options = options
        self._waiting: OrderedDict[str, tuple[URL, int]] = OrderedDict()
        self._unvisited_known = dict.fromkeys(known)
        self._visited: set[str] = set()

    @property
    def left(self) -> int:
        """An estimate, for progress."""
        return max(min(len(self._waiting), self.room), 0)

    def note_gap(self, reason: str) -> None:
        self.gap = self.gap or reason

    def add(self, urls: Iterable[URL], depth: int) -> None:
        for url in map(self.scope.respelt, filter(self.scope.admits, urls)):
            key = public(url)
            if key in self._waiting or key in self._visited:
                continue
            if depth > self._options.depth:
                self.note_gap(f"the site goes deeper than the limit of {self._options.depth}")
            elif len(self._waiting) + len(self._visited) >= self._options.pages + _SPARE:
                self._note_page_limit()
                return
            else:
                self._waiting[key] = (url, depth)

    def next(self) -> tuple[URL, int] | None:
        """Once pages may have been missed, or room is short, known ones are asked for directly."""
        nearest = next(iter(self._waiting), None)
        is_short = self.room <= len(self._unvisited_known) and nearest not in self._unvisited_known
        if nearest and (is_short or self.room <= 0):
            self._note_page_limit()
        if self.room <= 0:
            return None
        if self.gap and self._unvisited_known and (is_short or not nearest):
            key, _ = self._unvisited_known.popitem()
            return self._waiting.pop(key, (URL(key), self._options.depth))
        return self._waiting.pop(nearest) if nearest else None

    def visit(self, url: URL) -> bool:
        """False if it was visited before."""
        key = public(url)
        self._waiting.pop(key, None)
        self._unvisited_known.pop(key, None)
        is_new = key not in self._visited
        self._visited.add(key)
        return is_new

    def _note_page_limit(self) -> None:
        self.note_gap(f"the site has more pages than the limit of {self._options.pages:,}")
