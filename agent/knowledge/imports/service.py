"""Queues and cancels imports, through any node. `runner.py` runs them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from msgspec import Struct

from agent.knowledge.crawling.networks import Networks
from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.sites import SITES_DUE_SOON, Site, Sites
from agent.knowledge.files import File
from agent.knowledge.imports.job_files import JobFiles
from agent.knowledge.imports.jobs import OPEN_JOBS, Job, Jobs, Kind, State, new_job_id
from agent.knowledge.imports.runner import POLL_SECONDS, Runner
from agent.knowledge.imports.uploads import Incoming, Uploads
from agent.knowledge.store import KnowledgeStore
from agent.service import Agent
from messaging.periodic import repeat, rest
from protocol.errors import Refused, Status
from storage.cluster.leases import takes_on
from storage.cluster.membership import Cluster
from storage.lookout import Watch

MAX_OPEN_JOBS = 100
_SWEEP_SECONDS = 60


class _ImportQueued(Struct):
    pass


class Imports:
    def __init__(
        self,
        store: KnowledgeStore,
        cluster: Cluster,
        agent: Agent,
        data_folder: Path,
        allow_private: Networks,
    ) -> None:
        self.sites = Sites(store)
        self.jobs = Jobs(store.database)
        self.watch = Watch(while_any=[OPEN_JOBS, SITES_DUE_SOON])
        self._cluster = cluster
        self._bots = agent.bots
        self._uploads = Uploads(data_folder)
        self._files = JobFiles(store.database, cluster, self._uploads)
        self._runner = Runner(store.database, cluster, agent, self._files, allow_private)
        self._allow_private = allow_private
        self._arriving = 0
        self._has_work = {kind: asyncio.Event() for kind in Kind}
        cluster.bus.on(_ImportQueued, lambda note, sender: self._wake())
        cluster.watchers.append(self._wake)

    async def recover(self) -> None:
        """Call before serving."""
        await self._files.recover()
        self._wake()

    async def run(self) -> None:
        """Until cancelled. A job that this cuts short starts again, here or on another node."""
        async with asyncio.TaskGroup() as lanes:
            lanes.create_task(repeat(self._sweep, _SWEEP_SECONDS))
            lanes.create_task(repeat(self._look_again, POLL_SECONDS, self.watch))
            for kind in Kind:
                lanes.create_task(repeat(partial(self._work_through, kind), 0))

    async def upload(self, bot_id: str, incoming: Incoming) -> Job:
        job_id = await self.jobs.next_id()
        self._arriving += 1
        try:
            _check_room(len(await self.jobs.open(Kind.UPLOAD)) + self._arriving - 1)
            names = await self._uploads.receive(job_id, incoming)
            job = Job(job_id, bot_id, Kind.UPLOAD, names[0], total=len(names))
            await self._files.queue(job, names)
        except BaseException:
            await self._uploads.discard(job_id)
            raise
        finally:
            self._arriving -= 1
        self._announce()
        return job

    async def add_site(self, bot_id: str, url: str, options: CrawlOptions) -> Job:
        _check_room(len(await self.jobs.open(Kind.CRAWL)))
        site = await self.sites.add(bot_id, url, options, self._allow_private)
        return await self.sync(site)

    async def sync(self, site: Site) -> Job:
        """A sync that is waiting already serves for this one too."""
        job = Job(await self.jobs.next_id(), site.bot, Kind.CRAWL, site.url, site.id)
        others = await self.jobs.open(Kind.CRAWL)
        if not any(each.site == site.id and each.state is State.QUEUED for each in others):
            _check_room(len(others))
        job = await self.jobs.add_sync(job)
        await self.sites.postpone(site)
        self._announce()
        return job

    async def remove_site(self, site: Site) -> int:
        for job in reversed(await self.jobs.open(Kind.CRAWL)):
            if job.site == site.id:
                await self.cancel(job)
        return await self.sites.remove(site)

    async def cancel(self, job: Job) -> None:
        """What it has imported stays. Does nothing to a job that has ended."""
        await self.jobs.cancel(job.id)
        await self._runner.stop(job.id)
        await self._files.discard(job.id)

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

    def _announce(self) -> None:
        self._wake()
        self._cluster.bus.broadcast(_ImportQueued())

    def _wake(self) -> None:
        for has_work in self._has_work.values():
            has_work.set()

    async def _look_again(self) -> None:
        self._wake()

    async def _work_through(self, kind: Kind) -> None:
        await rest(self._has_work[kind], None)
        while await self._runner.run_next(kind):
            pass
        if kind is Kind.CRAWL:
            await self._sync_one_due()

    async def _sync_one_due(self) -> None:
        """One at a time and when idle, so that schedules never fill the queue."""
        site = await self.sites.due([bot for bot in self._bots if takes_on(self._cluster, bot)])
        if site and not any(job.bot == site.bot for job in await self.jobs.open(Kind.CRAWL)):
            await self.sync(site)

    async def _sweep(self) -> None:
        if self._cluster.holds("import parts"):
            await self._files.sweep()


def _check_room(open_jobs: int) -> None:
    if open_jobs >= MAX_OPEN_JOBS:
        reason = (
            f"{MAX_OPEN_JOBS} imports of this kind are waiting. Try again when some have ended."
        )
        raise Refused(Status.RATE_LIMITED, reason)
