"""The files that a cluster has removed, so that a node which was away can remove its own.

A file goes only if it is listed. That no upload names it would prove nothing: the node may have
been given the wrong database, or one that a restore has taken back in time.
"""

from sqlalchemy import select

from storage.bulk import Bulk
from storage.database import Database
from storage.files import DiskStore
from storage.media_tables import removed_files, uploads

_AT_ONCE = 2000


async def list_as_removed(database: Database, file_id: str) -> None:
    async with database.transaction() as connection:
        await Bulk(connection).merge(removed_files, [(file_id,)])


async def remove_listed(database: Database, disk: DiskStore) -> None:
    """Raises StoreError."""
    query = rest = select(removed_files.c.id).order_by(removed_files.c.id).limit(_AT_ONCE)
    while page := [row.id for row in await database.rows(rest)]:
        for file_id in await disk.having(page):
            # An upload that broke off can be made again under its id. An erased one has no time.
            in_use = select(uploads.c.id).where(uploads.c.id == file_id, uploads.c.started_at > 0)
            if not await database.value(in_use):
                await disk.remove(file_id)
        rest = query.where(removed_files.c.id > page[-1])
