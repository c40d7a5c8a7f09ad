"""Named API keys and the audit log."""

from importlib import import_module

import sqlalchemy as sa

revision = "0015"
down_revision = "0014"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "api_keys",
        first.key("id", sa.String(16)),
        first.required("name", first.NAME),
        first.required("scope", sa.String(16)),
        sa.Column("digest", first.DIGEST),
        first.required("ending", sa.String(4)),
        first.required("made_by", first.ID),
        first.required("made_at", sa.BigInteger),
        sa.Column("used_at", sa.BigInteger),
    )
    first.table(
        "audit_log",
        sa.Column("id", first.ROW_ID, primary_key=True),
        first.required("at", sa.BigInteger),
        first.required("actor_kind", sa.String(16)),
        first.required("actor", first.ID),
        first.required("address", sa.String(64)),
        first.required("action", sa.String(64)),
        first.required("bot", first.ID),
        first.required("target", sa.String(200)),
        first.required("detail", sa.String(200)),
    )
