"""Erasures, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, String, Table, Text

from storage.tables import ID_LENGTH, metadata

# A row outlasts its erasure, to keep out what was asked before it and is written after.
erasures = Table(
    "erasures",
    metadata,
    Column("person", String(64), primary_key=True),  # A digest of the customer's id.
    Column("began_at", BigInteger, nullable=False),
    Column("customer_id", Text, nullable=False),  # Emptied once nothing else names them.
    Column("taught", Text, nullable=False),  # Bots whose indexes hold their words, between spaces.
    Column("is_finished", Boolean, nullable=False),
    Index("erasures_by_state", "is_finished", "began_at"),
)

# By these a node tells that it has copies to drop, however long it was away.
erasure_counts = Table(
    "erasure_counts",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),  # Empty for the count of all.
    Column("erasures", BigInteger, nullable=False),  # That took words out of its knowledge.
)
