"""The index on disk: a folder for each range of message ids, written once and never changed.

tantivy keeps a deleted document's words until it happens to merge. So an erasure deletes the whole
slice instead, and only that much has to be indexed again. All of this blocks.
"""

import re
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from tantivy import Document, FieldType, Index, Occur, Query, SchemaBuilder

from agent.knowledge.keyword_index import reading
from protocol.model import MAX_INT64

_FORMAT = 1
"""Raise it when the schema or the terms change, and every slice is rebuilt."""

_NAME = re.compile(rf"v{_FORMAT}-(\d+)-(\d+)-(\d+)-(\d+)")
_UNFINISHED = "unfinished"
_WRITER_BYTES = 50_000_000
_SCHEMA = (
    SchemaBuilder()
    .add_integer_field("id", fast=True)
    .add_text_field("terms", tokenizer_name="whitespace", index_option="basic")
    .build()
)


class Span(NamedTuple):
    """Message ids, with both ends."""

    first: int
    last: int


class Slice(NamedTuple):
    first: int
    last: int
    rows: int
    """How many rows of `messages` lay in its range, indexed or not."""
    erasures: int
    """The range's count of erasures, from before they were read."""

    @property
    def span(self) -> Span:
        return Span(self.first, self.last)

    @property
    def name(self) -> str:
        return "-".join([f"v{_FORMAT}", *map(str, self)])


def gaps_between(slices: Iterable[Slice]) -> list[Span]:
    """Newest first. The first is open-ended."""
    gaps, first = [], 0
    for each in sorted(slices):
        if each.first > first:
            gaps.append(Span(first, each.first - 1))
        first = each.last + 1
    return [Span(first, MAX_INT64), *reversed(gaps)]


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def slices(self) -> list[Slice]:
        """Oldest first. Deletes those that a longer one has replaced."""
        names = (_NAME.fullmatch(path.name) for path in self.folder.glob("*"))
        found = [Slice(*map(int, name.groups())) for name in names if name]
        kept: list[Slice] = []
        for each in sorted(found, key=lambda each: (each.first, -each.last)):
            if kept and each.first <= kept[-1].last:
                self.remove(each)
            else:
                kept.append(each)
        return kept

    def write(self, new: Slice, terms_by_id: Iterable[tuple[int, list[str]]]) -> None:
        """One writer at a time. The slice appears whole or not at all."""
        (unfinished := self.folder / _UNFINISHED).mkdir(parents=True)
        writer = Index(_SCHEMA, str(unfinished)).writer(_WRITER_BYTES, num_threads=1)
        for message_id, terms in terms_by_id:
            document = Document()
            document.add_integer("id", message_id)
            document.add_text("terms", " ".join(terms))
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        unfinished.rename(self.folder / new.name)

    def remove(self, old: Slice) -> None:
        shutil.rmtree(self.folder / old.name, ignore_errors=True)

    def clear_leftovers(self) -> None:
        """Of a killed writer, or of another format. Call while nothing writes."""
        for path in self.folder.glob("*"):
            if not _NAME.fullmatch(path.name):
                shutil.rmtree(path, ignore_errors=True)


class SliceReader:
    """Any method may raise IndexDamaged."""

    def __init__(self, shelf: Shelf, own: Slice) -> None:
        with reading():
            index = Index.open(str(shelf.folder / own.name))
            index.config_reader(reload_policy="manual")
            self._searcher = index.searcher()

    @reading()
    def newest(self, terms: Collection[str], last_id: int, limit: int) -> list[int]:
        """The ids, up to `last_id`, of messages that hold every term."""
        clauses = [Query.term_query(_SCHEMA, "terms", term, "basic") for term in terms]
        clauses.append(Query.range_query(_SCHEMA, "id", FieldType.Integer, 0, last_id))
        query = Query.boolean_query([(Occur.Must, clause) for clause in clauses])
        hits = self._searcher.search(query, limit, count=False, order_by_field="id").hits
        return [int(message_id) for message_id, _ in hits]
