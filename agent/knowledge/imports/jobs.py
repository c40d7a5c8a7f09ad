"""Imports as SQL holds them: queued → running → done | failed | cancelled.

Each run has an attempt number, and writes only while the job is running under that number.
"""

import secrets
import time
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import ColumnElement, Executable, delete, insert, select, update

from agent.knowledge.ingest import Report
from messaging.clock import now_ms
from protocol.errors import Refused, Status
from storage.database import Database
from storage.import_tables import import_results, imports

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


_SHOWN = select(*(column for column in imports.c if column.name != "files"))
_IS_OPEN = imports.c.state.in_([State.QUEUED, State.RUNNING])


def new_job_id() -> str:
    return f"{time.time_ns():016x}{secrets.token_hex(4)}"


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, job: Job, files: Sequence[str] = ()) -> None:
        values = dict(zip(_SHOWN.selected_columns.keys(), astuple(job), strict=True))
        async with self._database.transaction() as connection:
            await connection.execute(
                insert(imports).values(values | {"counts": "{}", "files": _json(files)})
            )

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

    async def finish(self, job: Job, state: State, reason: str = "") -> None:
        await self._close(_is_unchanged(job), state, reason)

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

    async def _close(self, condition: ColumnElement[bool], state: State, reason: str) -> None:
        ending = update(imports).values(state=state, reason=reason, finished_at=now_ms())
        async with self._database.transaction() as connection:
            await connection.execute(ending.where(condition))

    async def _found(self, query: Executable) -> list[Job]:
        return [_job(*row) for row in await self._database.rows(query)]


def _job(*columns: Any) -> Job:
    job = Job(*columns)
    job.kind, job.state = Kind(job.kind), State(job.state)
    job.counts = msgspec.json.decode(str(job.counts))
    return job


def _is_unchanged(job: Job) -> ColumnElement[bool]:
    return (imports.c.id == job.id) & (imports.c.attempt == job.attempt) & _IS_OPEN


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
