"""Leases, and what imports, reports and erasures need in order to move between nodes."""

import json
from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "leases",
        first.key("name", sa.String(128)),
        first.required("run", sa.BigInteger),
        first.required("token", sa.BigInteger),
    )
    first.table(
        "import_parts",
        first.key("import_id", sa.String(32)),
        first.key("part", sa.Integer),
        first.required("file", sa.Integer),
        first.required("body", first.LONG_TEXT),
    )
    first.table(
        "erasure_counts", first.key("bot_id", first.ID), first.required("erasures", sa.BigInteger)
    )
    first.table(
        "report_hand_offs", first.key("id", sa.BigInteger), first.key("kind", sa.String(16))
    )
    _list_counted_hand_offs()


def _list_counted_hand_offs() -> None:
    """Until now a mark said which: all before `since`, and those in `seen`."""
    marks = json.loads(op.get_bind().scalar(sa.text("SELECT marks FROM report_marks")) or "{}")
    for kind, time in (("hand_offs", "queued_at"), ("ratings", "rated_at")):
        mark = marks.get(kind) or {}
        seen = ",".join(str(int(key)) for key in mark.get("seen", ())) or "-1"
        op.execute(
            f"INSERT INTO report_hand_offs (id, kind) SELECT id, '{kind}' FROM hand_offs"
            f" WHERE ({time} < {int(mark.get('since', 0))} OR id IN ({seen}))"
            f" AND id NOT IN (SELECT id FROM report_hand_offs WHERE kind = '{kind}')"
        )
