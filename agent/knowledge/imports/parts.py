"""In a cluster, an upload's files lie in SQL until its import ends, so any node can run it."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from sqlalchemy import delete, insert, select

from agent.knowledge.files import File
from storage.database import Database
from storage.files import disk_errors
from storage.import_tables import import_parts as parts
from storage.paging import pages

_PART_BYTES = 3 * 2**18  # 1 MB in Base64, well under any `max_allowed_packet`.
_DELETED_AT_ONCE = 16
_SEAL = 0
"""The number of an empty part, which is there only while all the others are."""


class Parts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def store(self, job_id: str, files: Sequence[File]) -> None:
        """Raises StoreError."""
        await self.discard(job_id)
        numbers = count(_SEAL + 1)
        for at, file in enumerate(files):
            with disk_errors(), await asyncio.to_thread(file.path.open, "rb") as stream:
                while piece := await asyncio.to_thread(stream.read, _PART_BYTES):
                    await self._add(job_id, next(numbers), at, piece)
        await self._add(job_id, _SEAL, 0, b"")

    async def has(self, job_id: str) -> bool:
        seal = select(parts.c.part).filter_by(import_id=job_id, part=_SEAL)
        return bool(await self._database.rows(seal))

    async def fetch(self, job_id: str, files: Sequence[File]) -> bool:
        """Into an empty folder. False if they were discarded meanwhile. Raises StoreError."""
        for file in files:
            await asyncio.to_thread(_append, file.path, "")
        for number in count(_SEAL + 1):
            rows = await self._database.rows(select(parts).filter_by(import_id=job_id, part=number))
            if not rows:
                break
            await asyncio.to_thread(_append, files[rows[0].file].path, rows[0].body)
        return await self.has(job_id)

    async def job_ids(self) -> set[str]:
        rows = await self._database.rows(select(parts.c.import_id).distinct())
        return {job_id for (job_id,) in rows}

    async def discard(self, job_id: str) -> None:
        own = select(parts.c.part).filter_by(import_id=job_id).order_by(parts.c.part)
        for page in pages([row.part for row in await self._database.rows(own)], _DELETED_AT_ONCE):
            async with self._database.brief_transaction() as connection:
                await connection.execute(
                    delete(parts).where(parts.c.import_id == job_id, parts.c.part.in_(page))
                )

    async def _add(self, job_id: str, number: int, file: int, piece: bytes) -> None:
        row = {"import_id": job_id, "part": number, "file": file, "body": b64encode(piece).decode()}
        async with self._database.transaction() as connection:
            await connection.execute(insert(parts), row)


def _append(path: Path, body: str) -> None:
    with disk_errors(), path.open("ab") as file:
        file.write(b64decode(body))
