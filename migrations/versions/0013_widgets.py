"""Each bot's widget, what host sites say of their visitors, and logins for one bot's chat."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "widget_settings", first.key("bot_id", first.ID), first.required("value", sa.Text())
    )
    first.table(
        "widget_visitors",
        first.key("user_id", first.ID),
        first.key("bot_id", first.ID),
        first.required("name", first.NAME),
        first.required("page", sa.Text()),
        first.required("title", sa.Text()),
        sa.Column("vouched", sa.Text()),
        first.required("seen_at", sa.BigInteger()),
    )
    first.index("widget_visitors_by_bot", "widget_visitors", "bot_id")
    present = {column["name"] for column in sa.inspect(op.get_bind()).get_columns("logins")}
    for name, kind in (("bot_id", first.ID), ("vouched", sa.Text), ("expires_at", sa.BigInteger)):
        if name not in present:
            op.add_column("logins", sa.Column(name, kind))
    first.index("logins_by_expiry", "logins", "expires_at")
