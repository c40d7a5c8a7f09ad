"""Reads sitemaps: XML, an index of further sitemaps, or plain text, gzipped or not."""

import asyncio
import gzip
import io
import zlib
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from lxml import etree
from yarl import URL

from agent.knowledge.crawling.fetcher import Fetcher, FetchFailed
from agent.knowledge.crawling.urls import resolve

_MAX_BYTES = 50 * 2**20  # The protocol's own limit.
_MAX_SITEMAPS = 100


@dataclass
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


@dataclass
class Listing:
    sitemap: URL
    pages: list[URL] = field(default_factory=list)
    failure: str = ""


def read_sitemap(data: bytes) -> Sitemap:
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise FetchFailed("its gzip data is damaged") from None
    if len(data) > _MAX_BYTES:
        raise FetchFailed(f"it unpacks to over {_MAX_BYTES >> 20} MB")
    data = data.removeprefix(b"\xef\xbb\xbf").strip()
    if data.startswith(b"http"):
        return Sitemap(data.decode(errors="surrogateescape").split())
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise FetchFailed("it is not well-formed XML") from None
    return Sitemap(
        [loc.text for loc in root.iterfind("{*}url/{*}loc") if loc.text],
        [loc.text for loc in root.iterfind("{*}sitemap/{*}loc") if loc.text],
    )


async def listed_pages(fetcher: Fetcher, first: URL, named: list[str]) -> AsyncIterator[Listing]:
    """From the sitemaps `named` in robots.txt, or else from the usual places."""
    guesses = [] if named else ["sitemap.xml", "/sitemap.xml"]
    found = dict.fromkeys(_resolved(named or guesses, first))
    guessed = len(found) if guesses else 0
    waiting = deque(found)
    for number in range(_MAX_SITEMAPS):
        if not waiting:
            return
        url = waiting.popleft()
        try:
            sitemap = await asyncio.to_thread(read_sitemap, (await fetcher.follow(url)).body)
        except FetchFailed as failure:
            if failure.is_outage or not (number < guessed or failure.is_gone):
                yield Listing(url, failure=str(failure))
            continue
        yield Listing(url, await asyncio.to_thread(_resolved, sitemap.pages, url))
        for inner in _resolved(sitemap.sitemaps[: _MAX_SITEMAPS + 1], url):
            if inner not in found:
                found[inner] = None
                waiting.append(inner)
    if waiting:
        yield Listing(waiting[0], failure=f"only the first {_MAX_SITEMAPS} sitemaps are read")


def _resolved(links: list[str], base: URL) -> list[URL]:
    return [url for link in links if (url := resolve(link, base))]
