"""Support conversations and their hand-offs, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Table, Text

from storage.tables import ID_LENGTH, ConversationKey, metadata

_Id = String(ID_LENGTH)

# One for each private chat of a customer and a bot. `messaging/desk/rows.py` explains the columns.
desk_chats = Table(
    "desk_chats",
    metadata,
    Column("conversation", ConversationKey, primary_key=True),
    Column("bot_id", _Id, nullable=False),
    Column("customer_id", _Id, nullable=False),
    Column("state", String(16), nullable=False),
    Column("staff_id", _Id, nullable=False),
    Column("hand_off_id", BigInteger, nullable=False),
    Column("moved_at", BigInteger, nullable=False),
    Column("place", BigInteger, nullable=False),
    Column("closed_id", BigInteger, nullable=False),
    Column("last_id", BigInteger, nullable=False),
    Column("active_at", BigInteger, nullable=False),
    Column("awaiting_since", BigInteger, nullable=False),
    Column("unanswered", Integer, nullable=False),
    Column("unread", Integer, nullable=False),
    Column("misses", Integer, nullable=False),
    Column("expects", String(16), nullable=False),
    Column("language", String(2), nullable=False),
    Index("desk_chats_by_activity", "state", "last_id"),
    Index("desk_chats_by_place", "state", "place"),
    Index("desk_chats_by_closing", "closed_id"),
    Index("desk_chats_by_customer", "customer_id"),
)

# One for each time that a conversation left its bot, or was offered to.
hand_offs = Table(
    "hand_offs",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),  # Lies among message ids.
    Column("conversation", ConversationKey, nullable=False),
    Column("bot_id", _Id, nullable=False),
    Column("customer_id", _Id, nullable=False),
    Column("reason", String(16), nullable=False),
    Column("queued_at", BigInteger, nullable=False),  # When it began, in a queue or not.
    Column("claimed_at", BigInteger),  # The first time.
    Column("staff_id", _Id),  # The last to have it.
    Column("left_at", BigInteger),  # When a message was first left.
    Column("contact", Text),
    Column("contact_id", BigInteger),  # The message it came with, whose recall erases it.
    Column("closed_at", BigInteger),
    Column("closed_by", _Id),  # Null unless a member of staff did it.
    Column("ending", String(16)),  # closed, cancelled, lapsed or ended.
    Column("rating", Integer),
    Column("comment", Text),
    Column("comment_id", BigInteger),  # Like `contact_id`.
    Column("rated_at", BigInteger),
    Index("hand_offs_by_conversation", "conversation", "id"),
    Index("hand_offs_by_customer", "customer_id"),
    Index("hand_offs_by_start", "queued_at"),
    Index("hand_offs_by_rating", "rated_at"),
)

desk_staff = Table(
    "desk_staff",
    metadata,
    Column("user_id", _Id, primary_key=True),
    Column("is_away", Boolean, nullable=False),
    Column("is_connected", Boolean, nullable=False),  # A crash leaves it set, until `seen_at` ages.
    Column("seen_at", BigInteger, nullable=False),
)

# One for each member of staff and each node on which they have the desk open.
desk_streams = Table(
    "desk_streams",
    metadata,
    Column("user_id", _Id, primary_key=True),
    Column("run", BigInteger, primary_key=True, autoincrement=False),
)
