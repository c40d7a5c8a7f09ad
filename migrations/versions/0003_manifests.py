"""Knowledge as manifests of unchanging chunks, with edits and learned matches."""

import base64
import hashlib
import secrets
import time
from array import array
from importlib import import_module
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

first = import_module("migrations.versions.0001_first_tables")

KEY = sa.String(32)
PAGE_ROWS = 500


def upgrade() -> None:
    _create_tables()
    has_table = sa.inspect(op.get_bind()).has_table
    # The old sources go first, so while they are there the old chunks are too.
    if has_table("sources"):
        _carry_over()
        op.drop_table("sources")
    if has_table("chunks"):
        op.drop_table("chunks")


def _create_tables() -> None:
    required = first.required
    first.table(
        "knowledge_sources",
        first.key("id", KEY),
        required("bot_id", first.ID),
        required("version", sa.BigInteger),
        required("location", sa.Text),
        required("fingerprint", sa.String(64)),
        required("content_digest", sa.BigInteger),
        required("document_count", sa.Integer),
        required("chunk_count", sa.Integer),
        required("updated_at", sa.BigInteger),
        required("held_until", sa.BigInteger),
        required("manifest", first.LONG_TEXT),
    )
    first.index("knowledge_sources_by_version", "knowledge_sources", "bot_id", "version")
    first.table(
        "knowledge_chunks",
        first.key("id", first.ROW_ID),
        required("source", KEY),
        *(required(name, sa.BigInteger) for name in ("document", "digest", "wording")),
        *(required(n, first.LONG_TEXT) for n in ("document_id", "title", "text", "phrasings")),
        required("page", sa.Integer),
        *(required(name, first.LONG_TEXT) for name in ("url", "links", "learned")),
    )
    first.index("knowledge_chunks_by_document", "knowledge_chunks", "document")
    first.table(
        "knowledge_loose_chunks",
        first.key("id", first.ROW_ID),
        required("erase_at", sa.BigInteger),
        required("chunk_ids", first.LONG_TEXT),
    )
    first.table(
        "knowledge_edits",
        first.key("id", first.ROW_ID),
        required("source", KEY),
        required("document", sa.BigInteger),
        required("is_conflict", sa.Boolean),
        required("body", first.LONG_TEXT),
    )
    first.index("knowledge_edits_by_source", "knowledge_edits", "source", "document")
    first.table(
        "knowledge_examples",
        first.key("id", first.ROW_ID),
        required("source", KEY),
        required("document", sa.BigInteger),
        required("turn", sa.BigInteger),
        required("teacher", first.ID),
        required("taught_at", sa.BigInteger),
        required("query", sa.Text),
    )
    first.index("knowledge_examples_by_source", "knowledge_examples", "source", "document")
    first.index("knowledge_examples_by_teacher", "knowledge_examples", "teacher")


def _carry_over() -> None:
    """A source's row is written after its chunks, so a second run knows which are whole."""
    connection = op.get_bind()
    run = connection.exec_driver_sql
    run("DELETE FROM knowledge_chunks WHERE source NOT IN (SELECT id FROM knowledge_sources)")
    done = set(run("SELECT id FROM knowledge_sources").scalars())
    new_sources = sa.Table("knowledge_sources", sa.MetaData(), autoload_with=connection)
    new_chunks = sa.Table("knowledge_chunks", sa.MetaData(), autoload_with=connection)
    old_page = sa.text(
        "SELECT document_id, title, text, phrasings FROM chunks WHERE revision = :revision"
        f" AND position >= :start AND position < :start + {PAGE_ROWS} ORDER BY position"
    )
    old_sources = run(
        "SELECT bot_id, location, revision, chunk_count, knowledge_version"
        " FROM sources JOIN bots ON bots.id = bot_id"
    ).all()
    for bot_id, location, old_revision, count, version in old_sources:
        key = _hash((bot_id, location), 16).hex()
        if key in done:
            continue
        first_id, ids, documents = secrets.randbits(62) + 1, array("q"), set()
        for start in range(0, count, PAGE_ROWS):
            rows = []
            for old in connection.execute(old_page, {"revision": old_revision, "start": start}):
                ids.append(first_id + len(ids))
                documents.add(old.document_id)
                fields = (*old, 0, "", "", "")
                digests = map(_digest, [(bot_id, old.document_id), fields, fields[1:4]])
                rows.append(_row(new_chunks, ids[-1], key, *digests, *fields))
            if rows:
                connection.execute(new_chunks.insert(), rows)
        source = (key, bot_id, version, location, "", 0, len(documents), len(ids))
        row = _row(
            new_sources, *source, time.time_ns() // 1_000_000, 0, base64.b64encode(ids).decode()
        )
        connection.execute(new_sources.insert(), row)


def _row(table: sa.Table, *values: object) -> dict[str, Any]:
    return dict(zip(table.columns.keys(), values, strict=True))


def _hash(value: object, size: int) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(value), digest_size=size).digest()


def _digest(value: object) -> int:
    return int.from_bytes(_hash(value, 8), signed=True)
