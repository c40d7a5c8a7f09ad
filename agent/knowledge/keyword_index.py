"""A bot's keyword index on disk. It can be deleted at any time, and is rebuilt from SQL.

Everything here blocks, so callers run it in a thread.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache, partial
from operator import neg
from pathlib import Path
from threading import Lock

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
_FEW_VIEWS = 200  # A set query takes 250 µs to set up, and a clause 2.
_decode_entry = msgspec.msgpack.Decoder(Entry).decode


class IndexDamaged(Exception):
    """Its files cannot be read, so it must be built again."""


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # tantivy reports bad bytes as a ValueError or by a panic, whose class cannot be imported.
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise IndexDamaged(error) from error
        raise


class Snapshot:
    """The index as of one commit. Any method may raise IndexDamaged."""

    def __init__(
        self, searcher: Searcher, hidden: Collection[int] = (), blocked: Collection[str] = ()
    ) -> None:
        self._searcher = searcher
        self._hidden = hidden
        self._blocked = blocked
        self.size = searcher.num_docs
        self.top_idf = math.log((self.size + _PRIOR_VIEWS + 1) / 0.5)
        # Not a method, since a cycle would keep the files of old versions open.
        self.rarity = lru_cache(_CACHED_TERMS)(partial(_rarity, searcher, self.top_idf))
        """Inverse document frequency, scaled so that a term in no view has 1."""

    def best(
        self, boosts: Mapping[str, float], limit: int, misspelt: Iterable[str] = ()
    ) -> list[Entry]:
        """By BM25, best first."""
        clauses = _clauses(boosts)
        for word in misspelt:
            near = Query.fuzzy_term_query(_SCHEMA, "terms", word)
            clauses.append(Query.const_score_query(near, self.top_idf / 2))
        return self._find(Query.boolean_query([(Occur.Should, one) for one in clauses]), limit)

    def best_among(self, chunk_ids: list[int], boosts: Mapping[str, float]) -> Entry | None:
        """By BM25, if any of those chunks holds a term."""
        any_term = Query.boolean_query([(Occur.Should, one) for one in _clauses(boosts)])
        both = [(Occur.Must, any_term), (Occur.Must, _views_of(chunk_ids))]
        return next(iter(self._find(Query.boolean_query(both), 1)), None)

    def rarity_in(self, views: int) -> float:
        """That of a term which so many views hold."""
        return _scaled(views, self.top_idf)

    def entries(self, view_ids: list[int]) -> list[Entry]:
        """Those that this snapshot holds."""
        if not view_ids:
            return []
        return self._find(_views(view_ids), len(view_ids))

    def chunk(self, chunk_id: int) -> Chunk | None:
        """If this snapshot holds it. Either view has all of it."""
        for view_id in (chunk_id, -chunk_id):
            for entry in self._read(_view(view_id), 1):
                return entry.chunk() if self._shows(entry) else None
        return None

    def without(self, chunk_ids: Iterable[int], document_ids: Collection[str] = ()) -> "Snapshot":
        """`document_ids` catches those chunks of theirs that SQL has replaced since the commit."""
        return Snapshot(self._searcher, {*self._hidden, *chunk_ids}, document_ids)

    def hides(self, chunk_id: int) -> bool:
        return chunk_id in self._hidden

    def is_same_commit(self, other: "Snapshot") -> bool:
        return self._searcher is other._searcher

    @reading()
    def chunk_ids(self) -> set[int]:
        hits = self._searcher.search(
            Query.all_query(), self.size + 1, count=False, order_by_field="view"
        ).hits
        return {abs(int(view_id)) for view_id, _ in hits}

    def _find(self, query: Query, limit: int) -> list[Entry]:
        found = self._read(query, limit)
        if not (unwanted := [abs(entry.id) for entry in found if not self._shows(entry)]):
            return found
        # Slower, but deleted views must not crowd out the others.
        hidden = _views_of([*self._hidden, *unwanted])
        rest = Query.boolean_query([(Occur.Must, query), (Occur.MustNot, hidden)])
        return list(filter(self._shows, self._read(rest, limit)))

    def _shows(self, entry: Entry) -> bool:
        return abs(entry.id) not in self._hidden and entry.document_id not in self._blocked

    @reading()
    def _read(self, query: Query, limit: int) -> list[Entry]:
        hits = self._searcher.search(query, limit, count=False).hits
        return [_decode_entry(self._searcher.doc(at)["entry"][0]) for _, at in hits]


@reading()
def _rarity(searcher: Searcher, top_idf: float, term: str) -> float:
    # Deleted views count towards the frequency until their segment is merged.
    return _scaled(min(searcher.doc_freq("terms", term), searcher.num_docs), top_idf)


def _scaled(frequency: int, top_idf: float) -> float:
    return 1 - math.log(2 * frequency + 1) / top_idf


def _clauses(boosts: Mapping[str, float]) -> list[Query]:
    return [
        Query.boost_query(Query.term_query(_SCHEMA, "terms", term, "freq"), by)
        for term, by in boosts.items()
    ]


def _views_of(chunk_ids: list[int]) -> Query:
    return _views([*chunk_ids, *map(neg, chunk_ids)])


def _views(view_ids: list[int]) -> Query:
    if len(view_ids) > _FEW_VIEWS:
        return Query.term_set_query(_SCHEMA, "view", view_ids)
    each = [(Occur.Should, _view(one)) for one in view_ids]
    return Query.const_score_query(Query.boolean_query(each), 1)


def _view(view_id: int) -> Query:
    return Query.term_query(_SCHEMA, "view", view_id, "basic")


class KeywordIndex:
    """Open it only while holding the folder's lock. Nothing shows until `commit`."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with reading():
            self._index = Index(_SCHEMA, str(folder))
            self._index.config_reader(reload_policy="manual")
        self._open_writer: IndexWriter | None = None
        # A cancelled caller's thread goes on, and `close` must not free the folder under it.
        self._writing = Lock()

    def add(self, chunks: Mapping[int, Chunk]) -> None:
        with self._writing:
            for chunk_id, chunk in chunks.items():
                for view in views_of(chunk_id, chunk):
                    entry, terms = make_entry(view, chunk)
                    document = Document()
                    document.add_integer("view", view.id)
                    document.add_text("terms", " ".join(terms))
                    document.add_bytes("entry", msgspec.msgpack.encode(entry))
                    self._writer().add_document(document)

    def remove(self, chunk_ids: Iterable[int]) -> None:
        with self._writing:
            for chunk_id in chunk_ids:
                for view_id in (chunk_id, -chunk_id):
                    self._writer().delete_documents_by_term("view", view_id)

    def commit(self) -> None:
        with self._writing:
            if self._open_writer is not None:
                self._open_writer.commit()

    def close(self) -> None:
        """Drops what was not committed, and lets another writer in."""
        with self._writing:
            if self._open_writer is not None:
                self._open_writer.wait_merging_threads()
                self._open_writer = None

    @reading()
    def snapshot(self) -> Snapshot:
        self._index.reload()
        return Snapshot(self._index.searcher())

    def _writer(self) -> IndexWriter:
        if self._open_writer is None:
            self._open_writer = self._index.writer(_WRITER_BYTES, num_threads=1)
        return self._open_writer
