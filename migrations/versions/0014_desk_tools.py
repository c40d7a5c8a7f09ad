"""The desk's canned replies, lessons and search."""

from importlib import import_module

import sqlalchemy as sa

revision = "0014"
down_revision = "0013"

first = import_module("migrations.versions.0001_first_tables")
key, required = first.key, first.required


def upgrade() -> None:
    first.table(
        "canned_replies",
        key("id", sa.String(16)),
        required("shortcut", sa.String(40)),
        required("text", sa.Text),
        required("updated_at", sa.BigInteger),
    )
    first.index("canned_replies_by_shortcut", "canned_replies", "shortcut", unique=True)
    first.table(
        "desk_lessons",
        key("message_id", sa.BigInteger),
        required("bot_id", first.ID),
        required("customer_id", first.ID),
        required("staff_id", first.ID),
        required("entry_id", sa.Text),
        required("wording", sa.BigInteger),
        required("taught_at", sa.BigInteger),
        required("is_withdrawn", sa.Boolean),
    )
    first.index("desk_lessons_by_customer", "desk_lessons", "customer_id", "bot_id")
    first.index("desk_lessons_by_withdrawal", "desk_lessons", "is_withdrawn")
    first.table("message_erasures", key("period", sa.Integer), required("erasures", sa.BigInteger))
