"""The widget's tables, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Column, Index, String, Table, Text

from storage.tables import ID_LENGTH, NAME_LENGTH, metadata

widget_settings = Table(
    "widget_settings",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("value", Text, nullable=False),  # JSON.
)

widget_visitors = Table(
    "widget_visitors",
    metadata,
    Column("user_id", String(ID_LENGTH), primary_key=True),
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    # The visitor's browser gave these three.
    Column("name", String(NAME_LENGTH), nullable=False),
    Column("page", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("vouched", Text),  # Copied from the login that was last used.
    Column("seen_at", BigInteger, nullable=False),
    Index("widget_visitors_by_bot", "bot_id"),
)
