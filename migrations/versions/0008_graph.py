"""The knowledge graph, and blocked entries."""

from importlib import import_module

import sqlalchemy as sa

revision = "0008"
down_revision = "0007"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "graph_nodes",
        first.key("bot_id", first.ID),
        first.key("chunk_id", sa.BigInteger),
        first.required("format", sa.Integer),
        first.required("node", sa.Text),
        first.required("links", sa.Text),
        first.required("alike", sa.Text),
        first.required("questions", first.LONG_TEXT),
    )
    first.table(
        "graph_blocks",
        first.key("bot_id", first.ID),
        first.key("document", sa.BigInteger),
        first.required("document_id", first.LONG_TEXT),
        first.required("blocked_at", sa.BigInteger),
    )
