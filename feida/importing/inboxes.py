"""Inbox entries for imported messages, so that a login finds them.

A first pull reads an inbox only if it fits one page, and otherwise reads the chats. So one entry
more than a page is all that an inbox needs, however large its groups and their history.
"""

import heapq
from collections.abc import Collection
from itertools import chain, islice

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from feida.importing.history import History
from feida.importing.read_marks import mark_read
from feida.importing.report import Progress
from messaging.archive import MAX_PULL_ENTRIES
from storage.bulk import Bulk
from storage.tables import group_members, inbox_entries, inboxes

_ENOUGH = MAX_PULL_ENTRIES + 1
_SEATS = select(*group_members.c["group_id", "first_id", "last_id"])
_ENTRY = inbox_entries.c


async def fill_inboxes(
    connection: AsyncConnection, user_ids: Collection[str], history: History
) -> None:
    progress = Progress("Filling inboxes", len(user_ids))
    for done, user_id in enumerate(user_ids):
        seats = await connection.execute(_SEATS.where(group_members.c.user_id == user_id))
        chats = history.chats_of(user_id, seats)
        if last_ids := {key: last for key, ids in chats.items() if (last := next(ids, 0))}:
            in_order = [chain([last], chats[key]) for key, last in last_ids.items()]
            newest = islice(heapq.merge(*in_order, reverse=True), _ENOUGH)
            await _add(connection, user_id, list(newest))
            await mark_read(connection, user_id, last_ids)
        progress.reach(done)


async def _add(connection: AsyncConnection, user_id: str, message_ids: list[int]) -> None:
    """Ids must rise along an inbox, and a device must miss no entry above its cursor."""
    mine = _ENTRY.user_id == user_id
    newest = select(_ENTRY.message_id).where(mine).order_by(_ENTRY.sequence.desc()).limit(_ENOUGH)
    held = (await connection.scalars(newest)).all()
    oldest = min(message_ids)
    if len(held) == _ENOUGH:
        message_ids = [message_id for message_id in message_ids if message_id > held[0]]
    elif later := [message_id for message_id in held if message_id > oldest]:
        # These move to the end. A device that has them gets them again, and drops the repeats.
        await connection.execute(delete(inbox_entries).where(mine, _ENTRY.message_id > oldest))
        message_ids += later
    bulk = Bulk(connection)
    head = (await bulk.advance_counters(inboxes, {user_id: len(message_ids)}))[user_id]
    await bulk.insert(
        inbox_entries, [(user_id, *entry) for entry in enumerate(sorted(message_ids), head + 1)]
    )
