"""The servers on one database, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, String, Table

from storage.tables import metadata

# A row counts only while somebody holds the MySQL lock of its number.
nodes = Table(
    "nodes",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("run", BigInteger, nullable=False),
    Column("label", String(255), nullable=False),
    Column("has_bus", Boolean, nullable=False),
    Column("is_leaving", Boolean, nullable=False),
)
