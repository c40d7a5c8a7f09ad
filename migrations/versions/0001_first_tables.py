"""Accounts, messages, inboxes, turns and knowledge."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.mysql import MEDIUMTEXT

revision = "0001"
down_revision = None

ID = sa.String(64)
DIGEST = sa.String(64)
CONVERSATION = sa.String(129)
LONG_TEXT = sa.Text().with_variant(MEDIUMTEXT(), "mysql")
ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


# MySQL commits each statement, so both helpers pass over what an interrupted run made.
def table(name: str, *columns: sa.Column[Any], **options: Any) -> None:
    if not sa.inspect(op.get_bind()).has_table(name):
        # Whatever the server's defaults, all of Unicode fits and ids keep their case.
        op.create_table(
            name,
            *columns,
            mysql_engine="InnoDB",
            mysql_charset="utf8mb4",
            mysql_collate="utf8mb4_bin",
            **options,
        )


def index(name: str, on: str, *columns: str, unique: bool = False) -> None:
    if not sa.inspect(op.get_bind()).has_index(on, name):
        op.create_index(name, on, list(columns), unique=unique)


def upgrade() -> None:
    table(
        "users",
        key("id", ID),
        required("role", sa.String(16)),
        required("display_name", sa.String(64)),
        required("updated_at", sa.BigInteger),
    )
    index("users_by_role", "users", "role")
    table(
        "logins",
        key("user_id", ID),
        key("client_id", sa.String(128)),
        required("secret", sa.String(32)),
        required("credential_digest", DIGEST),
        required("created_at", sa.BigInteger),
    )
    index("logins_by_credential", "logins", "credential_digest", unique=True)
    table(
        "sync_marks",
        key("user_id", ID),
        key("client_id", sa.String(128)),
        required("covered", sa.BigInteger),
        sqlite_with_rowid=False,
    )
    table(
        "messages",
        key("id", ROW_ID),
        required("conversation", CONVERSATION),
        required("sender", ID),
        required("author", ID),
        required("audience", sa.SmallInteger),
        required("in_history", sa.Boolean),
        sa.Column("turn_id", sa.BigInteger),
        sa.Column("local_id", sa.BigInteger),
        sa.Column("clock_id", sa.BigInteger),
        required("sent_at", sa.BigInteger),
        required("size", sa.Integer),
        required("body", LONG_TEXT),
    )
    index("messages_by_conversation", "messages", "conversation", "id")
    index("messages_by_local_id", "messages", "author", "local_id", unique=True)
    table("inboxes", key("user_id", ID), required("head", sa.BigInteger), sqlite_with_rowid=False)
    table(
        "inbox_entries",
        key("user_id", ID),
        key("sequence", sa.BigInteger),
        required("message_id", sa.BigInteger),
        sqlite_with_rowid=False,
    )
    table(
        "turns",
        key("id", ROW_ID),
        required("conversation", CONVERSATION),
        required("state", sa.String(16)),
        required("lease", sa.Integer),
        sa.Column("answer_id", sa.BigInteger),
    )
    index("turns_by_state", "turns", "state", "conversation", "id")
    table(
        "api_rounds",
        sa.Column("id", ROW_ID, primary_key=True),
        required("bot_id", ID),
        required("caller", DIGEST),
        required("question", LONG_TEXT),
        required("answer", LONG_TEXT),
    )
    index("api_rounds_by_caller", "api_rounds", "bot_id", "caller", "id")
    table("bots", key("id", ID), required("knowledge_version", sa.BigInteger))
    table(
        "sources",
        key("bot_id", ID),
        key("location_digest", DIGEST),
        required("location", sa.Text),
        required("content_digest", DIGEST),
        required("revision", sa.String(32)),
        required("chunk_count", sa.Integer),
    )
    table(
        "chunks",
        key("revision", sa.String(32)),
        key("position", sa.Integer),
        required("document_id", sa.Text),
        required("title", sa.Text),
        required("text", LONG_TEXT),
        required("phrasings", LONG_TEXT),
    )
