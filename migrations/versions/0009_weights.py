"""Learned weights."""

from importlib import import_module

import sqlalchemy as sa

revision = "0009"
down_revision = "0008"

first = import_module("migrations.versions.0001_first_tables")


def upgrade() -> None:
    first.table(
        "weight_heads", first.key("bot_id", first.ID), first.required("stamp", sa.BigInteger)
    )
    first.table(
        "weight_sets",
        first.key("bot_id", first.ID),
        first.key("version", sa.Integer),
        first.required("summary", sa.Text),
    )
    first.table(
        "weight_parts",
        first.key("bot_id", first.ID),
        first.key("version", sa.Integer),
        first.key("part", sa.Integer),
        first.required("body", first.LONG_TEXT),
    )
    first.table(
        "voted_questions",
        first.key("bot_id", first.ID),
        first.key("vote", sa.BigInteger),
        first.required("body", sa.Text),
    )
