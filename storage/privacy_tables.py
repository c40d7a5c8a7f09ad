"""Erasures, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, String, Table, Text

from storage.tables import metadata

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
