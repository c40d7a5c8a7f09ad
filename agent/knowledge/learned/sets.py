"""A bot's sets of weights in SQL. Of each kind, the newest that was not refused is live."""

import asyncio
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.json import Decoder, encode
from msgspec.structs import replace
from sqlalchemy import Row, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.knowledge.keys import new_id
from protocol.errors import Refused, Status
from storage.bulk import Bulk
from storage.database import Database
from storage.learning_tables import weight_heads, weight_parts, weight_sets

Kind: TypeAlias = Literal["votes", "graph"]
KINDS: tuple[Kind, ...] = ("votes", "graph")
_PART_CHARACTERS = 1_000_000
_NEWEST_KEPT = {"votes": 24, "graph": 4}
_DAYS_KEPT = {"votes": 30, "graph": 7}
_DAY_MS = 86_400_000


class Trial(Struct, rename="camel"):
    """One measure of a new set, beside the live one and no weights at all. Higher is better."""

    cases: int
    new: float
    live: float
    without: float
    spared: float = 0
    """The loss of the voter who fares worst. It is forgiven, so that nobody can stop learning."""


class Summary(Struct, rename="camel"):
    """Also the stored format."""

    kind: Kind
    made_at: int
    size: int
    """Voted questions, or edges."""
    last_vote: int
    """The log had come this far."""
    basis: int
    """Names the knowledge that it was made for."""
    held_back: Trial | None = None
    own: Trial | None = None
    """On what the operator wrote or confirmed."""
    refusal: str = ""
    """Why it did not go live."""
    restores: int | None = None
    """For a rollback, the version that it copies."""
    version: int = 0


class Outrun(Refused):
    def __init__(self) -> None:
        super().__init__(Status.INVALID_PARAMETER, "The weights changed meanwhile. Try again.")


_decode_summary = Decoder(Summary).decode


def newest(history: Sequence[Summary], kind: Kind) -> Summary | None:
    return next((each for each in reversed(history) if each.kind == kind), None)


def live(history: Sequence[Summary], kind: Kind) -> Summary | None:
    return newest([each for each in history if not each.refusal], kind)


async def stamps(database: Database) -> dict[str, int]:
    """Of every bot that has learned anything."""
    return {row.bot_id: row.stamp for row in await database.rows(select(weight_heads))}


async def restamp(connection: AsyncConnection, bot_id: str) -> None:
    await connection.execute(update(weight_heads).filter_by(bot_id=bot_id).values(stamp=new_id()))


class WeightSets:
    def __init__(self, database: Database, bot_id: str) -> None:
        self._database = database
        self._bot_id = bot_id
        self._listing = (
            select(weight_sets.c.summary).filter_by(bot_id=bot_id).order_by(weight_sets.c.version)
        )

    async def stamp(self) -> int:
        query = select(weight_heads.c.stamp).filter_by(bot_id=self._bot_id)
        return int(await self._database.value(query) or 0)

    async def history(self) -> list[Summary]:
        """Oldest first."""
        return _summaries(await self._database.rows(self._listing))

    async def body(self, summary: Summary | None) -> bytes:
        if summary is None:
            return b""
        query = select(weight_parts.c.body).filter_by(bot_id=self._bot_id, version=summary.version)
        if not (parts := await self._database.rows(query.order_by(weight_parts.c.part))):
            raise Outrun
        return await asyncio.to_thread(
            lambda: zlib.decompress(b64decode("".join(part for (part,) in parts)))
        )

    async def add(self, summary: Summary, body: bytes, after: Summary | None) -> Summary:
        """Raises Outrun unless `after` is still the newest of its kind, so no rollback is lost."""
        text = await asyncio.to_thread(lambda: b64encode(zlib.compress(body, 1)).decode())
        async with self._database.transaction() as connection:
            await Bulk(connection).merge(weight_heads, [(self._bot_id, 0)])  # It locks the row.
            history = _summaries((await connection.execute(self._listing)).all())
            if newest(history, summary.kind) != after:
                raise Outrun
            summary = replace(summary, version=history[-1].version + 1 if history else 1)
            key = {"bot_id": self._bot_id, "version": summary.version}
            await connection.execute(
                insert(weight_sets), key | {"summary": encode(summary).decode()}
            )
            for part, start in enumerate(range(0, len(text), _PART_CHARACTERS)):
                row = key | {"part": part, "body": text[start : start + _PART_CHARACTERS]}
                await connection.execute(insert(weight_parts), row)
            outdated = _outdated([*history, summary], summary.kind)
            for table in (weight_sets, weight_parts):
                own = delete(table).filter_by(bot_id=self._bot_id)
                await connection.execute(own.where(table.c.version.in_(outdated)))
            if not summary.refusal:
                await restamp(connection, self._bot_id)
        return summary


def _summaries(rows: Sequence[Row[str]]) -> list[Summary]:
    return [_decode_summary(text) for (text,) in rows]


def _outdated(history: Sequence[Summary], kind: Kind) -> list[int]:
    """All but the newest few, and the last to go live on each of some days."""
    own = [each for each in history if each.kind == kind]
    by_day = {each.made_at // _DAY_MS: each for each in own if not each.refusal}
    kept = own[-_NEWEST_KEPT[kind] :] + list(by_day.values())[-_DAYS_KEPT[kind] :]
    return [each.version for each in own if each not in kept]
