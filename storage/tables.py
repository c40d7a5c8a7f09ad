"""The tables of users, chats and bots, and the column types that every `*_tables.py` shares."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    MetaData,
    SmallInteger,
    String,
    Table,
    Text,
)
from sqlalchemy.dialects.mysql import MEDIUMTEXT

metadata = MetaData()

ID_LENGTH = 64
CLIENT_ID_LENGTH = 128
ACCOUNT_LENGTH = 254
NAME_LENGTH = 64
REASON_LENGTH = 500
SETTING_KEY_LENGTH = 160

_Id = String(ID_LENGTH)
_Name = String(NAME_LENGTH)
_Digest = String(64)
ConversationKey = String(2 * ID_LENGTH + 1)
LongText = Text().with_variant(MEDIUMTEXT(), "mysql")
# SQLite makes only INTEGER keys the row id, which saves an index.
RowId = BigInteger().with_variant(Integer(), "sqlite")


def _table(name: str, *parts: Any, **options: Any) -> Table:
    return Table(name, metadata, *parts, **options)


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


users = _table(
    "users",
    _key("id", _Id),
    _required("role", String(16)),
    _required("display_name", _Name),
    _required("updated_at", BigInteger),
    Column("mobile", String(16)),
    Column("email", String(ACCOUNT_LENGTH)),
    Column("details", Text),  # The rest of the profile, as JSON.
    Column("password_hash", String(255)),
    _required("is_disabled", Boolean),
    _required("revoked_at", BigInteger),  # Logins issued until then are void.
    Index("users_by_role", "role"),
    Index("users_by_name", "display_name"),
    Index("users_by_mobile", "mobile", unique=True),
    Index("users_by_email", "email", unique=True),
    Index("users_by_revocation", "revoked_at"),
)

logins = _table(
    "logins",
    _key("user_id", _Id),
    _key("client_id", String(CLIENT_ID_LENGTH)),
    _required("secret", String(32)),
    _required("credential_digest", _Digest),
    _required("created_at", BigInteger),
    # These three are set on a widget's login, which reaches one bot's chat for a while.
    Column("bot_id", _Id),
    Column("vouched", Text),  # What the host site's server said of the user, as JSON.
    Column("expires_at", BigInteger),
    Index("logins_by_credential", "credential_digest", unique=True),
    Index("logins_by_expiry", "expires_at"),
)

sync_marks = _table(
    "sync_marks",
    _key("user_id", _Id),
    _key("client_id", String(CLIENT_ID_LENGTH)),
    _required("covered", BigInteger),
    _required("heard_at", BigInteger),
    sqlite_with_rowid=False,
)

messages = _table(
    "messages",
    _key("id", RowId),
    _required("conversation", ConversationKey),
    _required("sender", _Id),  # As shown on the wire.
    _required("author", _Id),  # Who really wrote it.
    _required("audience", SmallInteger),
    _required("in_history", Boolean),
    Column("turn_id", BigInteger),
    Column("local_id", BigInteger),
    Column("clock_id", BigInteger),
    _required("sent_at", BigInteger),
    _required("size", Integer),
    _required("body", LongText),
    Index("messages_by_conversation", "conversation", "id"),
    Index("messages_by_local_id", "author", "local_id", unique=True),
)

inboxes = _table(
    "inboxes", _key("user_id", _Id), _required("head", BigInteger), sqlite_with_rowid=False
)

inbox_entries = _table(
    "inbox_entries",
    _key("user_id", _Id),
    _key("sequence", BigInteger),
    _required("message_id", BigInteger),
    sqlite_with_rowid=False,
)

sign_in_codes = _table(
    "sign_in_codes",
    _key("account", String(ACCOUNT_LENGTH)),
    _required("digest", _Digest),
    _required("guesses_left", Integer),
    _required("expires_at", BigInteger),
)

links = _table(
    "links",
    _key("digest", _Digest),
    Column("user_id", _Id),  # Whose password it sets. With none, it creates an admin.
    _required("expires_at", BigInteger),
)

friendships = _table(
    "friendships",
    _key("user_id", _Id),
    _key("friend_id", _Id),
    _required("alias", _Name),
    _required("updated_at", BigInteger),
)

friend_requests = _table(
    "friend_requests",
    _key("to_id", _Id),
    _key("from_id", _Id),
    _required("reason", String(REASON_LENGTH)),
    _required("status", SmallInteger),
    _required("is_read", Boolean),
    _required("updated_at", BigInteger),
    Index("friend_requests_by_sender", "from_id"),
)

chat_groups = _table(
    "chat_groups",
    _key("id", _Id),
    _required("name", _Name),
    _required("portrait", Text),
    _required("owner", _Id),
    _required("type", SmallInteger),
    _required("extra", Text),
    _required("updated_at", BigInteger),
    _required("revision", BigInteger),  # Random, and new at each change of it or its members.
)

group_members = _table(
    "group_members",
    _key("group_id", _Id),
    _key("user_id", _Id),
    _required("type", SmallInteger),
    _required("updated_at", BigInteger),
    _required("first_id", BigInteger),  # The member's history lies between these message ids.
    _required("last_id", BigInteger),
    _required("last_name", _Name),  # The group's name when the member went.
    Index("group_members_by_user", "user_id"),
)

private_chats = _table(
    "private_chats",
    _key("user_id", _Id),
    _key("conversation", ConversationKey),
)

recalls = _table(
    "recalls",
    _key("user_id", _Id),
    _key("recalled_at", BigInteger),
    _key("message_id", BigInteger),
    _required("operator", _Id),
)

reports = _table(
    "reports",
    _key("user_id", _Id),  # Who is told.
    _key("chat", _Id),
    _key("reporter", _Id),
    _key("type", SmallInteger),
    _required("reported_at", BigInteger),
    _required("updated_at", BigInteger),
    Index("reports_by_update", "user_id", "updated_at"),
)

user_settings = _table(
    "user_settings",
    _key("user_id", _Id),
    _key("scope", Integer),
    _key("name", String(SETTING_KEY_LENGTH)),
    _required("value", Text),
    _required("updated_at", BigInteger),
)

turns = _table(
    "turns",
    _key("id", RowId),  # The id of its question.
    _required("conversation", ConversationKey),
    _required("state", String(16)),
    _required("lease", Integer),  # Rises at each restart; only its holder can settle the turn.
    Column("answer_id", BigInteger),
    Column("input_tokens", Integer),
    Column("output_tokens", Integer),
    Column("trace", LongText),  # How it was answered, as JSON.
    Column("run", BigInteger, nullable=False, server_default="0"),  # Of the node that holds it.
    Column("is_stopped", Boolean, nullable=False, server_default="0"),
    Index("turns_by_state", "state", "conversation", "id"),
)

api_rounds = _table(
    "api_rounds",
    Column("id", RowId, primary_key=True),
    _required("bot_id", _Id),
    _required("caller", _Digest),
    _required("question", LongText),
    _required("answer", LongText),
    Column("person", _Digest),  # Whose words they are. Null in rows from before it was kept.
    Column("asked_at", BigInteger),
    Index("api_rounds_by_caller", "bot_id", "caller", "id"),
    Index("api_rounds_by_person", "person"),
)

bots = _table(
    "bots",
    _key("id", _Id),
    _required("knowledge_version", BigInteger),
    Column("profile", LongText),  # What the operator has set, as JSON.
    Column("profile_version", BigInteger),
)

token_use = _table(
    "token_use",
    _key("day", Integer),  # Since 1970, in UTC.
    _key("spender", String(ID_LENGTH + 1)),
    _required("tokens", BigInteger),
)
