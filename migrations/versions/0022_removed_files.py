"""Files that a cluster has removed, for a node that was away."""

from importlib import import_module

import sqlalchemy as sa

revision = "0022"
down_revision = "0021"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table("removed_files", first.key("id", sa.String(32)))
