"""The vectors of the knowledge."""

from importlib import import_module

import sqlalchemy as sa

revision = "0005"
down_revision = "0004"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "knowledge_embeddings",
        first.key("bot_id", first.ID),
        first.key("encoder", sa.String(32)),
        first.key("digest", sa.BigInteger),
        first.required("vector", sa.Text),
    )
