"""A bot's keyword index on disk. It can be deleted at any time, and is rebuilt from SQL.

Everything here blocks, so callers run it in a thread.
"""

import math
import shutil
from pathlib import Path

import msgspec
from tantivy import Document, Index, IndexWriter, Occur, Query, SchemaBuilder, Searcher

from agent.knowledge.chunks import Chunk
from agent.knowledge.terms import terms

FORMAT = 1
"""Raise it when the schema or the terms change, and every index rebuilds."""

_SCHEMA = (
    SchemaBuilder()
    .add_text_field("revision", tokenizer_name="raw", index_option="basic")
    .add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    .add_bytes_field("chunk", stored=True)
    .build()
)
_WRITER_BYTES = 50_000_000
# Imagined chunks holding no query term, so that rarity means something in a tiny knowledge base.
_PRIOR_CHUNKS = 50
_decode_chunk = msgspec.msgpack.Decoder(Chunk).decode


class Snapshot:
    """The index as of one commit."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self.size = searcher.num_docs

    def best(self, boosts: dict[str, float], limit: int) -> list[tuple[float, Chunk]]:
        """By BM25, best first."""
        clauses = [
            (Occur.Should, Query.boost_query(Query.term_query(_SCHEMA, "terms", term, "freq"), by))
            for term, by in boosts.items()
        ]
        hits = self._searcher.search(Query.boolean_query(clauses), limit, count=False).hits
        return [(score, _decode_chunk(self._searcher.doc(at)["chunk"][0])) for score, at in hits]

    def rarity(self, term: str) -> float:
        """Inverse document frequency, scaled so that a term in no chunk has 1."""
        # Deleted chunks count towards the frequency until their segment is merged.
        frequency = min(self._searcher.doc_freq("terms", term), self.size)
        chunks = self.size + _PRIOR_CHUNKS + 1
        return math.log(chunks / (frequency + 0.5)) / math.log(chunks / 0.5)

    def revisions(self) -> dict[str, int]:
        """What the index holds, each revision with its number of chunks."""
        return dict(self._searcher.terms_with_prefix("revision", "", Query.all_query()))


class KeywordIndex:
    """Open it only while holding the folder's lock. Nothing shows until `commit`."""

    def __init__(self, folder: Path) -> None:
        try:
            self._index = _open(folder)
        except ValueError:
            shutil.rmtree(folder)
            self._index = _open(folder)
        self._open_writer: IndexWriter | None = None

    def add(self, revision: str, chunks: list[Chunk]) -> None:
        for chunk in chunks:
            document = Document()
            document.add_text("revision", revision)
            document.add_text("terms", " ".join(terms(chunk.searched_text)))
            document.add_bytes("chunk", msgspec.msgpack.encode(chunk))
            self._writer().add_document(document)

    def remove(self, revisions: list[str]) -> None:
        for revision in revisions:
            self._writer().delete_documents_by_term("revision", revision)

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
