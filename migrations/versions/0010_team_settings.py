"""What admins set for the whole server."""

from importlib import import_module

import sqlalchemy as sa

revision = "0010"
down_revision = "0009"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "team_settings", first.key("name", sa.String(128)), first.required("value", first.LONG_TEXT)
    )
