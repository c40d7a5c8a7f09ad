"""The process that does one import. Its order comes on stdin, and each step goes to stdout."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace
from sqlalchemy import URL

from agent.knowledge.crawling.networks import Networks
from agent.knowledge.files import File
from agent.knowledge.imports.jobs import Job
from agent.knowledge.ingest import Ingester, Report
from agent.knowledge.processes import take_order
from agent.knowledge.reading.reader import FileReader
from agent.knowledge.store import KnowledgeStore
from protocol.errors import Refused
from storage.cluster.leases import LeaseLost, open_in_child
from storage.database import DATABASE_ERRORS, driver_error

log = logging.getLogger(__name__)

_NAMED_CONFLICTS = 20


@dataclass(frozen=True)
class Order:
    database_url: URL
    job: Job
    files: list[File]
    allow_private: Networks


class Step(msgspec.Struct):
    done: int = 0
    total: int = 0
    report: Report | None = None
    failure: str = ""
    """Why the whole import ends here."""


async def _work(order: Order) -> None:
    database = await open_in_child(order.database_url)
    try:
        async with FileReader() as reader:
            steps = _crawl if order.job.site else _upload
            with database.fenced(order.job.fence):
                async for step in steps(order, KnowledgeStore(database), reader):
                    if step.report:
                        step.report.conflicts = step.report.conflicts[:_NAMED_CONFLICTS]
                    _tell(step)
    except LeaseLost:
        _tell(Step())  # Its parent then finds that this attempt no longer counts.
    except Refused as refusal:
        _tell(Step(failure=str(refusal)))
    except DATABASE_ERRORS as error:
        log.error("An import lost the database: %s", driver_error(error))
        sys.exit(1)
    finally:
        await database.close()


async def _upload(order: Order, store: KnowledgeStore, reader: FileReader) -> AsyncIterator[Step]:
    done = 0
    async for report in Ingester(store, reader, order.job.bot).load(order.files):
        shown = replace(report, source=order.files[done].location)
        yield Step(done := done + 1, len(order.files), shown)


async def _crawl(order: Order, store: KnowledgeStore, reader: FileReader) -> AsyncIterator[Step]:
    from agent.knowledge.crawling.fetcher import FetchFailed
    from agent.knowledge.crawling.sites import Sites
    from agent.knowledge.crawling.sync import SiteSync

    sites = Sites(store)
    sync = SiteSync(sites, reader, await sites.get(order.job.site or ""), order.allow_private)
    try:
        async for report in sync.run():
            yield Step(sync.done, sync.total, report)
        yield Step(sync.done, sync.total)
    except FetchFailed as failure:
        yield Step(failure=str(failure))


def _tell(step: Step) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(step) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    asyncio.run(_work(take_order()))
