"""Deleting messages, in short transactions.

Inbox heads and entries are left as they are. A pull passes over an entry whose message is gone, so
every cursor that a client holds stays good.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeAlias

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.desk.erasures import note_erased
from agent.insights.erasing import forget_turns
from agent.privacy.files import disown, used_only_by
from agent.privacy.holdings import has_id
from messaging.archive import within_budget
from protocol.model import MAX_INT64
from storage.database import Database
from storage.desk_tables import desk_chats
from storage.media_tables import uploads
from storage.tables import group_members, messages, private_chats, turns

PAGE_MESSAGES = 200

Guard: TypeAlias = Callable[[AsyncConnection, Sequence[str]], Awaitable[list[str]]]
"""Gives those of the chats that may still be emptied."""


async def delete_messages(connection: AsyncConnection, ids: Sequence[int]) -> None:
    """With the turns that they opened, whose answers can then no longer be stored."""
    await connection.execute(delete(turns).where(turns.c.id.in_(ids)))
    await forget_turns(connection, ids)
    await connection.execute(delete(messages).where(messages.c.id.in_(ids)))
    await note_erased(connection, ids)


async def empty_chats(
    database: Database, keys: Sequence[str], before: int = MAX_INT64, guard: Guard | None = None
) -> Sequence[str]:
    """Each oldest first, with the files sent in it. Returns those that `guard` never held back."""
    older = (
        select(messages.c.id, messages.c.size)
        .where(messages.c.id < before)
        .order_by(messages.c.conversation, messages.c.id)
        .limit(PAGE_MESSAGES)
    )
    while listed := await database.rows(older.where(messages.c.conversation.in_(keys))):
        ids = [row.id for row in within_budget(listed)]
        file_ids = await used_only_by(database, ids, before)
        async with database.brief_transaction() as connection:
            if guard and len(allowed := await guard(connection, keys)) < len(keys):
                keys = allowed
                continue
            await delete_messages(connection, ids)
            if file_ids:
                await disown(connection, uploads.c.id.in_(file_ids))
    return keys


async def chats_of(database: Database, user_id: str) -> list[str]:
    """The keys of their private chats, with bots and with people."""
    own = select(private_chats.c.conversation).where(has_id(private_chats.c.user_id, user_id))
    # Staff can write first, and a note reaches no inbox.
    at_desk = select(desk_chats.c.conversation).where(has_id(desk_chats.c.customer_id, user_id))
    return sorted(key for (key,) in await database.rows(own.union(at_desk)))


async def groups_of(database: Database, user_id: str) -> list[str]:
    """An import can bring the messages of a former member without their seat."""
    seated = select(group_members.c.group_id).where(has_id(group_members.c.user_id, user_id))
    written = select(messages.c.conversation).where(has_id(messages.c.author, user_id))
    return sorted(key for (key,) in await database.rows(seated.union(written)) if " " not in key)


async def erase_chat(database: Database, key: str) -> None:
    """For both sides: it is named by the customer's id, and whoever next has that would see it."""
    await empty_chats(database, [key])
    is_it = private_chats.c.user_id.in_(key.split(" ")) & (private_chats.c.conversation == key)
    async with database.transaction() as connection:
        await connection.execute(delete(desk_chats).filter_by(conversation=key))
        await connection.execute(delete(private_chats).where(is_it))
    await empty_chats(database, [key])  # What arrived in between.
