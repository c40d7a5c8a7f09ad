"""The tables of the bots' knowledge, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Table, Text

from storage.tables import ID_LENGTH, LongText, RowId, metadata

_Key = String(32)

sources = Table(
    "knowledge_sources",
    metadata,
    Column("id", _Key, primary_key=True),
    Column("bot_id", String(ID_LENGTH), nullable=False),
    Column("version", BigInteger, nullable=False),  # The bot's, when this last changed.
    Column("location", Text, nullable=False),  # Empty once removed: the row tells the indexes.
    Column("fingerprint", String(64), nullable=False),  # Of the bytes that were read.
    Column("content_digest", BigInteger, nullable=False),  # Of the chunks that they gave.
    Column("document_count", Integer, nullable=False),
    Column("chunk_count", Integer, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Column("held_until", BigInteger, nullable=False),  # A writer that lost a race asks for a turn.
    Column("manifest", LongText, nullable=False),  # The live chunks' ids, in order, packed.
    Index("knowledge_sources_by_version", "bot_id", "version"),
)

# A row never changes, and counts only while a manifest names it.
chunks = Table(
    "knowledge_chunks",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=False),
    Column("source", _Key, nullable=False),
    Column("document", BigInteger, nullable=False),  # A digest of the bot and `document_id`.
    Column("digest", BigInteger, nullable=False),  # Of all that follows.
    Column("wording", BigInteger, nullable=False),  # Of the title, text and phrasings.
    Column("document_id", LongText, nullable=False),
    Column("title", LongText, nullable=False),
    Column("text", LongText, nullable=False),
    Column("phrasings", LongText, nullable=False),
    Column("page", Integer, nullable=False),
    Column("url", LongText, nullable=False),
    Column("links", LongText, nullable=False),
    Column("learned", LongText, nullable=False),
    Index("knowledge_chunks_by_document", "document"),
)

# Chunks that no manifest names: those of a write under way, and those that a write dropped.
loose_chunks = Table(
    "knowledge_loose_chunks",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=False),
    Column("erase_at", BigInteger, nullable=False),
    Column("chunk_ids", LongText, nullable=False),
)

edits = Table(
    "knowledge_edits",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=False),
    Column("source", _Key, nullable=False),
    Column("document", BigInteger, nullable=False),
    Column("is_conflict", Boolean, nullable=False),
    Column("body", LongText, nullable=False),  # JSON.
    Index("knowledge_edits_by_source", "source", "document"),
)

examples = Table(
    "knowledge_examples",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=False),
    Column("source", _Key, nullable=False),
    Column("document", BigInteger, nullable=False),
    Column("turn", BigInteger, nullable=False),  # Its order among the document's examples.
    Column("teacher", String(ID_LENGTH), nullable=False),
    Column("taught_at", BigInteger, nullable=False),
    Column("query", Text, nullable=False),
    Index("knowledge_examples_by_source", "source", "document"),
    Index("knowledge_examples_by_teacher", "teacher"),
)

embeddings = Table(
    "knowledge_embeddings",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("encoder", _Key, primary_key=True),  # A digest of its weights.
    Column("digest", BigInteger, primary_key=True, autoincrement=False),  # Of the text.
    Column("vector", Text, nullable=False),  # A byte a dimension, in Base64.
)
