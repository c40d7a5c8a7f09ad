"""Runs imports: on each node one upload and one crawl at a time, and a bot's of each kind in order.

So a long crawl holds up no upload, and of two uploads with one name the later wins.
"""

import asyncio
import logging
from contextlib import aclosing, suppress

from agent.knowledge.crawling.networks import Networks
from agent.knowledge.imports.child import Order
from agent.knowledge.imports.job_files import JobFiles
from agent.knowledge.imports.jobs import Job, Jobs, Kind, State
from agent.knowledge.imports.process import ProcessLost, steps_of
from agent.knowledge.ingest import FAILED
from agent.service import Agent
from protocol.errors import Refused
from storage.cluster.leases import leased, takes_on
from storage.cluster.membership import Cluster
from storage.database import DATABASE_ERRORS, Database
from storage.files import StoreError

log = logging.getLogger(__name__)

POLL_SECONDS = 2
_MAX_ATTEMPTS = 3
_CUT_SHORT = f"it was cut short {_MAX_ATTEMPTS} times, by restarts or crashes"


class Runner:
    def __init__(
        self,
        database: Database,
        cluster: Cluster,
        agent: Agent,
        files: JobFiles,
        allow_private: Networks,
    ) -> None:
        self._database = database
        self._cluster = cluster
        self._jobs = Jobs(database)
        self._agent = agent
        self._files = files
        self._allow_private = allow_private
        self._running: dict[str, asyncio.Task[bool]] = {}

    async def run_next(self, kind: Kind) -> bool:
        """False if nothing waits that this node can run now."""
        firsts: dict[str, Job] = {}
        for job in await self._jobs.open(kind):
            firsts.setdefault(job.bot, job)
        for job in firsts.values():
            if (
                takes_on(self._cluster, job.bot)
                and await self._files.are_at_hand(job)
                and await self._run(job)
            ):
                await self._jobs.forget_old(job.bot)
                return True
        return False

    async def stop(self, job_id: str) -> None:
        """If it runs here."""
        if task := self._running.get(job_id):
            task.cancel()
            await asyncio.wait([task])

    async def _run(self, job: Job) -> bool:
        task = self._running[job.id] = asyncio.create_task(self._lease(job))
        try:
            # A crawl can wait long between steps, and another node may have cancelled it.
            while (await asyncio.wait([task], timeout=POLL_SECONDS))[1]:
                with suppress(*DATABASE_ERRORS):
                    if await self._jobs.is_past(job):
                        task.cancel()
        finally:
            task.cancel()
            await asyncio.wait([task])
            del self._running[job.id]
        return task.cancelled() or task.result()

    async def _lease(self, job: Job) -> bool:
        async with leased(self._database, self._cluster, f"{job.kind}s of {job.bot}") as lease:
            if lease is None:
                return False
            # With the lease this is the bot's only runner, so a job that is running was cut short.
            await self._attempt(job)
        return True

    async def _attempt(self, job: Job) -> None:
        if job.attempt >= _MAX_ATTEMPTS:
            await self._finish(job, _CUT_SHORT)
        elif await self._jobs.start(job):
            try:
                if (failure := await self._follow(job)) is not None:
                    await self._finish(job, failure)
            except asyncio.CancelledError:
                if self._cluster.is_shared and self._cluster.node.is_leaving:
                    with suppress(*DATABASE_ERRORS):
                        await self._jobs.hand_on(job)
                raise

    async def _finish(self, job: Job, failure: str) -> None:
        with suppress(Refused):  # The bot may have been removed meanwhile.
            await self._agent.registry.library(job.bot).refresh()  # So that done means searchable.
        if await self._jobs.finish(job, State.FAILED if failure else State.DONE, failure):
            await self._files.discard(job.id)
            if failure:
                log.warning("Import %s failed. The console says why.", job.id)

    async def _follow(self, job: Job) -> str | None:
        """Why it failed, or "" if it did not, or None if this attempt came to nothing."""
        failure = ""
        try:
            async with self._files.on_disk(job) as files:
                order = Order(self._database.engine.url, job, files, self._allow_private)
                async with aclosing(steps_of(order)) as steps:
                    async for step in steps:
                        if step.failure:
                            return step.failure
                        job.done, job.total = step.done, step.total
                        if not await self._jobs.record(job, step.report):
                            return None
                        failure = step.report.reason if step.report else ""
        except (ProcessLost, StoreError) as cause:
            log.warning("Import %s was cut short: %s", job.id, cause)
            return None
        if not files or job.counts.keys() != {FAILED}:
            return ""
        return failure if len(files) == 1 else "none of its files could be read"
