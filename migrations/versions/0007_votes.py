"""The feedback log."""

from importlib import import_module

import sqlalchemy as sa

revision = "0007"
down_revision = "0006"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "votes",
        first.key("bot_id", first.ID),
        first.key("slot", sa.Integer),
        first.required("id", sa.BigInteger),
        first.required("voter", first.ID),
        first.required("is_guest", sa.Boolean),
        first.required("address", sa.String(32)),
        first.required("answer", sa.String(32)),
        first.required("kind", sa.String(16)),
        first.required("cast_at", sa.BigInteger),
        first.required("quoted", sa.Text),
        first.required("lesson", first.LONG_TEXT),
    )
    first.index("votes_by_change", "votes", "bot_id", "id")
    first.index("votes_by_voter", "votes", "voter", "bot_id", "id")
    first.index("votes_by_address", "votes", "address", "bot_id", "id")
    first.table(
        "vote_heads",
        first.key("bot_id", first.ID),
        first.required("head", sa.BigInteger),
        first.required("slots", sa.Integer),
    )
