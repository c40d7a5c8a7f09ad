"""What a site asks of robots, in robots.txt and on each page."""

import asyncio
import re

from protego import Protego
from yarl import URL

from agent.knowledge.crawling.fetcher import ROBOT_NAME, Fetcher, FetchFailed

_MAX_BYTES = 500 * 1024  # What RFC 9309 asks a crawler to read.
_FOR_ANOTHER_ROBOT = re.compile(rf"\s*(?!{ROBOT_NAME.lower()}|max-|unavailable)[\w-]+\s*:")


class Robots:
    def __init__(self, fetcher: Fetcher, *, obeys: bool) -> None:
        self._fetcher = fetcher
        self._obeys = obeys
        self._rules: dict[URL, Protego] = {}

    async def allows(self, url: URL) -> bool:
        """Raises FetchFailed while robots.txt is out of reach, since it may forbid anything."""
        return not self._obeys or (await self._of(url)).can_fetch(str(url), ROBOT_NAME)

    async def sitemaps(self, url: URL) -> list[str]:
        try:
            return list((await self._of(url)).sitemaps)
        except FetchFailed:  # Only a crawl that ignores robots.txt gets this far without it.
            return []

    def forbidden(self, *directives: str) -> set[str]:
        """Of `noindex` and `nofollow`, those in a page's meta tags and X-Robots-Tag headers."""
        ours = [text for text in map(str.lower, directives) if not _FOR_ANOTHER_ROBOT.match(text)]
        words = set(re.findall(r"(?<![:\w-])(?<!: )\w+", ",".join(ours).replace("feida:", ",")))
        both = {"noindex", "nofollow"} if self._obeys else set()
        return both if "none" in words else both & words

    async def _of(self, url: URL) -> Protego:
        origin = url.origin()
        if origin not in self._rules:
            try:
                body = (await self._fetcher.follow(origin / "robots.txt")).body
            except FetchFailed as failure:
                if failure.is_outage:
                    reason = f"{failure} for robots.txt" if failure.status else str(failure)
                    raise FetchFailed(reason, is_outage=True) from None
                body = b""
            text = body[:_MAX_BYTES].decode("utf-8-sig", "replace")
            rules = self._rules[origin] = await asyncio.to_thread(Protego.parse, text)
            if self._obeys:
                self._fetcher.delay = max(self._fetcher.delay, rules.crawl_delay(ROBOT_NAME) or 0)
        return self._rules[origin]
