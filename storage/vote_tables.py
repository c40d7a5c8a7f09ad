"""The tables of the feedback log, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Table, Text

from storage.tables import ID_LENGTH, LongText, metadata

# A row is overwritten or emptied, never deleted, so a reader of later ids also sees removals.
votes = Table(
    "votes",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("slot", Integer, primary_key=True, autoincrement=False),
    Column("id", BigInteger, nullable=False),  # The bot's head, when this last changed.
    Column("voter", String(ID_LENGTH), nullable=False),  # Empty in a free slot.
    Column("is_guest", Boolean, nullable=False),
    Column("address", String(32), nullable=False),  # A keyed digest, for guests only.
    Column("answer", String(32), nullable=False),
    Column("kind", String(16), nullable=False),
    Column("cast_at", BigInteger, nullable=False),
    Column("quoted", Text, nullable=False),  # The ids of the lesson's messages, between spaces.
    Column("lesson", LongText, nullable=False),  # JSON. Empty if the vote teaches nothing.
    Index("votes_by_change", "bot_id", "id"),
    Index("votes_by_voter", "voter", "bot_id", "id"),
    Index("votes_by_address", "address", "bot_id", "id"),
)

vote_heads = Table(
    "vote_heads",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("head", BigInteger, nullable=False),
    Column("slots", Integer, nullable=False),
)
