"""The rows that search reads."""

from sqlalchemy import func, select

from agent.desk.search.slices import Span
from storage.database import Database
from storage.desk_tables import desk_chats
from storage.tables import messages

SUPPORT_MESSAGES = (
    select(*messages.c["id", "author", "audience", "sent_at", "body"])
    .add_columns(desk_chats.c.bot_id, desk_chats.c.customer_id)
    .join_from(messages, desk_chats, desk_chats.c.conversation == messages.c.conversation)
    # For a wide range of ids, MariaDB would start from the chats and sort every message.
    .prefix_with("STRAIGHT_JOIN", dialect="mysql")
)
"""Never those of people's private or group chats, which have no row in `desk_chats`."""


async def rows_in(database: Database, span: Span, at_most: int) -> int:
    """Of any conversation."""
    some = select(messages.c.id).where(messages.c.id.between(*span)).limit(at_most).subquery()
    return int(await database.value(select(func.count()).select_from(some)))
