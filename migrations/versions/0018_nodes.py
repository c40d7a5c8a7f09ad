"""The servers on one database."""

from importlib import import_module

import sqlalchemy as sa

revision = "0018"
down_revision = "0017"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "nodes",
        first.key("number", sa.Integer),
        first.required("run", sa.BigInteger),
        first.required("label", sa.String(255)),
        first.required("has_bus", sa.Boolean),
        first.required("is_leaving", sa.Boolean),
    )
