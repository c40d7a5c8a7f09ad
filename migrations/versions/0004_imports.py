"""Followed sites, and background imports with their results."""

from importlib import import_module

import sqlalchemy as sa

revision = "0004"
down_revision = "0003"

first = import_module("migrations.versions.0001_first_tables")
KEY = sa.String(32)


def upgrade() -> None:
    first.table(
        "sites",
        first.key("id", KEY),
        first.required("bot_id", first.ID),
        first.required("url", sa.Text),
        first.required("address", sa.Text),
        first.required("options", sa.Text),
        first.required("is_local", sa.Boolean),
        sa.Column("synced_at", sa.BigInteger),
        sa.Column("next_sync_at", sa.BigInteger),
        first.required("problem", sa.Text),
    )
    first.index("sites_by_next_sync", "sites", "next_sync_at")
    first.table(
        "site_pages",
        first.key("site_id", KEY),
        first.key("page", KEY),
        first.required("url", sa.Text),
        first.required("digest", first.DIGEST),
        first.required("etag", sa.String(255)),
        first.required("modified", sa.String(255)),
    )
    first.index("site_pages_by_page", "site_pages", "page")
    first.table(
        "imports",
        first.key("id", KEY),
        first.required("bot_id", first.ID),
        first.required("kind", sa.String(16)),
        first.required("title", sa.Text),
        sa.Column("site_id", KEY),
        first.required("state", sa.String(16)),
        first.required("attempt", sa.Integer),
        first.required("done", sa.Integer),
        first.required("total", sa.Integer),
        first.required("counts", sa.Text),
        first.required("reason", sa.Text),
        first.required("created_at", sa.BigInteger),
        sa.Column("finished_at", sa.BigInteger),
        first.required("files", first.LONG_TEXT),
    )
    first.index("imports_by_state", "imports", "state", "kind")
    first.index("imports_by_bot", "imports", "bot_id", "id")
    first.table(
        "import_results",
        first.key("import_id", KEY),
        first.key("position", sa.Integer),
        first.required("status", sa.String(16)),
        first.required("report", first.LONG_TEXT),
    )
