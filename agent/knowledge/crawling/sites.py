"""The websites that a bot follows, and which pages each has put into its knowledge."""

import hashlib
from collections.abc import Collection
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import BindParameter, ColumnElement, bindparam, delete, func, select, update
from yarl import URL

from agent.knowledge.crawling.networks import EVERYWHERE, PRIVATE, Networks, may_reach
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.pages import Version
from agent.knowledge.crawling.urls import MAX_URL_LENGTH, may_hide_password, public, resolve
from agent.knowledge.store import KnowledgeStore
from messaging.clock import now_ms
from protocol.errors import Refused, Status
from storage.bulk import Bulk
from storage.import_tables import site_pages, sites
from storage.lookout import RENEW_SECONDS
from storage.paging import pages

MAX_SITES = 1000
_MIN_INTERVAL_MS = 1000
_UNCLEAR_LOGIN = (
    "The address has an @ after its host, which may be part of a password. "
    "In a password write / ? # as %2F %3F %23, and anywhere else write @ as %40."
)


class Site(Struct, rename="camel"):
    """Holds no credentials."""

    id: str
    bot: str
    url: str
    options: CrawlOptions
    is_local: bool
    """Added from the command line, so that it may reach any address."""
    pages: int
    synced_at: int | None
    next_sync_at: int | None
    problem: str


# The lookout takes the time only now and then.
_SOON: BindParameter[int] = bindparam(None, callable_=lambda: now_ms() + 2 * RENEW_SECONDS * 1000)
SITES_DUE_SOON = select(sites.c.id).where(sites.c.next_sync_at <= _SOON)


class Sites:
    def __init__(self, store: KnowledgeStore) -> None:
        self.store = store
        self._database = store.database

    async def add(
        self, bot_id: str, address: str, options: CrawlOptions, allow_private: Networks
    ) -> Site:
        """Adding a site again sets its options, and lets in the pages that were removed from it."""
        url = _checked(address, allow_private)
        # Taking one page again must not cut down a crawl that starts there.
        site_id = _key(bot_id, public(url), str(options.depth == 0))
        others = select(func.count()).where(sites.c.bot_id == bot_id, sites.c.id != site_id)
        if await self._database.value(others) >= MAX_SITES:
            raise Refused(Status.INVALID_PARAMETER, f"A bot follows {MAX_SITES:,} sites at most.")
        settings = (msgspec.json.encode(options).decode(), allow_private is EVERYWHERE)
        row = (site_id, bot_id, public(url), str(url), *settings, None, _next_sync(options), "")
        async with self._database.transaction() as connection:
            await Bulk(connection).insert(sites, [row], replace=True)
        live = {source.location for source in await self.store.sources(bot_id)}
        site = await self.get(site_id)
        await self.forget_pages(site, (await self.pages(site_id)).keys() - live)
        return site

    async def get(self, site_id: str) -> Site:
        if found := await self._where(sites.c.id == site_id):
            return found[0]
        raise Refused(Status.NOT_FOUND, "There is no such site.")

    async def of(self, bot_id: str) -> list[Site]:
        return sorted(await self._where(sites.c.bot_id == bot_id), key=lambda site: site.url)

    async def due(self, bot_ids: Collection[str]) -> Site | None:
        """Of those bots' sites, the one whose sync is most overdue."""
        query = select(sites.c.id).where(
            sites.c.next_sync_at <= now_ms(), sites.c.bot_id.in_(bot_ids)
        )
        site_id = await self._database.value(query.order_by(sites.c.next_sync_at).limit(1))
        return await self.get(site_id) if site_id else None

    async def address(self, site_id: str) -> URL | None:
        """With its credentials. None once the site is removed."""
        address = await self._database.value(select(sites.c.address).where(sites.c.id == site_id))
        return URL(address) if address else None

    async def postpone(self, site: Site) -> None:
        await self._update(site, next_sync_at=_next_sync(site.options))

    async def note_sync(self, site: Site, problem: str) -> None:
        await self._update(site, synced_at=now_ms(), problem=problem)

    async def remove(self, site: Site) -> int:
        """Returns how many pages left the knowledge. Cut short, it can be called again."""
        await self._update(site, address="", next_sync_at=None)  # This stops a sync under way.
        locations = await self.only_its(site, await self.pages(site.id))
        live = {source.location for source in await self.store.sources(site.bot)}
        for some in pages(removed := sorted(live.intersection(locations)), 100):
            await self.store.remove_many(site.bot, some)
        async with self._database.transaction() as connection:
            await connection.execute(delete(site_pages).where(site_pages.c.site_id == site.id))
            await connection.execute(delete(sites).where(sites.c.id == site.id))
        return len(removed)

    async def pages(self, site_id: str) -> dict[str, Version]:
        query = select(*site_pages.c["url", "digest", "etag", "modified"])
        rows = await self._database.rows(query.where(site_pages.c.site_id == site_id))
        return {url: Version(*version) for url, *version in rows}

    async def note_page(self, site: Site, url: str, version: Version) -> None:
        row = (site.id, _key(site.bot, url), url, *astuple(version))
        async with self._database.transaction() as connection:
            await Bulk(connection).insert(site_pages, [row], replace=True)

    async def only_its(self, site: Site, urls: Collection[str]) -> list[str]:
        """Those that no other site of the bot holds too."""
        shared: set[str] = set()
        for some in pages([_key(site.bot, url) for url in urls]):
            query = select(site_pages.c.url).where(
                site_pages.c.page.in_(some), site_pages.c.site_id != site.id
            )
            shared.update(row.url for row in await self._database.rows(query))
        return [url for url in urls if url not in shared]

    async def forget_pages(self, site: Site, urls: Collection[str]) -> None:
        for some in pages([_key(site.bot, url) for url in urls]):
            is_gone = (site_pages.c.site_id == site.id) & site_pages.c.page.in_(some)
            async with self._database.transaction() as connection:
                await connection.execute(delete(site_pages).where(is_gone))

    async def _update(self, site: Site, **values: object) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(update(sites).where(sites.c.id == site.id).values(values))

    async def _where(self, condition: ColumnElement[bool]) -> list[Site]:
        count = select(func.count()).where(site_pages.c.site_id == sites.c.id).scalar_subquery()
        return [
            Site(
                row.id,
                row.bot_id,
                row.url,
                msgspec.json.decode(row.options, type=CrawlOptions),
                row.is_local,
                row.pages,
                row.synced_at,
                row.next_sync_at,
                row.problem,
            )
            for row in await self._database.rows(
                select(sites, count.label("pages")).where(condition)
            )
        ]


def _checked(address: str, allow_private: Networks) -> URL:
    if may_hide_password(address):
        raise Refused(Status.INVALID_PARAMETER, _UNCLEAR_LOGIN)
    if (url := resolve(address)) is None:
        reason = f"Give an http:// or https:// address of up to {MAX_URL_LENGTH:,} characters."
        raise Refused(Status.INVALID_PARAMETER, reason)
    # Only for a quick answer: what guards a crawl is the check of each connection.
    with suppress(ValueError):
        if not may_reach(url.host or "", allow_private):
            raise Refused(Status.NO_PERMISSION, f"The site cannot be read: {PRIVATE}.")
    return url


def _next_sync(options: CrawlOptions) -> int | None:
    interval = max(round(options.sync_hours * 3_600_000), _MIN_INTERVAL_MS)
    return now_ms() + interval if options.sync_hours else None


def _key(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]
