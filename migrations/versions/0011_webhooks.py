"""Webhooks and their deliveries."""

from importlib import import_module

import sqlalchemy as sa

revision = "0011"
down_revision = "0010"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "webhooks",
        first.key("id", sa.String(32)),
        first.required("created_at", sa.BigInteger),
        first.required("settings", sa.Text),
        first.required("rests_until", sa.BigInteger),
        first.required("dropped", sa.BigInteger),
    )
    first.table(
        deliveries := "webhook_deliveries",
        sa.Column("id", first.ROW_ID, primary_key=True),
        first.required("hook_id", sa.String(32)),
        first.required("event_id", sa.String(40)),
        first.required("customer_id", first.ID),
        first.required("event", sa.Text),
        first.required("created_at", sa.BigInteger),
        first.required("state", sa.String(16)),
        first.required("attempts", sa.Integer),
        first.required("due_at", sa.BigInteger),
        first.required("tried_at", sa.BigInteger),
        first.required("status", sa.Integer),
        first.required("problem", sa.String(32)),
        first.required("code", sa.Integer),
    )
    first.index("webhook_deliveries_by_time", deliveries, "hook_id", "state", "due_at")
    first.index("webhook_deliveries_by_state", deliveries, "hook_id", "state", "id")
    first.index("webhook_deliveries_by_customer", deliveries, "customer_id")
