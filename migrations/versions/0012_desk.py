"""Support conversations, their hand-offs, and who is at the desk."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "desk_chats",
        first.key("conversation", first.CONVERSATION),
        first.required("bot_id", first.ID),
        first.required("customer_id", first.ID),
        first.required("state", sa.String(16)),
        first.required("staff_id", first.ID),
        first.required("hand_off_id", sa.BigInteger),
        first.required("moved_at", sa.BigInteger),
        first.required("place", sa.BigInteger),
        first.required("closed_id", sa.BigInteger),
        first.required("last_id", sa.BigInteger),
        first.required("active_at", sa.BigInteger),
        first.required("awaiting_since", sa.BigInteger),
        first.required("unanswered", sa.Integer),
        first.required("unread", sa.Integer),
        first.required("misses", sa.Integer),
        first.required("expects", sa.String(16)),
        first.required("language", sa.String(2)),
    )
    first.index("desk_chats_by_activity", "desk_chats", "state", "last_id")
    first.index("desk_chats_by_place", "desk_chats", "state", "place")
    first.index("desk_chats_by_closing", "desk_chats", "closed_id")
    first.table(
        "hand_offs",
        first.key("id", sa.BigInteger),
        first.required("conversation", first.CONVERSATION),
        first.required("bot_id", first.ID),
        first.required("customer_id", first.ID),
        first.required("reason", sa.String(16)),
        first.required("queued_at", sa.BigInteger),
        sa.Column("claimed_at", sa.BigInteger),
        sa.Column("staff_id", first.ID),
        sa.Column("left_at", sa.BigInteger),
        sa.Column("contact", sa.Text),
        sa.Column("contact_id", sa.BigInteger),
        sa.Column("closed_at", sa.BigInteger),
        sa.Column("closed_by", first.ID),
        sa.Column("ending", sa.String(16)),
        sa.Column("rating", sa.Integer),
        sa.Column("comment", sa.Text),
        sa.Column("comment_id", sa.BigInteger),
        sa.Column("rated_at", sa.BigInteger),
    )
    first.index("hand_offs_by_conversation", "hand_offs", "conversation", "id")
    first.index("hand_offs_by_customer", "hand_offs", "customer_id")
    first.index("hand_offs_by_start", "hand_offs", "queued_at")
    first.index("hand_offs_by_rating", "hand_offs", "rated_at")
    first.table(
        "desk_staff",
        first.key("user_id", first.ID),
        first.required("is_away", sa.Boolean),
        first.required("is_connected", sa.Boolean),
        first.required("seen_at", sa.BigInteger),
    )
    _list_earlier_chats()


def _list_earlier_chats() -> None:
    """A chat's key is the two ids with a space between, and only the customer has a row for it."""
    op.execute(
        """
        INSERT INTO desk_chats
        SELECT chat.conversation, bot.id, chat.user_id, 'bot', '', 0, 0, 0, 0, newest.id,
            newest.sent_at, 0, 0, 0, 0, '', ''
        FROM private_chats chat
        JOIN users bot ON bot.role = 'bot' AND bot.id IN (
            SUBSTR(chat.conversation, 1, INSTR(chat.conversation, ' ') - 1),
            SUBSTR(chat.conversation, INSTR(chat.conversation, ' ') + 1)
        ) AND bot.id != chat.user_id
        JOIN messages newest ON newest.id = (
            SELECT id FROM messages WHERE conversation = chat.conversation AND in_history
            ORDER BY id DESC LIMIT 1
        )
        WHERE chat.conversation NOT IN (SELECT conversation FROM desk_chats)
        """
    )
