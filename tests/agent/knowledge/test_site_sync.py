"""Syncing a site again: what is removed, and what an outage must not remove."""

import pytest

from agent.knowledge.chunks import Chunk
from agent.knowledge.crawling.fetcher import FetchFailed
from agent.knowledge.crawling.networks import EVERYWHERE
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.sites import Sites
from agent.knowledge.crawling.sync import SiteSync
from agent.knowledge.reading.reader import Reading
from storage.import_tables import site_pages, sites
from tests.support.knowledge import BOT
from tests.support.website import page, redirect, reply

ALL = {"/", "/hub", "/leaf", "/a", "/b"}


class VerbatimReader:
    """Spares these tests a child process. The API's tests use the real reader."""

    async def read_bytes(self, data, name, **_):
        return Reading([Chunk(name, "", data.decode())])


class Follower:
    def __init__(self, store, website):
        self.sites, self.store, self.url = Sites(store), store, website.url

    async def add(self, path="/", **options):
        options = CrawlOptions(delay=0, **options)
        self.site = await self.sites.add(BOT, self.url + path, options, EVERYWHERE)
        return await self.sync()

    async def sync(self):
        reports = SiteSync(self.sites, VerbatimReader(), self.site, []).run()
        return {each.source.removeprefix(self.url): each.status async for each in reports}

    async def known(self):
        return {each.location.removeprefix(self.url) for each in await self.store.sources(BOT)}


@pytest.fixture
async def follower(knowledge, site):
    async with knowledge.database.transaction() as connection:
        for table in (sites, site_pages):
            await connection.execute(table.delete())
    site["/"], site["/hub"] = page("Home", "/hub", "/a", "/b"), page("Hub", "/leaf")
    site.update({path: page(path) for path in ("/leaf", "/a", "/b")})
    follower = Follower(knowledge, site)
    assert await follower.add() == dict.fromkeys(ALL, "added")
    return follower


async def test_pages_that_are_edited_gone_or_unlinked_follow_the_site(follower, site):
    site.update({"/hub": page("Hub, with no links"), "/a": 410})
    assert await follower.sync() == {
        **dict.fromkeys(["/", "/b"], "unchanged"),
        "/hub": "replaced",
        "/a": "removed",
        "/leaf": "removed",
    }
    assert await follower.known() == {"/", "/hub", "/b"}


async def test_no_outage_or_bound_removes_a_page(follower, site, other_site):
    for broken in (500, 403, 429, reply(b""), redirect(other_site.url + "/login", 302)):
        site["/hub"] = broken
        statuses = await follower.sync()
        assert (statuses["/hub"], statuses["/leaf"]) == ("failed", "unchanged")
    assert (await follower.add(pages=2))["/"] == "incomplete"
    await follower.add()
    other_site["/"] = page("This domain is for sale")
    for everything in (503, 404, page("Back soon"), redirect(other_site.url)):
        site.clear()
        site["*"] = everything
        with pytest.raises(FetchFailed):
            await follower.sync()
    assert await follower.known() == ALL
    assert (await follower.sites.get(follower.site.id)).problem


async def test_a_site_over_its_limit_still_loses_deleted_pages_and_does_not_grow(follower, site):
    site["/"] = page("Home", *(f"/new{number}" for number in range(9)), "/hub", "/b")
    site.update({f"/new{number}": page(number) for number in range(9)} | {"/a": 404})
    await follower.add(pages=5)
    assert await follower.known() == ALL - {"/a"} | {"/new0"}


async def test_an_unchanged_document_is_not_downloaded_again(follower, site):
    site["/a"], site["/terms.csv"] = (
        page("A", "/terms.csv"),
        reply("old", kind="text/csv", ETag="1"),
    )
    await follower.sync()
    site["/terms.csv"] = reply("never sent", kind="text/csv", ETag="1")
    assert (await follower.sync())["/terms.csv"] == "unchanged"
    site["/terms.csv"] = reply("new", kind="text/csv", ETag="2")
    assert (await follower.sync())["/terms.csv"] == "replaced"


async def test_a_removed_page_stays_out_and_a_shared_one_outlives_its_site(follower, site):
    await follower.store.remove(BOT, site.url + "/b")
    assert (await follower.sync())["/b"] == "skipped"
    assert (await follower.add())["/b"] == "added"
    whole = follower.site
    assert await follower.add("/a", depth=0) == {"/a": "unchanged"}
    assert await follower.sites.remove(whole) == 4
    assert await follower.known() == {"/a"}
    site["/a"] = 404
    assert await follower.sync() == {"/a": "removed"}
