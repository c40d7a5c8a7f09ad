"""What admins set for the whole server, as the newest migration leaves it."""

from sqlalchemy import Column, String, Table

from storage.tables import LongText, metadata

team_settings = Table(
    "team_settings",
    metadata,
    Column("name", String(128), primary_key=True),
    Column("value", LongText, nullable=False),  # JSON.
)
