"""The web client's read marks, without which it would show all imported history as unread."""

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.clock import now_ms
from messaging.records import conversation_of
from protocol.people import READ_MARK_SCOPE, setting_key
from storage.bulk import Bulk
from storage.tables import user_settings

# Far enough below the limit on a user's settings to leave room for their own.
_MAX_FILLED = 2000


async def mark_read(connection: AsyncConnection, user_id: str, last_ids: dict[str, int]) -> None:
    """`last_ids` is by conversation key. A mark that the user already has stays."""
    held = (await connection.execute(select(user_settings).filter_by(user_id=user_id))).all()
    marked = {row.name for row in held if row.scope == READ_MARK_SCOPE}
    version = max([now_ms(), *(row.updated_at + 1 for row in held)])
    rows: list[tuple[str, int, str, str, int]] = []
    for key in sorted(last_ids, key=last_ids.__getitem__, reverse=True):
        name = setting_key(conversation_of(user_id, key))
        if name not in marked and len(held) + len(rows) < _MAX_FILLED:
            rows.append((user_id, READ_MARK_SCOPE, name, str(last_ids[key]), version))
    await Bulk(connection).insert(user_settings, rows)
