"""Queues imports and runs them: one upload and one crawl at a time, each kind in order.

So a long crawl holds up no upload, and of two uploads with one name the later wins.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from agent.knowledge.crawling.networks import Networks
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.sites import Site, Sites
from agent.knowledge.files import File
from agent.knowledge.imports.child import Order
from agent.knowledge.imports.jobs import Job, Jobs, Kind, State, new_job_id
from agent.knowledge.imports.process import ProcessLost, steps_of
from agent.knowledge.imports.uploads import Incoming, Uploads
from agent.knowledge.ingest import FAILED
from agent.knowledge.store import KnowledgeStore
from agent.service import Agent
from messaging.periodic import repeat
from protocol.errors import Refused, Status

log = logging.getLogger(__name__)

MAX_OPEN_JOBS = 100
_MAX_ATTEMPTS = 3
_POLL_SECONDS = 2
_CUT_SHORT = f"it was cut short {_MAX_ATTEMPTS} times, by restarts or crashes"


class Imports:
    def __init__(
        self, store: KnowledgeStore, agent: Agent, data_folder: Path, allow_private: Networks
    ) -> None:
        self._database = store.database
        self.sites = Sites(store)
        self.jobs = Jobs(store.database)
        self._uploads = Uploads(data_folder)
        self._allow_private = allow_private
        self._agent = agent
        self._arriving = 0
        self._queueing = asyncio.Lock()
        self._has_work = {kind: asyncio.Event() for kind in Kind}
        self._running: dict[str, asyncio.Task[None]] = {}

    async def recover(self) -> None:
        """Call before serving. Clears the files that a crash left with no job."""
        await self._uploads.keep_only({job.id for job in await self.jobs.open(Kind.UPLOAD)})
        for has_work in self._has_work.values():
            has_work.set()

    async def run(self) -> None:
        """Until cancelled. A job that this cuts short starts again at the next call."""
        async with asyncio.TaskGroup() as lanes:
            for kind in Kind:
                lanes.create_task(repeat(partial(self._work_through, kind), 0))

    async def upload(self, bot_id: str, incoming: Incoming) -> Job:
        job_id = new_job_id()
        self._arriving += 1
        try:
            _check_room(len(await self.jobs.open(Kind.UPLOAD)) + self._arriving - 1)
            names = await self._uploads.receive(job_id, incoming)
            job = Job(job_id, bot_id, Kind.UPLOAD, names[0], total=len(names))
            await self.jobs.add(job, names)
        except BaseException:
            await self._uploads.discard(job_id)
            raise
        finally:
            self._arriving -= 1
        self._has_work[Kind.UPLOAD].set()
        return job

    async def add_site(self, bot_id: str, url: str, options: CrawlOptions) -> Job:
        _check_room(len(await self.jobs.open(Kind.CRAWL)))
        site = await self.sites.add(bot_id, url, options, self._allow_private)
        return await self.sync(site)

    async def sync(self, site: Site) -> Job:
        """A sync that is waiting already serves for this one too."""
        async with self._queueing:
            others = await self.jobs.open(Kind.CRAWL)
            for job in others:
                if job.site == site.id and job.state is State.QUEUED:
                    return job
            _check_room(len(others))
            await self.jobs.add(job := Job(new_job_id(), site.bot, Kind.CRAWL, site.url, site.id))
        await self.sites.postpone(site)
        self._has_work[Kind.CRAWL].set()
        return job

    async def remove_site(self, site: Site) -> int:
        for job in reversed(await self.jobs.open(Kind.CRAWL)):
            if job.site == site.id:
                await self.cancel(job)
        return await self.sites.remove(site)

    async def cancel(self, job: Job) -> None:
        """What it has imported stays. Does nothing to a job that has ended."""
        await self.jobs.cancel(job.id)
        if task := self._running.get(job.id):
            task.cancel()
            await asyncio.wait([task])
        await self._uploads.discard(job.id)

    @asynccontextmanager
    async def scratch(self) -> AsyncIterator[Path]:
        """A folder that is deleted on leaving, or else at the next start."""
        try:
            yield await self._uploads.new_folder(name := new_job_id())
        finally:
            await self._uploads.discard(name)

    @asynccontextmanager
    async def borrowed(self, incoming: Incoming) -> AsyncIterator[list[File]]:
        """Uploaded files that are read at once, and not imported."""
        async with self.scratch() as folder:
            yield self._uploads.files(
                folder.name, await self._uploads.receive(folder.name, incoming)
            )

    async def _work_through(self, kind: Kind) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                await self._has_work[kind].wait()
        self._has_work[kind].clear()
        # This is the only runner, so a job that it finds running was cut short.
        while waiting := await self.jobs.open(kind):
            job = waiting[0]
            task = self._running[job.id] = asyncio.create_task(self._attempt(job))
            try:
                await asyncio.wait([task])
            finally:
                task.cancel()
                await asyncio.wait([task])
                del self._running[job.id]
            if not task.cancelled():
                task.result()
            await self.jobs.forget_old(job.bot)
        # One at a time and when idle, so that schedules never fill the queue.
        if kind is Kind.CRAWL and (site := await self.sites.due()):
            await self.sync(site)

    async def _attempt(self, job: Job) -> None:
        if job.attempt >= _MAX_ATTEMPTS:
            failure: str | None = _CUT_SHORT
        elif not await self.jobs.start(job) or (failure := await self._follow(job)) is None:
            return
        with suppress(Refused):  # The bot may have been removed meanwhile.
            await self._agent.registry.library(job.bot).refresh()  # So that done means searchable.
        await self.jobs.finish(job, State.FAILED if failure else State.DONE, failure or "")
        await self._uploads.discard(job.id)
        if failure:
            log.warning("The import of %s failed: %s", job.title, failure)

    async def _follow(self, job: Job) -> str | None:
        """Why it failed, or "" if it did not, or None if this attempt came to nothing."""
        files = self._uploads.files(job.id, await self.jobs.files(job))
        url = self._database.engine.url
        order, failure = Order(url, job.bot, files, job.site, self._allow_private), ""
        try:
            async with aclosing(steps_of(order)) as steps:
                async for step in steps:
                    if step.failure:
                        return step.failure
                    job.done, job.total = step.done, step.total
                    if not await self.jobs.record(job, step.report):
                        return None
                    failure = step.report.reason if step.report else ""
        except ProcessLost as lost:
            log.warning("The import of %s was cut short: %s", job.title, lost)
            return None
        if not files or job.counts.keys() != {FAILED}:
            return ""
        return failure if len(files) == 1 else "none of its files could be read"


def _check_room(open_jobs: int) -> None:
    if open_jobs >= MAX_OPEN_JOBS:
        reason = (
            f"{MAX_OPEN_JOBS} imports of this kind are waiting. Try again when some have ended."
        )
        raise Refused(Status.RATE_LIMITED, reason)
