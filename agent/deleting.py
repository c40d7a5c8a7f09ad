"""Deleting any number of rows without holding up other writers."""

from typing import Any

from sqlalchemy import Column, ColumnElement, delete, select

from agent.knowledge.chunk_rows import PAGE_ROWS
from storage.database import Database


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
