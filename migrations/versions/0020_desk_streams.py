"""The nodes on which each member of staff has the desk open."""

from importlib import import_module

import sqlalchemy as sa

revision = "0020"
down_revision = "0019"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "desk_streams", first.key("user_id", sa.String(64)), first.key("run", sa.BigInteger)
    )
