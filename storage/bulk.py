"""Statements over many rows, handed straight to the driver.

The commit path uses these in place of SQLAlchemy's compiler and result rows. Each is one
statement, with as few result rows as it can: SQLite's thread must win back the GIL for every step.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

from msgspec.json import Decoder
from sqlalchemy import Table
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.paging import pages
from storage.trips import Rows, Statement, driver_of

_MAX_ROWS = 1000
_decode_counters = Decoder(dict[str, int]).decode


class Bulk:
    def __init__(self, connection: AsyncConnection) -> None:
        self._driver = driver_of(connection)
        self._is_sqlite = connection.dialect.name == "sqlite"

    async def insert(
        self, table: Table, rows: Sequence[tuple[Any, ...]], *, replace: bool = False
    ) -> None:
        """Each row holds every column of the table, in order."""
        await self._write("REPLACE" if replace else "INSERT", table, rows)

    async def merge(self, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
        """Insert, and where a key is taken keep the greater value of each other column."""
        if not rows:
            return
        names = [c.name for c in table.columns if not c.primary_key] or table.columns.keys()[:1]
        clause, assignment = (
            ("ON CONFLICT DO UPDATE SET", "{0} = MAX({0}, excluded.{0})")
            if self._is_sqlite
            else ("ON DUPLICATE KEY UPDATE", "{0} = GREATEST({0}, VALUES({0}))")
        )
        await self._write(
            "INSERT", table, rows, f" {clause} {','.join(map(assignment.format, names))}"
        )

    async def _write(
        self, verb: str, table: Table, rows: Sequence[tuple[Any, ...]], ending: str = ""
    ) -> None:
        columns = _columns_of(table)
        for page in pages(rows, _MAX_ROWS):
            marks = ",".join([self._marks(len(columns))] * len(page))
            sql = f"{verb} INTO {table.name} ({','.join(columns)}) VALUES {marks}{ending}"
            await self._driver.write((sql, tuple(chain.from_iterable(page))))

    async def lock_numbers(self, table: Table, value: str, keys: Sequence[Any]) -> dict[str, int]:
        """Lock rows by their first column, and return the SQL expression `value` of each."""
        return _numbers(await self._driver.read(*self._locks(table, value, keys))) if keys else {}

    async def lock_counters(
        self, table: Table, keys: Sequence[str], then: Table
    ) -> tuple[dict[str, int], int]:
        """Lock and read rows of a (key, counter) table, and only then the other's greatest key."""
        *counters, greatest = await self._driver.read(
            *self._locks(table, _columns_of(table)[1], keys),
            (f"SELECT MAX({_columns_of(then)[0]}) FROM {then.name}", ()),
        )
        return _numbers(counters), greatest[0][0] or 0

    async def lock_rows(self, table: Table, keys: Sequence[Any]) -> Rows:
        """Lock up to a batch of rows by their first column, and return them whole."""
        (rows,) = await self._driver.read(self._lock(table, ",".join(_columns_of(table)), keys))
        return rows

    async def advance_counters(
        self, table: Table, steps: dict[str, int], locked: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Lock rows of a (key, counter) table in key order, add to each, return the old values.

        `locked` has the values of rows that this transaction has locked already.
        """
        key, counter = _columns_of(table)
        keys, locked = sorted(steps), locked or {}
        others = [name for name in keys if name not in locked]
        before = locked | await self.lock_numbers(table, counter, others)
        for page in pages(keys, _MAX_ROWS):
            by_step: dict[int, list[str]] = {}
            for name in page:
                by_step.setdefault(steps[name], []).append(name)
            step = str(usual := max(by_step, key=lambda each: len(by_step[each])))
            del by_step[usual]
            if cases := [f"WHEN {key} IN {self._marks(len(by_step[n]))} THEN {n}" for n in by_step]:
                step = f"CASE {' '.join(cases)} ELSE {usual} END"
            sql = (
                f"UPDATE {self._by_key(table)} SET {counter} = {counter} + {step}"
                f" WHERE {key} IN {self._marks(len(page))}"
            )
            await self._driver.write((sql, (*chain.from_iterable(by_step.values()), *page)))
        return before

    async def flush(self) -> None:
        """Send the writes that are being held."""
        await self._driver.read()

    def _locks(self, table: Table, value: str, keys: Sequence[Any]) -> list[Statement]:
        gather = "json_group_object" if self._is_sqlite else "JSON_OBJECTAGG"
        gathered = f"{gather}({_columns_of(table)[0]}, {value})"
        return [self._lock(table, gathered, page) for page in pages(keys, _MAX_ROWS)]

    def _lock(self, table: Table, wanted: str, keys: Sequence[Any]) -> Statement:
        chosen = f"{_columns_of(table)[0]} IN {self._marks(len(keys))}"
        lock = "" if self._is_sqlite else " FOR UPDATE"
        return f"SELECT {wanted} FROM {self._by_key(table)} WHERE {chosen}{lock}", tuple(keys)

    def _by_key(self, table: Table) -> str:
        """Asked for many of a small table's rows, MySQL would rather scan it, and lock them all."""
        return table.name if self._is_sqlite else f"{table.name} FORCE INDEX (PRIMARY)"

    def _marks(self, count: int) -> str:
        return f"({','.join([self._driver.mark] * count)})"


@cache
def _columns_of(table: Table) -> list[str]:
    return table.columns.keys()


def _numbers(found: list[Rows]) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for ((gathered,),) in found:
        numbers |= _decode_counters(gathered or "{}")
    return numbers
