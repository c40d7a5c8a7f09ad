"""The queue of imports, in the test's own process: its bound, cancelling, and giving up."""

import asyncio
from contextlib import asynccontextmanager

import psutil
import pytest

from agent.bots import ASSISTANT
from agent.knowledge.crawling.networks import EVERYWHERE
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.imports import service
from agent.knowledge.ingest import Report
from feida.settings import Settings
from feida.wiring import open_core
from protocol.errors import Refused
from tests.support.client_base import eventually
from tests.support.website import stall

BOT = ASSISTANT.id


@pytest.fixture
async def imports(tmp_path):
    async with open_core(Settings(data=tmp_path, database_url=None)) as core:
        yield service.Imports(core.knowledge, core.cluster, core.agent, tmp_path, EVERYWHERE)


@asynccontextmanager
async def running(imports):
    await imports.recover()
    task = asyncio.create_task(imports.run())
    yield
    task.cancel()
    await asyncio.wait([task])


async def one_file():
    async def content():
        yield b"Hello."

    yield "a.txt", content()


async def test_jobs_are_bounded_cancelled_and_given_up(
    imports, site, tmp_path, monkeypatch, cold_children
):
    monkeypatch.setattr(service, "MAX_OPEN_JOBS", 1)
    upload = await imports.upload(BOT, one_file())
    with pytest.raises(Refused, match="waiting"):
        await imports.upload(BOT, one_file())
    assert await imports.jobs.start(upload)
    overtaken = await imports.jobs.get(upload.id)
    assert await imports.jobs.start(upload) and await imports.jobs.start(upload)
    assert not await imports.jobs.record(overtaken, Report("a.txt", "added"))

    site["*"] = stall
    crawl = await imports.add_site(BOT, site.url, CrawlOptions())
    before = set(psutil.Process().children())
    async with running(imports):
        await eventually(lambda: site.asked, 60)
        (child,) = set(psutil.Process().children()) - before
        await imports.cancel(crawl)
        assert not child.is_running()
    assert (await imports.jobs.get(crawl.id)).state == "cancelled"
    upload = await imports.jobs.get(upload.id)
    assert upload.state == "failed" and "cut short" in upload.reason
    assert not list((tmp_path / "imports").iterdir())
