"""A view as the keyword index keeps it: its terms as hashes, ready to be compared in bulk."""

from array import array
from collections.abc import Iterable
from zlib import crc32

import msgspec
from msgspec import Struct

from agent.knowledge.chunks import Chunk
from agent.knowledge.keys import digest
from agent.knowledge.terms import Terms, codes, fold, split_terms, word_pairs, wording
from agent.knowledge.views import View

_decode_chunk = msgspec.msgpack.Decoder(Chunk).decode


class Entry(Struct, array_like=True):
    id: int
    """Its view's."""
    document_id: str
    is_faq: bool
    names_a_model: bool
    """Its title or its question holds a model number."""
    section: int
    """Shared by the views of one FAQ entry, or of the chunks under one heading."""
    content: int
    """Shared by views that say the same, such as those of a file ingested twice."""
    hashes: bytes
    """Of the title's terms and then each line's, 32 bits each."""
    lengths: list[int]
    """How many hashes the title and each line have."""
    grams: bytes
    """For questions, what the classifier reads of each, 16 bits a feature."""
    gram_counts: list[int]
    wordings: list[int]
    """For questions, a hash of each one's wording."""
    packed_chunk: bytes

    def chunk(self) -> Chunk:
        return _decode_chunk(self.packed_chunk)


def make_entry(view: View, chunk: Chunk) -> tuple[Entry, list[str]]:
    """And the terms by which the index finds it."""
    parts = [split_terms(fold(text)) for text in (view.title, *view.lines)]
    hashed = [hashes(part.indexed() + word_pairs(part.stems)) for part in parts]
    questions = view.lines if view.id < 0 else []
    features = [grams(part) for part in parts[1:]] if questions else []
    entry = Entry(
        view.id,
        chunk.document_id,
        bool(chunk.phrasings),
        bool(codes(fold(chunk.title))),
        digest((chunk.document_id, chunk.title, chunk.phrasings and chunk.text)),
        digest((view.id < 0, view.lines, chunk.title, chunk.text)),
        b"".join(hashed),
        list(map(len, hashed)),
        b"".join(features),
        list(map(len, features)),
        list(hashes(map(wording, questions))),
        msgspec.msgpack.encode(chunk),
    )
    return entry, [term for part in parts for term in part.indexed()]


def hashes(texts: Iterable[str]) -> "array[int]":
    return array("I", map(crc32, map(str.encode, texts)))


def grams(terms: Terms) -> "array[int]":
    """Terms, and the letter triples of words, which survive a misspelling."""
    marked = [f"<{stem}>" for stem in terms.stems]
    triples = [f"#{word[at : at + 3]}" for word in marked for at in range(len(word) - 2)]
    # Characters count twice, since a bigram across two words is mostly noise.
    again = [f"#{term}" for term in terms.characters + terms.stems]
    features = hashes(terms.indexed() + triples + again + word_pairs(terms.stems))
    return array("H", sorted({feature & 0xFFFF for feature in features}))
