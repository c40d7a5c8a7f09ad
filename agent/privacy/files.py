"""Uploads on their way out. A row is disowned in SQL first, so a crash leaves no file behind."""

import re
from collections.abc import Sequence

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.clock import first_id_at
from messaging.records import content_of
from storage.database import Database
from storage.media_tables import uploads
from storage.tables import messages, users

# With no content type, it is not served, and `Media.sweep` removes the file and then the row.
_DISOWNED = {"owner": "", "name": "", "content_type": None, "size": 0, "started_at": 0}
IS_DISOWNED = (uploads.c.owner == "") & (uploads.c.started_at == 0)
_FILE_ID = re.compile(r"/media/([0-9a-f]{32})")


def file_id_in(url: str) -> str:
    return found[1] if (found := _FILE_ID.search(url)) else ""


async def disown(connection: AsyncConnection, which: ColumnElement[bool]) -> None:
    await connection.execute(update(uploads).where(which).values(_DISOWNED))


async def used_only_by(database: Database, message_ids: Sequence[int], before: int) -> list[str]:
    """The files that these messages' authors uploaded, and use nowhere but in what is going.

    That is these messages, and those of their chats that lie below `before`.
    """
    are_these = messages.c.id.in_(message_ids)
    with_files = select(messages).where(are_these, messages.c.body.contains("/media/"))
    chats = {
        (file_id_in(content_of(row.body).media_url), row.author): row.conversation
        for row in await database.rows(with_files)
    }
    if not chats:
        return []
    named, unused = uploads.c.id.in_([file_id for file_id, _ in chats]), []
    for file in await database.rows(select(uploads).where(named)):
        if (key := chats.get((file.id, file.owner))) is None:
            continue
        stays = ~are_these & ((messages.c.conversation != key) | (messages.c.id >= before))
        later = (messages.c.author == file.owner) & (messages.c.id >= first_id_at(file.started_at))
        sent = select(messages.c.id).where(later, stays, messages.c.body.contains(file.id))
        worn = select(users.c.id).where(users.c.id == file.owner, users.c.details.contains(file.id))
        if not (await database.value(sent.limit(1)) or await database.value(worn)):
            unused.append(file.id)
    return unused
