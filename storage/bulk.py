"""Statements over many rows, handed straight to the driver.

The commit path uses these in place of SQLAlchemy's compiler and result rows. Each is one
statement, with as few result rows as it can: SQLite's thread must win back the GIL for every step.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from msgspec.json import Decoder
from sqlalchemy import Table
from sqlalchemy.ext.asyncio import AsyncConnection

_MAX_ROWS = 1000
_decode_counters = Decoder(dict[str, int]).decode


class Bulk:
    def __init__(self, connection: AsyncConnection) -> None:
        self._connection = connection
        self._is_sqlite = connection.dialect.name == "sqlite"
        self._mark = "?" if self._is_sqlite else "%s"

    async def insert(
        self, table: Table, rows: Sequence[tuple[Any, ...]], *, replace: bool = False
    ) -> None:
        """Each row holds every column of the table, in order."""
        await self._write("REPLACE" if replace else "INSERT", table, rows)

    async def merge(self, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
        """Insert, and where a key is taken keep the greater value of each other column."""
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
        columns = ",".join(table.columns.keys())
        marks = self._marks(len(table.columns))
        for start in range(0, len(rows), _MAX_ROWS):
            part = rows[start : start + _MAX_ROWS]
            await self._connection.exec_driver_sql(
                f"{verb} INTO {table.name} ({columns}) VALUES {','.join([marks] * len(part))}"
                + ending,
                tuple(chain.from_iterable(part)),
            )

    async def lock_numbers(self, table: Table, value: str, keys: Sequence[Any]) -> dict[str, int]:
        """Lock rows by their first column, and return the SQL expression `value` of each."""
        key = table.columns.keys()[0]
        gather, lock = (
            ("json_group_object", "") if self._is_sqlite else ("JSON_OBJECTAGG", "FOR UPDATE")
        )
        numbers: dict[str, int] = {}
        for start in range(0, len(keys), _MAX_ROWS):
            part = tuple(keys[start : start + _MAX_ROWS])
            found = await self._connection.exec_driver_sql(
                f"SELECT {gather}({key}, {value}) FROM {table.name}"
                f" WHERE {key} IN {self._marks(len(part))} {lock}",
                part,
            )
            numbers |= _decode_counters(found.scalar() or "{}")
        return numbers

    async def lock_rows(self, table: Table, keys: Sequence[Any]) -> Sequence[Sequence[Any]]:
        """Lock up to a batch of rows by their first column, and return them whole."""
        columns = table.columns.keys()
        found = await self._connection.exec_driver_sql(
            f"SELECT {','.join(columns)} FROM {table.name}"
            f" WHERE {columns[0]} IN {self._marks(len(keys))}"
            f"{'' if self._is_sqlite else ' FOR UPDATE'}",
            tuple(keys),
        )
        return found.all()

    async def advance_counters(
        self, table: Table, steps: dict[str, int], locked: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Lock rows of a (key, counter) table in key order, add to each, return the old values.

        `locked` has the values of rows that this transaction has locked already.
        """
        key, counter = table.columns.keys()
        keys, locked = sorted(steps), locked or {}
        others = [name for name in keys if name not in locked]
        before = locked | await self.lock_numbers(table, counter, others)
        for start in range(0, len(keys), _MAX_ROWS):
            part = keys[start : start + _MAX_ROWS]
            by_step: dict[int, list[str]] = {}
            for name in part:
                by_step.setdefault(steps[name], []).append(name)
            step = str(usual := max(by_step, key=lambda each: len(by_step[each])))
            del by_step[usual]
            if cases := [f"WHEN {key} IN {self._marks(len(by_step[n]))} THEN {n}" for n in by_step]:
                step = f"CASE {' '.join(cases)} ELSE {usual} END"
            await self._connection.exec_driver_sql(
                f"UPDATE {table.name} SET {counter} = {counter} + {step}"
                f" WHERE {key} IN {self._marks(len(part))}",
                (*chain.from_iterable(by_step.values()), *part),
            )
        return before

    async def greatest_key(self, table: Table) -> int:
        found = await self._connection.exec_driver_sql(
            f"SELECT MAX({table.columns.keys()[0]}) FROM {table.name}"
        )
        return found.scalar() or 0

    def _marks(self, count: int) -> str:
        return f"({','.join([self._mark] * count)})"
