"""Every table, as the newest migration leaves it."""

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

_Id = String(ID_LENGTH)
_Digest = String(64)
_ConversationKey = String(2 * ID_LENGTH + 1)
_LongText = Text().with_variant(MEDIUMTEXT(), "mysql")
# SQLite makes only INTEGER keys the row id, which saves an index.
_RowId = BigInteger().with_variant(Integer(), "sqlite")


def _table(name: str, *parts: Any) -> Table:
    return Table(name, metadata, *parts)


def _key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


users = _table(
    "users",
    _key("id", _Id),
    _required("role", String(16)),
    _required("display_name", String(64)),
    _required("updated_at", BigInteger),
    Index("users_by_role", "role"),
)

logins = _table(
    "logins",
    _key("user_id", _Id),
    _key("client_id", String(CLIENT_ID_LENGTH)),
    _required("secret", String(32)),
    _required("credential_digest", _Digest),
    _required("created_at", BigInteger),
    Index("logins_by_credential", "credential_digest", unique=True),
)

sync_marks = _table(
    "sync_marks",
    _key("user_id", _Id),
    _key("client_id", String(CLIENT_ID_LENGTH)),
    _required("covered", BigInteger),
)

messages = _table(
    "messages",
    _key("id", _RowId),
    _required("conversation", _ConversationKey),
    _required("sender", _Id),  # As shown on the wire.
    _required("author", _Id),  # Who really wrote it.
    _required("audience", SmallInteger),
    _required("in_history", Boolean),
    Column("turn_id", BigInteger),
    Column("local_id", BigInteger),
    Column("clock_id", BigInteger),
    _required("sent_at", BigInteger),
    _required("size", Integer),
    _required("body", _LongText),
    Index("messages_by_conversation", "conversation", "id"),
    Index("messages_by_local_id", "author", "local_id", unique=True),
)

inboxes = _table("inboxes", _key("user_id", _Id), _required("head", BigInteger))

inbox_entries = _table(
    "inbox_entries",
    _key("user_id", _Id),
    _key("sequence", BigInteger),
    _required("message_id", BigInteger),
)

turns = _table(
    "turns",
    _key("id", _RowId),  # The id of its question.
    _required("conversation", _ConversationKey),
    _required("state", String(16)),
    _required("lease", Integer),  # Rises at each restart; only its holder can settle the turn.
    Column("answer_id", BigInteger),
    Index("turns_by_state", "state", "conversation", "id"),
)

api_rounds = _table(
    "api_rounds",
    Column("id", _RowId, primary_key=True),
    _required("bot_id", _Id),
    _required("caller", _Digest),
    _required("question", _LongText),
    _required("answer", _LongText),
    Index("api_rounds_by_caller", "bot_id", "caller", "id"),
)

bots = _table("bots", _key("id", _Id), _required("knowledge_version", BigInteger))

sources = _table(
    "sources",
    _key("bot_id", _Id),
    _key("location_digest", _Digest),
    _required("location", Text),
    _required("content_digest", _Digest),
    _required("revision", String(32)),  # Which rows of `chunks` are live.
    _required("chunk_count", Integer),
)

chunks = _table(
    "chunks",
    _key("revision", String(32)),
    _key("position", Integer),
    _required("document_id", Text),
    _required("title", Text),
    _required("text", _LongText),
    _required("phrasings", _LongText),  # An FAQ entry's questions, one a line.
)
