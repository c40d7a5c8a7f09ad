"""A bot's keyword index on disk. It can be deleted at any time, and is rebuilt from SQL.

Everything here blocks, so callers run it in a thread.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from operator import neg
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


class IndexDamaged(Exception):
    """Its files cannot be read, so it must be built again."""


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # tantivy reports bad bytes as a ValueError or by a panic, whose class cannot be imported.
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise IndexDamaged(error) from error
        raise


class Snapshot:
    """The index as of one commit. Any method may raise IndexDamaged."""

    def __init__(self, searcher: Searcher, hidden: Collection[int] = ()) -> None:
        self._searcher = searcher
        self._hidden = hidden
        self.size = searcher.num_docs
        self.top_idf = math.log((self.size + _PRIOR_VIEWS + 1) / 0.5)
        # Not a method, since a cycle would keep the files of old versions open.
        self.rarity = lru_cache(_CACHED_TERMS)(partial(_rarity, searcher, self.top_idf))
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

    def without(self, chunk_ids: Collection[int]) -> "Snapshot":
        return Snapshot(self._searcher, chunk_ids)

    def is_same_commit(self, other: "Snapshot") -> bool:
        return self._searcher is other._searcher

    @_reading()
    def chunk_ids(self) -> set[int]:
        hits = self._searcher.search(
            Query.all_query(), self.size + 1, count=False, order_by_field="view"
        ).hits
        return {abs(int(view_id)) for view_id, _ in hits}

    def _find(self, query: Query, limit: int) -> list[Entry]:
        found = self._read(query, limit)
        if not any(abs(entry.id) in self._hidden for entry in found):
            return found
        # Slower, but deleted views must not crowd out the others.
        hidden = Query.term_set_query(_SCHEMA, "view", [*self._hidden, *map(neg, self._hidden)])
        return self._read(
            Query.boolean_query([(Occur.Must, query), (Occur.MustNot, hidden)]), limit
        )

    @_reading()
    def _read(self, query: Query, limit: int) -> list[Entry]:
        hits = self._searcher.search(query, limit, count=False).hits
        return [_decode_entry(self._searcher.doc(at)["entry"][0]) for _, at in hits]


@_reading()
def _rarity(searcher: Searcher, top_idf: float, term: str) -> float:
    # Deleted views count towards the frequency until their segment is merged.
    frequency = min(searcher.doc_freq("terms", term), searcher.num_docs)
    return 1 - math.log(2 * frequency + 1) / top_idf


class KeywordIndex:
    """Open it only while holding the folder's lock. Nothing shows until `commit`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with _reading():
            self._index = Index(_SCHEMA, str(folder))
            self._index.config_reader(reload_policy="manual")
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

    @_reading()
    def snapshot(self) -> Snapshot:
        self._index.reload()
        return Snapshot(self._index.searcher())

    def _writer(self) -> IndexWriter:
        if self._open_writer is None:
            self._open_writer = self._index.writer(_WRITER_BYTES, num_threads=1)
        return self._open_writer
