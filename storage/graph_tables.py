"""The tables of the bots' knowledge graphs, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Column, Integer, String, Table, Text

from storage.tables import ID_LENGTH, LongText, metadata

# A chunk's node and the edges that leave it, as packed digests. The manifests give the order.
nodes = Table(
    "graph_nodes",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("chunk_id", BigInteger, primary_key=True, autoincrement=False),
    Column("format", Integer, nullable=False),
    Column("node", Text, nullable=False),  # Its key, and its place in its document and page.
    Column("links", Text, nullable=False),  # Addresses, which need not be known yet.
    Column("alike", Text, nullable=False),  # The keys of similar nodes.
    Column("questions", LongText, nullable=False),  # The keys of its confirmed questions.
)

blocks = Table(
    "graph_blocks",
    metadata,
    Column("bot_id", String(ID_LENGTH), primary_key=True),
    Column("document", BigInteger, primary_key=True, autoincrement=False),
    Column("document_id", LongText, nullable=False),
    Column("blocked_at", BigInteger, nullable=False),
)
