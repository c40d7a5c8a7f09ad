"""An operator's changes to FAQ entries and passages. They outlast new versions of the file."""

import secrets
from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace
from sqlalchemy import select

from agent.knowledge import keys
from agent.knowledge.chunks import Chunk
from agent.knowledge.documents import Document, find_documents
from agent.knowledge.drafts import Attempt, Overtaken
from agent.knowledge.examples import forget_document, relearn
from agent.knowledge.items import Item, Target, find_item
from agent.knowledge.overlay import Edit
from agent.knowledge.replacing import decode_edit, questions_of, record_edit
from agent.knowledge.store import NO_CONTENT, KnowledgeStore
from protocol.errors import Refused, Status
from storage.knowledge_tables import chunks, edits

ADDED_ENTRIES = "added"
"""The source that holds the entries which came from no file."""

MAX_LINE_LENGTH = 2000
MAX_TEXT_LENGTH = 20_000
MAX_SIMILAR = 999
MAX_QUESTIONS_LENGTH = 200_000


async def add_entry(
    store: KnowledgeStore,
    bot_id: str,
    question: str,
    answer: str,
    similar: Sequence[str] = (),
    id: str = "",
) -> Item:
    document_id = _line(id, "id") if id else f"faq-{secrets.token_hex(5)}"
    chunk = _reworded(Chunk(document_id, "", "", "?"), question, answer, similar)
    key = keys.document_key(bot_id, document_id)

    async def plan(attempt: Attempt) -> None:
        (draft,) = await attempt.open([keys.source_key(bot_id, ADDED_ENTRIES)])
        if taken := (await find_documents(store, attempt, [key]))[key]:
            reason = f"The id {document_id!r} is in use, in {taken[0].draft.location}."
            raise Refused(Status.INVALID_PARAMETER, reason)
        draft.location, draft.content_digest = ADDED_ENTRIES, NO_CONTENT
        Document(draft, key, range(len(draft.slots), len(draft.slots))).splice(0, 0, [chunk])

    await store.amend(bot_id, plan)
    return Item.of(chunk, 1, ADDED_ENTRIES, edited=False)


async def change_item(
    store: KnowledgeStore,
    bot_id: str,
    target: Target,
    title: str | None = None,
    text: str | None = None,
    similar: Sequence[str] | None = None,
) -> Item:
    """None leaves a part alone. An FAQ entry's title and text are its question and answer."""

    async def plan(attempt: Attempt) -> Item:
        found = await find_item(store, attempt, target)
        document, edit = found.document, found.edit
        new = _reworded(found.chunk, title, text, similar)
        if new != found.chunk:
            edit = _record(document, found.at, found.chunk, edit, new)
            document.splice(found.at, 1, [new])
        return Item.of(new, found.at + 1, document.draft.location, edited=edit is not None)

    return await store.amend(bot_id, plan)


async def delete_item(store: KnowledgeStore, bot_id: str, target: Target) -> None:
    async def plan(attempt: Attempt) -> None:
        found = await find_item(store, attempt, target)
        edit = _record(found.document, found.at, found.chunk, found.edit, None)
        found.document.splice(found.at, 1, [])
        if not found.document.span:
            await _after_last_chunk(store, found.document, can_return=bool(edit and edit.file))
        elif found.chunk.learned:
            await relearn(store, [found.document])

    await store.amend(bot_id, plan)


