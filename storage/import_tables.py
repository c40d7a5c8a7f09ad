"""The tables of followed sites and background imports, as the newest migration leaves them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Table, Text

from storage.tables import ID_LENGTH, LongText, metadata

_Key = String(32)

sites = Table(
    "sites",
    metadata,
    Column("id", _Key, primary_key=True),
    Column("bot_id", String(ID_LENGTH), nullable=False),
    Column("url", Text, nullable=False),
    Column("address", Text, nullable=False),  # With its credentials. Empty while being removed.
    Column("options", Text, nullable=False),  # JSON.
    Column("is_local", Boolean, nullable=False),
    Column("synced_at", BigInteger),
    Column("next_sync_at", BigInteger),
    Column("problem", Text, nullable=False),
    Index("sites_by_next_sync", "next_sync_at"),
)

site_pages = Table(
    "site_pages",
    metadata,
    Column("site_id", _Key, primary_key=True),
    Column("page", _Key, primary_key=True),  # A digest of the bot and the URL.
    Column("url", Text, nullable=False),
    Column("digest", String(64), nullable=False),  # Empty until the page is in the knowledge.
    Column("etag", String(255), nullable=False),
    Column("modified", String(255), nullable=False),
    Index("site_pages_by_page", "page"),
)

imports = Table(
    "imports",
    metadata,
    Column("id", _Key, primary_key=True),  # Rises with time.
    Column("bot_id", String(ID_LENGTH), nullable=False),
    Column("kind", String(16), nullable=False),
    Column("title", Text, nullable=False),
    Column("site_id", _Key),
    Column("state", String(16), nullable=False),
    Column("attempt", Integer, nullable=False),  # Only the run with this number may write.
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("counts", Text, nullable=False),  # JSON: how many results have each status.
    Column("reason", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("finished_at", BigInteger),
    Column("files", LongText, nullable=False),  # JSON: the names of an upload's files.
    Index("imports_by_state", "state", "kind"),
    Index("imports_by_bot", "bot_id", "id"),
)

import_results = Table(
    "import_results",
    metadata,
    Column("import_id", _Key, primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("status", String(16), nullable=False),
    Column("report", LongText, nullable=False),  # JSON.
)

# In a cluster, an upload's files until its import ends.
import_parts = Table(
    "import_parts",
    metadata,
    Column("import_id", _Key, primary_key=True),
    Column("part", Integer, primary_key=True, autoincrement=False),  # 0 is empty, and comes last.
    Column("file", Integer, nullable=False),
    Column("body", LongText, nullable=False),  # In Base64.
)
