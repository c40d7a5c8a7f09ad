"""Webhooks and their deliveries, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Column, Index, Integer, String, Table, Text

from storage.tables import ID_LENGTH, RowId, metadata

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("created_at", BigInteger, nullable=False),
    Column("settings", Text, nullable=False),  # JSON, with the address and the secret.
    Column("rests_until", BigInteger, nullable=False),  # Nothing is sent to it until then.
    Column("dropped", BigInteger, nullable=False),  # Events that a full backlog pushed out.
)

# A row holds ids and nobody's words: its body is made when it is sent.
webhook_deliveries = Table(
    "webhook_deliveries",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("hook_id", String(32), nullable=False),
    Column("event_id", String(40), nullable=False),
    Column("customer_id", String(ID_LENGTH), nullable=False),
    Column("event", Text, nullable=False),  # JSON.
    Column("created_at", BigInteger, nullable=False),
    Column("state", String(16), nullable=False),
    Column("attempts", Integer, nullable=False),  # Rises with each lease.
    Column("due_at", BigInteger, nullable=False),  # Under a lease, when that ends.
    Column("tried_at", BigInteger, nullable=False),
    Column("status", Integer, nullable=False),  # Of the last reply, or 0.
    Column("problem", String(32), nullable=False),
    Column("code", Integer, nullable=False),  # A chat service's own, or 0.
    Index("webhook_deliveries_by_time", "hook_id", "state", "due_at"),
    Index("webhook_deliveries_by_state", "hook_id", "state", "id"),
    Index("webhook_deliveries_by_customer", "customer_id"),
)
