"""Lays an operator's edits and learned questions over what a file says. No I/O."""

import math
from collections import defaultdict
from collections.abc import Container, Sequence

from msgspec import Struct
from msgspec.structs import replace

from agent.knowledge.chunks import Chunk
from agent.knowledge.keys import wording_digest
from agent.knowledge.terms import terms

_LIKE_ENOUGH = 0.5
_COMMON_TERM_CHUNKS = 2000  # A term in more says little about which is meant, and is slow to score.


class Edit(Struct, frozen=True):
    id: int
    document_id: str
    position: int
    """Among its document's chunks, when last seen."""
    mine: Chunk | None
    """None if the operator deleted it."""
    file: Chunk | None
    """What the file says now, and None if it no longer has this item."""
    basis: int
    """The wording digest of what the file said when the operator last decided."""

    @property
    def conflict(self) -> str:
        if wording_digest(self.file) == self.basis or not (self.file or self.mine):
            return ""
        return "changed" if self.file else "vanished"


def with_edits(
    document: Sequence[Chunk], edits: Sequence[Edit], was_live: Container[int]
) -> tuple[list[Chunk], list[Edit]]:
    """One document as edited, and the edits that still differ from it.

    `was_live` holds the wording digests of its chunks before this version of the file.
    """
    free: dict[int, list[int]] = defaultdict(list)
    for at, chunk in enumerate(document):
        free[wording_digest(chunk)].append(at)
    places: dict[int, int] = {}
    for edit in edits:
        known = (wording_digest(edit.file), edit.basis, wording_digest(edit.mine))
        if same := next(filter(None, map(free.get, known)), None):
            places[edit.id] = min((abs(at - edit.position), at) for at in same)[1]
            same.remove(places[edit.id])
    if lost := [edit for edit in edits if edit.id not in places]:
        fresh = {
            at: set(terms(_all_text(document[at])))
            for wording, positions in free.items()
            if wording not in was_live
            for at in positions
        }
        for edit in lost:
            if (successor := _successor(edit, document, fresh)) is not None:
                places[edit.id] = successor
                del fresh[successor]

    slots: list[list[Chunk]] = [*([chunk] for chunk in document), []]
    kept: list[Edit] = []
    for edit in edits:
        if (place := places.get(edit.id)) is None:
            kept.append(replace(edit, file=None))
        elif wording_digest(file := document[place]) != wording_digest(edit.mine):
            mine = edit.mine and replace(edit.mine, page=file.page, url=file.url, links=file.links)
            slots[place] = [mine] if mine else []
            kept.append(replace(edit, position=place, mine=mine, file=file))
    for edit in kept:
        if edit.mine and not edit.file:
            slots[min(edit.position, len(document))].insert(0, edit.mine)
    return [chunk for slot in slots for chunk in slot], kept


def _successor(edit: Edit, document: Sequence[Chunk], fresh: dict[int, set[str]]) -> int | None:
    """Which of the document's new chunks is the edited one, reworded."""
    if len(document) == 1 and fresh:
        return 0
    if not fresh or (old := edit.file or edit.mine) is None:
        return None
    old_terms = set(terms(_all_text(old)))
    likeness = {
        at: 2 * len(old_terms & new_terms) / (len(old_terms) + len(new_terms) or 1)
        for at, new_terms in fresh.items()
    }
    best = max(likeness, key=likeness.__getitem__)
    if likeness[best] >= _LIKE_ENOUGH:
        return best
    # A section that was rewritten from scratch still has its heading to itself.
    namesakes = [at for at, chunk in enumerate(document) if chunk.title == old.title]
    return namesakes[0] if len(namesakes) == 1 and namesakes[0] in fresh else None


def with_learned(document: Sequence[Chunk], queries: Sequence[str]) -> list[Chunk]:
    """One document, with each query on the chunk that it matches best."""
    queries = list(dict.fromkeys(queries))
    learned: list[list[str]] = [[] for _ in document]
    if len(document) == 1:
        learned[0] = queries
    elif document and queries:
        for query, at in zip(queries, best_matches(document, queries), strict=True):
            learned[at].append(query)
    return [
        replace(chunk, learned="\n".join(own)) for chunk, own in zip(document, learned, strict=True)
    ]


def best_matches(chunks: Sequence[Chunk], queries: Sequence[str]) -> list[int]:
    """For each query, the position of its best chunk. Rare shared terms count most."""
    asked = [sorted(set(terms(query))) for query in queries]
    wanted = {term for query in asked for term in query}
    holders: dict[str, list[int]] = defaultdict(list)
    for at, chunk in enumerate(chunks):
        for term in wanted.intersection(terms(_all_text(chunk))):
            holders[term].append(at)
    found = []
    for query in asked:
        scores: dict[int, float] = defaultdict(float, {0: 0.0})
        for places in sorted(filter(None, map(holders.get, query)), key=len):
            if len(places) > _COMMON_TERM_CHUNKS and any(scores.values()):
                break
            weight = math.log(1 + len(chunks) / len(places))
            for at in places[:_COMMON_TERM_CHUNKS]:
                scores[at] += weight
        found.append(max(scores, key=scores.__getitem__))
    return found


def _all_text(chunk: Chunk) -> str:
    return f"{chunk.phrasings or chunk.title}\n{chunk.text}"
