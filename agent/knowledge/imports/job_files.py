"""Where an upload's files lie until its import ends: on a lone server's disk, or else in SQL."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from time import monotonic

from agent.knowledge.files import File
from agent.knowledge.imports.jobs import Job, Jobs, Kind
from agent.knowledge.imports.parts import Parts
from agent.knowledge.imports.uploads import Uploads
from storage.cluster.leases import Lease, leased
from storage.cluster.membership import Cluster
from storage.database import DATABASE_ERRORS, Database
from storage.files import FileMissing, StoreError

_WAIT_FOR_OWNER_SECONDS = 600


class JobFiles:
    def __init__(self, database: Database, cluster: Cluster, uploads: Uploads) -> None:
        self._database = database
        self._cluster = cluster
        self._uploads = uploads
        self._jobs = Jobs(database)
        self._parts = Parts(database)
        self._waits_until = monotonic() + _WAIT_FOR_OWNER_SECONDS

    async def queue(self, job: Job, names: list[str]) -> None:
        """Adds the job, whose files have been received. Raises StoreError."""
        async with self._writing(job.id) as lease:
            if lease:
                await self._share(job.id, names)
                return await self._jobs.add(job, names)
        raise StoreError("this node lost its lease during an upload")

    async def recover(self) -> None:
        """Clears what a crash left on disk, and shares what was queued there by a lone server."""
        waiting = await self._jobs.open(Kind.UPLOAD)
        on_disk = [job for job in waiting if not await self._parts.has(job.id)]
        await self._uploads.keep_only({job.id for job in on_disk})
        for job in on_disk:
            if await self._uploads.has(job.id):
                async with self._writing(job.id) as lease:
                    with suppress(FileMissing):  # Its import will say which.
                        if lease:
                            await self._share(job.id, await self._jobs.files(job))

    async def are_at_hand(self, job: Job) -> bool:
        """Those that a lone server queued are waited for, since it may be about to start."""
        is_waiting = self._cluster.is_shared and monotonic() < self._waits_until
        if job.kind is Kind.CRAWL or not is_waiting:
            return True
        return await self._parts.has(job.id) or await self._uploads.has(job.id)

    @asynccontextmanager
    async def on_disk(self, job: Job) -> AsyncIterator[list[File]]:
        """Raises StoreError."""
        files = self._uploads.files(job.id, await self._jobs.files(job))
        if not await self._parts.has(job.id):
            yield files
            return
        try:
            await self._uploads.discard(job.id)
            await self._uploads.new_folder(job.id)
            if not await self._parts.fetch(job.id, files):
                raise FileMissing("its files were discarded")
            yield files
        finally:
            await self._uploads.discard(job.id)

    async def discard(self, job_id: str) -> None:
        """Call once the job has ended."""
        await self._uploads.discard(job_id)
        with suppress(*DATABASE_ERRORS):  # A sweep will.
            await self._parts.discard(job_id)

    async def sweep(self) -> None:
        """Of uploads that broke off, and jobs whose node died as they ended."""

        async def needed() -> set[str]:
            return {job.id for job in await self._jobs.open(Kind.UPLOAD)}

        if stored := await self._parts.job_ids():
            for job_id in stored - await needed():
                async with self._writing(job_id) as lease:
                    if lease and job_id not in await needed():
                        await self._parts.discard(job_id)

    def _writing(self, job_id: str) -> AbstractAsyncContextManager[Lease | None]:
        return leased(self._database, self._cluster, f"files of {job_id}")

    async def _share(self, job_id: str, names: list[str]) -> None:
        if self._cluster.is_shared:
            await self._parts.store(job_id, self._uploads.files(job_id, names))
            await self._uploads.discard(job_id)
