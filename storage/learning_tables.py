"""The tables of learned weights, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Column, Integer, String, Table, Text

from storage.tables import ID_LENGTH, LongText, metadata

weight_heads = Table(
    "weight_heads",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("stamp", BigInteger, nullable=False),  # Drawn anew whenever the live weights change.
)

weight_sets = Table(
    "weight_sets",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("summary", Text, nullable=False),  # JSON.
)

# A set holds ids and numbers, and nobody's words.
weight_parts = Table(
    "weight_parts",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("body", LongText, nullable=False),  # Deflated, in Base64.
)

# What sets know of a vote's question. A row counts only while the log holds its vote.
voted_questions = Table(
    "voted_questions",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("vote", BigInteger, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),  # Hashed terms and a vector, in Base64.
)