async def resolve(
    store: KnowledgeStore, bot_id: str, edit_id: str, keep: Literal["mine", "file"]
) -> None:
    """End a conflict. Keeping the file's version also undoes an edit that has no conflict."""
    unknown = Refused(Status.NOT_FOUND, f"There is no edit {edit_id[:40]!r}.")
    try:
        query = select(edits).where(edits.c.id == int(edit_id, 16) % 2**63)
    except ValueError:
        raise unknown from None

    async def plan(attempt: Attempt) -> None:
        drafts = await attempt.open([row.source for row in await store.database.rows(query)])
        if not drafts or not (rows := await store.database.rows(query)):
            raise unknown
        draft, edit, key = drafts[0], decode_edit(rows[0].body), rows[0].document
        if key != keys.document_key(bot_id, edit.document_id):
            raise unknown  # It is another bot's.
        if keep == "mine":
            record_edit(draft, key, edit, replace(edit, basis=keys.wording_digest(edit.file)))
            draft.is_changed = True
            return
        record_edit(draft, key, edit, None)
        holders = (await find_documents(store, attempt, [key]))[key]
        at_end = Document(draft, key, range(len(draft.slots), len(draft.slots)))
        document = next((each for each in holders if each.draft is draft), at_end)
        at = await _place_of(store, document, edit)
        document.splice(at, int(edit.mine is not None), [edit.file] if edit.file else [])
        if document.span:
            await relearn(store, [document])
        else:
            await _after_last_chunk(store, document, can_return=False)

    await store.amend(bot_id, plan)


def _record(
    document: Document, at: int, old: Chunk, edit: Edit | None, new: Chunk | None
) -> Edit | None:
    """Keep the change beside the file's version, if there is a file and the two differ."""
    if document.draft.location == ADDED_ENTRIES:
        return None
    # Learned questions are laid over edits, and must be erasable without touching them.
    file, mine = replace(old, learned=""), new and replace(new, learned="")
    first = Edit(keys.new_id(), old.document_id, at, None, file, keys.wording_digest(file))
    kept: Edit | None = replace(edit or first, mine=mine)
    if mine and keys.wording_digest(mine) == keys.wording_digest((edit or first).file):
        kept = None
    record_edit(document.draft, document.key, edit, kept)
    return kept


async def _place_of(store: KnowledgeStore, document: Document, edit: Edit) -> int:
    """Where in the document the operator's version is, or a deleted passage was."""
    if edit.mine is None:
        return min(edit.position, len(document.span))
    query = select(chunks.c.id).where(
        chunks.c.document == document.key, chunks.c.wording == keys.wording_digest(edit.mine)
    )
    same = {row.id for row in await store.database.rows(query)}
    ids = document.draft.before[document.span.start : document.span.stop]
    if not (places := [at for at, chunk_id in enumerate(ids) if chunk_id in same]):
        raise Overtaken
    return min(places, key=lambda at: abs(at - edit.position))


async def _after_last_chunk(store: KnowledgeStore, document: Document, *, can_return: bool) -> None:
    if not document.draft.slots and document.draft.content_digest == NO_CONTENT:
        await store.draft_removal([document.draft])
    elif not can_return:
        await forget_document(store, document)


def _reworded(
    chunk: Chunk, title: str | None, text: str | None, similar: Sequence[str] | None
) -> Chunk:
    if text is not None:
        text = "\n".join(text.strip().splitlines())
        name = "answer" if chunk.phrasings else "text"
        chunk = replace(chunk, text=_checked(text, name, MAX_TEXT_LENGTH))
    if not chunk.phrasings:
        if similar:
            raise Refused(Status.INVALID_PARAMETER, "Only an FAQ entry has similar questions.")
        return chunk if title is None else replace(chunk, title=title and _line(title, "title"))
    question, *others = questions_of(chunk)
    if title is not None:
        chunk = replace(chunk, title=(question := _line(title, "question")))
    if similar is not None:
        if len(similar) > MAX_SIMILAR:
            raise Refused(Status.INVALID_PARAMETER, f"Give up to {MAX_SIMILAR} similar questions.")
        others = [_line(other, "similar question") for other in similar if other.strip()]
    if title is None and similar is None:
        return chunk
    phrasings = "\n".join(dict.fromkeys([question, *others]))
    return replace(chunk, phrasings=_checked(phrasings, "list of questions", MAX_QUESTIONS_LENGTH))


def _line(text: str, name: str) -> str:
    return _checked(" ".join(text.split()), name, MAX_LINE_LENGTH)


def _checked(text: str, name: str, limit: int) -> str:
    if not 0 < len(text) <= limit:
        raise Refused(Status.INVALID_PARAMETER, f"The {name} must have 1 to {limit:,} characters.")
    if "\0" in text:
        raise Refused(Status.INVALID_PARAMETER, f"The {name} holds a NUL character.")
    return text
