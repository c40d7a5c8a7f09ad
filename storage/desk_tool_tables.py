"""The desk's canned replies, lessons and search, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Table, Text

from storage.tables import ID_LENGTH, metadata

SHORTCUT_LENGTH = 40

canned_replies = Table(
    "canned_replies",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("shortcut", String(SHORTCUT_LENGTH), nullable=False),
    Column("text", Text, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Index("canned_replies_by_shortcut", "shortcut", unique=True),
)

desk_lessons = Table(
    "desk_lessons",
    metadata,
    Column("message_id", BigInteger, primary_key=True, autoincrement=False),
    Column("bot_id", String(ID_LENGTH), nullable=False),
    Column("customer_id", String(ID_LENGTH), nullable=False),
    Column("staff_id", String(ID_LENGTH), nullable=False),  # Empty for the API key.
    Column("entry_id", Text, nullable=False),
    Column("wording", BigInteger, nullable=False),  # A digest of the words.
    Column("taught_at", BigInteger, nullable=False),
    Column("is_withdrawn", Boolean, nullable=False),  # Its words are yet to be unlearned.
    Index("desk_lessons_by_customer", "customer_id", "bot_id"),
    Index("desk_lessons_by_withdrawal", "is_withdrawn"),
)

message_erasures = Table(
    "message_erasures",
    metadata,
    Column("period", Integer, primary_key=True, autoincrement=False),  # Of message ids.
    Column("erasures", BigInteger, nullable=False),
)
