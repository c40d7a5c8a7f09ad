"""The tables of uploaded files, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Table

from storage.tables import ID_LENGTH, metadata

NAME_LENGTH = 255

uploads = Table(
    "uploads",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("owner", String(ID_LENGTH), nullable=False),
    Column("by_guest", Boolean, nullable=False),
    Column("name", String(NAME_LENGTH), nullable=False),
    Column("content_type", String(64)),  # Null until the file is whole and stored.
    Column("size", BigInteger, nullable=False),  # Until then, what it holds of its quota.
    Column("started_at", BigInteger, nullable=False),
    Index("uploads_by_owner", "owner", "started_at"),
    Index("uploads_by_guests", "by_guest", "started_at"),
    Index("uploads_by_type", "content_type"),
)

# Written only by nodes that keep files on disk. One of them may be away for any length of time.
removed_files = Table("removed_files", metadata, Column("id", String(32), primary_key=True))

upload_secret = Table(
    "upload_secret",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("secret", String(64), nullable=False),
)
