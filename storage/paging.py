"""Reading and deleting any number of rows a page at a time, so that no statement is long."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import Column, ColumnElement, Row, Select, delete, select

from storage.database import Database

PAGE_ROWS = 500

_T = TypeVar("_T")


def pages(values: Sequence[_T], size: int = PAGE_ROWS) -> Iterator[Sequence[_T]]:
    return (values[start : start + size] for start in range(0, len(values), size))


async def rows_among(
    database: Database, query: Select[*tuple[Any, ...]], column: Column[Any], values: Sequence[Any]
) -> list[Row[*tuple[Any, ...]]]:
    """The query's rows whose `column` is one of `values`, however many those are."""
    found: list[Row[*tuple[Any, ...]]] = []
    for page in pages(values):
        found += await database.rows(query.where(column.in_(list(page))))
    return found


async def delete_in_pages(
    database: Database, key: Column[Any], condition: ColumnElement[bool]
) -> int:
    """`key` tells apart the rows that meet the condition. Returns how many went."""
    count = 0
    while rows := await database.rows(select(key).where(condition).limit(PAGE_ROWS)):
        async with database.brief_transaction() as connection:
            page = delete(key.table).where(condition, key.in_([value for (value,) in rows]))
            count += (await connection.execute(page)).rowcount
    return count
