"""Named API keys and the audit log, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Column, String, Table

from storage.tables import ID_LENGTH, NAME_LENGTH, RowId, metadata

NOTE_LENGTH = 200

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("name", String(NAME_LENGTH), nullable=False),
    Column("scope", String(16), nullable=False),
    Column("digest", String(64)),  # None once revoked.
    Column("ending", String(4), nullable=False),
    Column("made_by", String(ID_LENGTH), nullable=False),
    Column("made_at", BigInteger, nullable=False),
    Column("used_at", BigInteger),
)

# It is bounded and seldom read, so filters scan it and it needs no index.
audit_log = Table(
    "audit_log",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("actor_kind", String(16), nullable=False),
    Column("actor", String(ID_LENGTH), nullable=False),
    Column("address", String(64), nullable=False),
    Column("action", String(64), nullable=False),
    Column("bot", String(ID_LENGTH), nullable=False),
    Column("target", String(NOTE_LENGTH), nullable=False),
    Column("detail", String(NOTE_LENGTH), nullable=False),
)
