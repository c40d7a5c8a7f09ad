"""Customers who were erased after a backup was made are erased again once it is restored."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

from sqlalchemy import delete, insert, select

from agent.privacy.account import close_account
from agent.privacy.fence import person_of
from feida.backups.archive import Archive
from feida.backups.rows import pages_in
from protocol.errors import Refused
from storage.database import Database
from storage.media_tables import upload_secret
from storage.privacy_tables import erasures
from storage.tables import api_rounds, bots, users

_CLOCKS_DIFFER_MS = 86_400_000
_USERS_AT_ONCE = 5000


async def erase_again(database: Database, restored: Archive, replaced: Archive) -> int:
    """Takes each erasure's first step, and the server takes the rest. Returns how many."""
    if erasures.name not in restored.header.columns or not _are_akin(restored, replaced):
        return 0
    known = {(row["person"], row["began_at"]) for row in _rows(restored, erasures.name)}
    began = {
        row["person"]: row["began_at"]
        for row in _rows(replaced, erasures.name)
        if (row["person"], row["began_at"]) not in known
        and row["began_at"] > restored.header.made_at - _CLOCKS_DIFFER_MS
    }
    if not began:
        return 0
    # Only a digest of an erased id is kept.
    ids = {person: each async for each in _users(database) if (person := person_of(each)) in began}
    taught = " ".join(row.id for row in await database.rows(select(bots.c.id)))
    count = 0
    for person, began_at in began.items():
        with suppress(Refused):  # In the backup they are one of the team.
            async with database.transaction() as connection:
                await close_account(connection, customer_id := ids.get(person, ""))
                await connection.execute(delete(api_rounds).filter_by(person=person))
                await connection.execute(delete(erasures).filter_by(person=person))
                row = {"person": person, "began_at": began_at, "customer_id": customer_id}
                await connection.execute(
                    insert(erasures).values(**row, taught=taught, is_finished=False)
                )
            count += 1
    return count


def _are_akin(one: Archive, other: Archive) -> bool:
    """Another installation's "bob" is someone else."""
    return list(_rows(one, upload_secret.name)) == list(_rows(other, upload_secret.name))


def _rows(archive: Archive, table: str) -> Iterator[dict[str, Any]]:
    for _, page in pages_in(archive, table):
        yield from (dict(zip(archive.header.columns[table], row, strict=True)) for row in page)


async def _users(database: Database) -> AsyncIterator[str]:
    query = rest = select(users.c.id).order_by(users.c.id).limit(_USERS_AT_ONCE)
    while page := await database.rows(rest):
        for row in page:
            yield row.id
        rest = query.where(users.c.id > page[-1].id)
