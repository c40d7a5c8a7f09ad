"""What the commands do with websites."""

from collections.abc import AsyncIterator
from datetime import datetime

from agent.knowledge.crawling.networks import EVERYWHERE
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.sites import Site, Sites
from agent.knowledge.crawling.urls import may_hide_password, public, resolve
from agent.knowledge.ingest import FAILED, Ingester, Report
from agent.knowledge.replacing import REMOVED
from protocol.errors import Refused


async def ingest_site(ingester: Ingester, url: str, options: CrawlOptions) -> AsyncIterator[Report]:
    from agent.knowledge.crawling.fetcher import FetchFailed
    from agent.knowledge.crawling.sync import SiteSync

    sites = Sites(ingester.store)
    try:
        site = await sites.add(ingester.bot_id, url, options, EVERYWHERE)
    except Refused as refusal:
        # What cannot be parsed may hold a password anywhere.
        parsed = None if may_hide_password(url) else resolve(url)
        shown = public(parsed) if parsed else "a web address"
        yield Report(shown, FAILED, reason=str(refusal))
        return
    sync = SiteSync(sites, ingester.reader, site, EVERYWHERE)
    ingester.on_progress(site.url, 0, 0)
    try:
        async for report in sync.run():
            ingester.on_progress(report.source, sync.done, sync.total)
            yield report
    except FetchFailed as failure:
        if not await sites.pages(site.id):  # A mistyped address is not worth syncing.
            await sites.remove(site)
        yield Report(site.url, FAILED, reason=str(failure))


async def sites_named(sites: Sites, bot_id: str, name: str) -> list[Site]:
    """By id or by address."""
    url = public(parsed) if (parsed := resolve(name)) else ""
    return [site for site in await sites.of(bot_id) if name == site.id or url == site.url]


async def remove_site(sites: Sites, site: Site) -> Report:
    pages = await sites.remove(site)
    return Report(site.url, REMOVED, reason=f"the site, with {pages:,} of its pages")


def describe_site(site: Site) -> str:
    facts = [f"{site.pages:,} page{'' if site.pages == 1 else 's'}"]
    if site.synced_at:
        facts.append(f"synced {_time(site.synced_at)}")
    facts.append(f"next {_time(site.next_sync_at)}" if site.next_sync_at else "not scheduled")
    return f"{site.url}: {', '.join(facts)}" + (f"\n  {site.problem}" if site.problem else "")


def _time(ms: int) -> str:
    return f"{datetime.fromtimestamp(ms / 1000):%Y-%m-%d %H:%M}"
