"""Erasures, and whose and how old a round of HTTP memory is."""

import time
from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "erasures",
        first.key("person", first.DIGEST),
        first.required("began_at", sa.BigInteger),
        first.required("customer_id", sa.Text),
        first.required("taught", sa.Text),
        first.required("is_finished", sa.Boolean),
    )
    first.index("erasures_by_state", "erasures", "is_finished", "began_at")
    present = {column["name"] for column in sa.inspect(op.get_bind()).get_columns("api_rounds")}
    for column in (sa.Column("person", first.DIGEST), sa.Column("asked_at", sa.BigInteger)):
        if column.name not in present:
            op.add_column("api_rounds", column)
    op.execute(f"UPDATE api_rounds SET asked_at = {int(time.time() * 1000)} WHERE asked_at IS NULL")
    first.index("api_rounds_by_person", "api_rounds", "person")
    first.index("desk_chats_by_customer", "desk_chats", "customer_id")
