"""Bots' profiles, and what answers cost."""

from importlib import import_module
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

first = import_module("migrations.versions.0001_first_tables")


def column(table: str, name: str, kind: Any) -> None:
    """Passes over what an interrupted run made."""
    if name not in {each["name"] for each in sa.inspect(op.get_bind()).get_columns(table)}:
        op.add_column(table, sa.Column(name, kind))


def upgrade() -> None:
    column("turns", "input_tokens", sa.Integer)
    column("turns", "output_tokens", sa.Integer)
    column("turns", "trace", first.LONG_TEXT)
    column("bots", "profile", first.LONG_TEXT)
    column("bots", "profile_version", sa.BigInteger)
    first.table(
        "token_use",
        first.key("day", sa.Integer),
        first.key("spender", sa.String(65)),
        first.required("tokens", sa.BigInteger),
    )
