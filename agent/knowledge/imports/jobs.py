"""Imports as SQL holds them: queued → running → done | failed | cancelled.

Each run has an attempt number, and writes only while the job is running under that number. A node
that leaves puts its job back in the queue.
"""

import secrets
import time
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import ColumnElement, Executable, delete, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.knowledge.ingest import Report
from messaging.clock import now_ms
from protocol.errors import Refused, Status
from storage.cluster.leases import LeaseLost
from storage.database import Database
from storage.import_tables import import_results, imports, sites

_KEPT_JOBS = 200


class Kind(StrEnum):
    UPLOAD = "upload"
    CRAWL = "crawl"


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(Struct, rename="camel"):
    id: str
    bot: str
    kind: Kind
    title: str
    site: str | None = None
    state: State = State.QUEUED
    attempt: int = 0
    done: int = 0
    total: int = 0
    counts: dict[str, int] = {}
    reason: str = ""
    created_at: int = msgspec.field(default_factory=now_ms)
    finished_at: int | None = None

    async def fence(self, connection: AsyncConnection) -> None:
        """Keeps an attempt that was cancelled or taken over from changing any knowledge."""
        own = select(imports.c.id).where(_is_unchanged(self)).with_for_update(read=True)
        if not await connection.scalar(own):
            raise LeaseLost


_SHOWN = select(*(column for column in imports.c if column.name != "files"))
_IS_OPEN = imports.c.state.in_([State.QUEUED, State.RUNNING])


def new_job_id(after: str = "") -> str:
    return f"{max(time.time_ns(), int(after[:16] or '0', 16) + 1):016x}{secrets.token_hex(4)}"


OPEN_JOBS = select(imports.c.id).where(_IS_OPEN)


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def next_id(self) -> str:
        """After every other job's, even if the node that made that has a fast clock."""
        return new_job_id(await self._database.value(select(func.max(imports.c.id))) or "")

    async def add(self, job: Job, files: Sequence[str]) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(_insert(job, files))

    async def add_sync(self, job: Job) -> Job:
        """Or returns the one of its site that is waiting already."""
        async with self._database.transaction() as connection:
            await connection.execute(select(sites.c.id).filter_by(id=job.site).with_for_update())
            waiting = _SHOWN.filter_by(state=State.QUEUED, kind=Kind.CRAWL, site_id=job.site)
            for row in await connection.execute(waiting):
                return _job(*row)
            await connection.execute(_insert(job, ()))
        return job

    async def get(self, job_id: str) -> Job:
        if found := await self._found(_SHOWN.where(imports.c.id == job_id)):
            return found[0]
        raise Refused(Status.NOT_FOUND, "There is no such job.")

    async def of(self, bot_id: str, offset: int, limit: int) -> list[Job]:
        query = _SHOWN.where(imports.c.bot_id == bot_id).order_by(imports.c.id.desc())
        return await self._found(query.offset(offset).limit(limit))

    async def open(self, kind: Kind) -> list[Job]:
        """Those that are queued or running, oldest first."""
        query = _SHOWN.where(_IS_OPEN, imports.c.kind == kind)
        return await self._found(query.order_by(imports.c.id))

    async def files(self, job: Job) -> list[str]:
        names = await self._database.value(select(imports.c.files).where(imports.c.id == job.id))
        return msgspec.json.decode(names, type=list[str])

    async def results(self, job_id: str, status: str, offset: int, limit: int) -> list[Report]:
        query = select(import_results.c.report).where(import_results.c.import_id == job_id)
        if status:
            query = query.where(import_results.c.status == status)
        query = query.order_by(import_results.c.position).offset(offset).limit(limit)
        rows = await self._database.rows(query)
        return [msgspec.json.decode(row.report, type=Report) for row in rows]

    async def start(self, job: Job) -> bool:
        """Begin its next attempt, from nothing. False if it was cancelled or taken meanwhile."""
        claim = update(imports).where(_is_unchanged(job))
        job.state, job.attempt, job.done, job.counts = State.RUNNING, job.attempt + 1, 0, {}
        async with self._database.transaction() as connection:
            values = {"state": job.state, "attempt": job.attempt, "done": 0, "counts": "{}"}
            if not (await connection.execute(claim.values(values))).rowcount:
                return False
            await connection.execute(
                delete(import_results).where(import_results.c.import_id == job.id)
            )
        return True

    async def record(self, job: Job, report: Report | None) -> bool:
        """Save its progress and one more result. False if this attempt no longer counts."""
        position = sum(job.counts.values())
        if report:
            job.counts[report.status] = job.counts.get(report.status, 0) + 1
        progress = update(imports).values(done=job.done, total=job.total, counts=_json(job.counts))
        async with self._database.transaction() as connection:
            if not (await connection.execute(progress.where(_is_unchanged(job)))).rowcount:
                return False
            if report:
                row = (job.id, position, report.status, _json(report))
                await connection.execute(insert(import_results).values(row))
        return True

    async def is_past(self, job: Job) -> bool:
        """Whether it was cancelled, removed or taken over."""
        own = select(imports.c.id).where(imports.c.id == job.id, imports.c.attempt <= job.attempt)
        return not await self._database.rows(own.where(imports.c.state != State.CANCELLED))

    async def hand_on(self, job: Job) -> None:
        """Call once its process is gone. The attempt does not count against it."""
        back = update(imports).values(state=State.QUEUED, attempt=job.attempt - 1)
        async with self._database.transaction() as connection:
            await connection.execute(back.where(_is_unchanged(job)))

    async def finish(self, job: Job, state: State, reason: str = "") -> bool:
        """False if this attempt no longer counts."""
        return await self._close(_is_unchanged(job), state, reason)

    async def cancel(self, job_id: str) -> None:
        await self._close((imports.c.id == job_id) & _IS_OPEN, State.CANCELLED, "")

    async def forget_old(self, bot_id: str) -> None:
        query = select(imports.c.id).where(imports.c.bot_id == bot_id, ~_IS_OPEN)
        query = query.order_by(imports.c.id.desc()).offset(_KEPT_JOBS)
        for (job_id,) in await self._database.rows(query):
            async with self._database.transaction() as connection:
                await connection.execute(
                    delete(import_results).where(import_results.c.import_id == job_id)
                )
                await connection.execute(delete(imports).where(imports.c.id == job_id))

    async def _close(self, condition: ColumnElement[bool], state: State, reason: str) -> bool:
        ending = update(imports).values(state=state, reason=reason, finished_at=now_ms())
        async with self._database.transaction() as connection:
            return bool((await connection.execute(ending.where(condition))).rowcount)

    async def _found(self, query: Executable) -> list[Job]:
        return [_job(*row) for row in await self._database.rows(query)]


def _insert(job: Job, files: Sequence[str]) -> Executable:
    values = dict(zip(_SHOWN.selected_columns.keys(), astuple(job), strict=True))
    return insert(imports).values(values | {"counts": "{}", "files": _json(files)})


def _job(*columns: Any) -> Job:
    job = Job(*columns)
    job.kind, job.state = Kind(job.kind), State(job.state)
    job.counts = msgspec.json.decode(str(job.counts))
    return job


def _is_unchanged(job: Job) -> ColumnElement[bool]:
    own = imports.c
    return (own.id == job.id) & (own.attempt == job.attempt) & (own.state == job.state)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
