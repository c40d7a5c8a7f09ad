"""What admins set for the whole server, as the newest migration leaves it."""

from sqlalchemy import Column, String, Table, Text
from sqlalchemy.dialects.mysql import MEDIUMTEXT

from storage.tables import metadata

team_settings = Table(
    "team_settings",
    metadata,
    Column("name", String(128), primary_key=True),
    Column("value", Text().with_variant(MEDIUMTEXT(), "mysql"), nullable=False),  # JSON.
)
