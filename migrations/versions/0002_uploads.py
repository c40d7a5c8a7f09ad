"""Uploaded files, and the secret that signs upload addresses."""

from importlib import import_module

import sqlalchemy as sa

revision = "0002"
down_revision = "0001"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "uploads",
        first.key("id", sa.String(32)),
        first.required("owner", first.ID),
        first.required("by_guest", sa.Boolean),
        first.required("name", sa.String(255)),
        sa.Column("content_type", sa.String(64)),
        first.required("size", sa.BigInteger),
        first.required("started_at", sa.BigInteger),
    )
    first.index("uploads_by_owner", "uploads", "owner", "started_at")
    first.index("uploads_by_guests", "uploads", "by_guest", "started_at")
    first.index("uploads_by_type", "uploads", "content_type")
    first.table(
        "upload_secret", first.key("id", sa.Integer), first.required("secret", sa.String(64))
    )
