"""Drafts a source's next version from what its file now says, and tells what that changes."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct, json

from agent.knowledge import keys
from agent.knowledge.chunk_rows import NewRow
from agent.knowledge.chunks import Chunk
from agent.knowledge.drafts import Draft
from agent.knowledge.overlay import Edit, with_edits, with_learned
from storage.knowledge_tables import edits

ADDED, CHANGED, REMOVED = "added", "changed", "removed"
REPLACED, UNCHANGED = "replaced", "unchanged"
MAX_NAMED_ITEMS = 20

decode_edit = json.Decoder(Edit).decode


class Wording(Struct):
    title: str
    text: str
    questions: list[str]

    @classmethod
    def of(cls, chunk: Chunk | None) -> "Wording | None":
        return cls(chunk.title, chunk.text, questions_of(chunk)) if chunk else None


class EditView(Struct):
    """An operator's edit, beside what the file says."""

    edit: str
    source: str
    id: str
    conflict: str
    """Empty, or what became of the file's version since the edit: "changed" or "vanished"."""
    mine: Wording | None
    file: Wording | None

    @classmethod
    def of(cls, edit: Edit, location: str) -> "EditView":
        versions = (Wording.of(edit.mine), Wording.of(edit.file))
        return cls(f"{edit.id:x}", location, edit.document_id, edit.conflict, *versions)


class ItemChange(Struct):
    change: str
    id: str
    title: str


class Changes(Struct, omit_defaults=True):
    status: str
    documents: int = 0
    chunks: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    items: list[ItemChange] = []
    """The first few of those, unless the source is new."""
    conflicts: list[EditView] = []


class LiveRow(NamedTuple):
    id: int
    document: int
    digest: int
    wording: int


@dataclass
class Stored:
    """What SQL holds of a source, short of its text. Edits and queries are by document key."""

    rows: list[LiveRow] = field(default_factory=list)
    edits: dict[int, list[Edit]] = field(default_factory=lambda: defaultdict(list))
    queries: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


def questions_of(chunk: Chunk) -> list[str]:
    return chunk.phrasings.split("\n") if chunk.phrasings else []


def record_edit(draft: Draft, document: int, old: Edit | None, new: Edit | None) -> None:
    if old == new:
        return
    if old:
        draft.deletes.append((edits, old.id))
    if new:
        row: NewRow = (new.id, draft.key, document, bool(new.conflict), json.encode(new).decode())
        draft.inserts.append((edits, row))


def replace_content(
    bot_id: str, draft: Draft, stored: Stored, content: Sequence[Chunk]
) -> tuple[list[tuple[str, int | Chunk]], list[Edit]]:
    """Returns each difference, as a new chunk or a removed id, and the edits in force. Blocks."""
    documents: dict[int, list[Chunk]] = defaultdict(list)
    for chunk in content:
        documents[keys.document_key(bot_id, chunk.document_id)].append(chunk)
    old_rows: dict[int, list[LiveRow]] = defaultdict(list)
    reusable: dict[int, list[int]] = defaultdict(list)
    for row in stored.rows:
        old_rows[row.document].append(row)
    for row in reversed(stored.rows):
        reusable[row.digest].append(row.id)

    in_force: list[Edit] = []
    for document, old_edits in stored.edits.items():
        was_live = {row.wording for row in old_rows[document]}
        documents[document], kept = with_edits(documents[document], old_edits, was_live)
        in_force += kept
        by_id = {edit.id: edit for edit in kept}
        for edit in old_edits:
            record_edit(draft, document, edit, by_id.get(edit.id))
    for document, queries in stored.queries.items():
        documents[document] = with_learned(documents[document], queries)

    draft.documents = sum(map(bool, documents.values()))
    draft.slots = [
        same.pop() if reusable and (same := reusable.get(keys.chunk_digest(chunk))) else chunk
        for own in documents.values()
        for chunk in own
    ]
    differences = [
        difference
        for document in dict.fromkeys([*documents, *old_rows])
        for difference in _differences(old_rows.get(document, []), documents.get(document, []))
    ]
    return differences, in_force


def _differences(old: list[LiveRow], new: list[Chunk]) -> Iterator[tuple[str, int | Chunk]]:
    """Within one document, a chunk that came and a chunk that went are one that changed."""
    if not old:
        yield from ((ADDED, chunk) for chunk in new)
        return
    left = Counter(row.wording for row in old)
    came = []
    for chunk in new:
        if left[wording := keys.wording_digest(chunk)]:
            left[wording] -= 1
        else:
            came.append(chunk)
    went: deque[int] = deque()
    for row in old:
        if left[row.wording]:
            left[row.wording] -= 1
            went.append(row.id)
    for chunk in came:
        yield (CHANGED if went and went.popleft() else ADDED), chunk
    yield from ((REMOVED, chunk_id) for chunk_id in went)
