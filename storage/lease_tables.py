"""Work that one node at a time may do, as the newest migration leaves it."""

from sqlalchemy import BigInteger, Column, String, Table

from storage.tables import metadata

# A row counts only while its run is alive.
leases = Table(
    "leases",
    metadata,
    Column("name", String(128), primary_key=True),
    Column("run", BigInteger, nullable=False),
    Column("token", BigInteger, nullable=False),  # Drawn anew by each holder.
)
