"""Accounts, friends, groups, messages, inboxes, turns and knowledge."""

from typing import Any

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.mysql import MEDIUMTEXT

revision = "0001"
down_revision = None

ID = sa.String(64)
NAME = sa.String(64)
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
        required("display_name", NAME),
        required("updated_at", sa.BigInteger),
        sa.Column("mobile", sa.String(16)),
        sa.Column("email", sa.String(254)),
        sa.Column("details", sa.Text),
        sa.Column("password_hash", sa.String(255)),
        required("is_disabled", sa.Boolean),
        required("revoked_at", sa.BigInteger),
    )
    index("users_by_role", "users", "role")
    index("users_by_name", "users", "display_name")
    index("users_by_mobile", "users", "mobile", unique=True)
    index("users_by_email", "users", "email", unique=True)
    index("users_by_revocation", "users", "revoked_at")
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
        required("heard_at", sa.BigInteger),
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
        "sign_in_codes",
        key("account", sa.String(254)),
        required("digest", DIGEST),
        required("guesses_left", sa.Integer),
        required("expires_at", sa.BigInteger),
    )
    table(
        "links",
        key("digest", DIGEST),
        sa.Column("user_id", ID),
        required("expires_at", sa.BigInteger),
    )
    table(
        "friendships",
        key("user_id", ID),
        key("friend_id", ID),
        required("alias", NAME),
        required("updated_at", sa.BigInteger),
    )
    table(
        "friend_requests",
        key("to_id", ID),
        key("from_id", ID),
        required("reason", sa.String(500)),
        required("status", sa.SmallInteger),
        required("is_read", sa.Boolean),
        required("updated_at", sa.BigInteger),
    )
    index("friend_requests_by_sender", "friend_requests", "from_id")
    table(
        "chat_groups",
        key("id", ID),
        required("name", NAME),
        required("portrait", sa.Text),
        required("owner", ID),
        required("type", sa.SmallInteger),
        required("extra", sa.Text),
        required("updated_at", sa.BigInteger),
        required("revision", sa.BigInteger),
    )
    table(
        "group_members",
        key("group_id", ID),
        key("user_id", ID),
        required("type", sa.SmallInteger),
        required("updated_at", sa.BigInteger),
        required("first_id", sa.BigInteger),
        required("last_id", sa.BigInteger),
        required("last_name", NAME),
    )
    index("group_members_by_user", "group_members", "user_id")
    table(
        "private_chats",
        key("user_id", ID),
        key("conversation", CONVERSATION),
    )
    table(
        "recalls",
        key("user_id", ID),
        key("recalled_at", sa.BigInteger),
        key("message_id", sa.BigInteger),
        required("operator", ID),
    )
    table(
        "reports",
        key("user_id", ID),
        key("chat", ID),
        key("reporter", ID),
        key("type", sa.SmallInteger),
        required("reported_at", sa.BigInteger),
        required("updated_at", sa.BigInteger),
    )
    index("reports_by_update", "reports", "user_id", "updated_at")
    table(
        "user_settings",
        key("user_id", ID),
        key("scope", sa.Integer),
        key("name", sa.String(160)),
        required("value", sa.Text),
        required("updated_at", sa.BigInteger),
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
