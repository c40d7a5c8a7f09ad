"""A bot's keyword index on disk. It can be deleted at any time, and is rebuilt from SQL.

Everything here blocks, so callers run it in a thread.
"""

import math
import shutil
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

import msgspec
from tantivy import Document, Index, IndexWriter, Occur, Query, SchemaBuilder, Searcher

from agent.knowledge.chunks import Chunk
from agent.knowledge.entries import Entry, make_entry
from agent.knowledge.views import views_of

FORMAT = 2
"""Raise it when the schema, the views or the terms change, and every index rebuilds."""

_SCHEMA = (
    SchemaBuilder()
    .add_integer_field("view", indexed=True, fast=True)
    .add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    .add_bytes_field("entry", stored=True)
    .build()
)
_WRITER_BYTES = 50_000_000
# Imagined views holding no query term, so that rarity means something in a tiny knowledge base.
_PRIOR_VIEWS = 50
_CACHED_TERMS = 20_000
_decode_entry = msgspec.msgpack.Decoder(Entry).decode


class Snapshot:
    """The index as of one commit."""

    def __init__(self, searcher: Searcher, hidden: Container[int] = ()) -> None:
        self._searcher = searcher
        self._hidden = hidden
        self.size = searcher.num_docs
        self.top_idf = math.log((self.size + _PRIOR_VIEWS + 1) / 0.5)
        self.rarity = lru_cache(_CACHED_TERMS)(self._rarity)
        """Inverse document frequency, scaled so that a term in no view has 1."""

    def best(
        self, boosts: Mapping[str, float], limit: int, misspelt: Iterable[str] = ()
    ) -> list[Entry]:
        """By BM25, best first."""
        clauses = [
            Query.boost_query(Query.term_query(_SCHEMA, "terms", term, "freq"), by)
            for term, by in boosts.items()
        ]
        for word in misspelt:
            near = Query.fuzzy_term_query(_SCHEMA, "terms", word)
            clauses.append(Query.const_score_query(near, self.top_idf / 2))
        return self._find(Query.boolean_query([(Occur.Should, one) for one in clauses]), limit)

    def entries(self, view_ids: list[int]) -> list[Entry]:
        """Those that this snapshot holds."""
        if not view_ids:
            return []
        return self._find(Query.term_set_query(_SCHEMA, "view", view_ids), len(view_ids))

    def without(self, chunk_ids: Container[int]) -> "Snapshot":
        return Snapshot(self._searcher, chunk_ids)

    def chunk_ids(self) -> set[int]:
        hits = self._searcher.search(
            Query.all_query(), self.size + 1, count=False, order_by_field="view"
        ).hits
        return {abs(int(view_id)) for view_id, _ in hits}

    def _find(self, query: Query, limit: int) -> list[Entry]:
        hits = self._searcher.search(query, limit, count=False).hits
        found = (_decode_entry(self._searcher.doc(at)["entry"][0]) for _, at in hits)
        return [entry for entry in found if abs(entry.id) not in self._hidden]

    def _rarity(self, term: str) -> float:
        # Deleted views count towards the frequency until their segment is merged.
        frequency = min(self._searcher.doc_freq("terms", term), self.size)
        return 1 - math.log(2 * frequency + 1) / self.top_idf


class KeywordIndex:
    """Open it only while holding the folder's lock. Nothing shows until `commit`."""

    def __init__(self, folder: Path) -> None:
        try:
            self._index = _open(folder)
        except ValueError:
            shutil.rmtree(folder)
            self._index = _open(folder)
        self._open_writer: IndexWriter | None = None

    def add(self, chunks: Mapping[int, Chunk]) -> None:
        for chunk_id, chunk in chunks.items():
            for view in views_of(chunk_id, chunk):
                entry, terms = make_entry(view, chunk)
                document = Document()
                document.add_integer("view", view.id)
                document.add_text("terms", " ".join(terms))
                document.add_bytes("entry", msgspec.msgpack.encode(entry))
                self._writer().add_document(document)

    def remove(self, chunk_ids: Iterable[int]) -> None:
        for chunk_id in chunk_ids:
            for view_id in (chunk_id, -chunk_id):
                self._writer().delete_documents_by_term("view", view_id)

    def commit(self) -> None:
        if self._open_writer is not None:
            self._open_writer.commit()

    def close(self) -> None:
        """Drops what was not committed, and lets another writer in."""
        if self._open_writer is not None:
            self._open_writer.wait_merging_threads()
            self._open_writer = None

    def snapshot(self) -> Snapshot:
        self._index.reload()
        return Snapshot(self._index.searcher())

    def _writer(self) -> IndexWriter:
        if self._open_writer is None:
            self._open_writer = self._index.writer(_WRITER_BYTES, num_threads=1)
        return self._open_writer


def _open(folder: Path) -> Index:
    folder.mkdir(parents=True, exist_ok=True)
    index = Index(_SCHEMA, str(folder))
    index.config_reader(reload_policy="manual")
    return index
