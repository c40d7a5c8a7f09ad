"""Learned matches: customers' questions, each confirmed to be answered by a document.

They reach search as `Chunk.learned`, and are never shown or exported.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct
from sqlalchemy import select

from agent.knowledge import keys
from agent.knowledge.chunks import Chunk
from agent.knowledge.documents import Document, find_documents, read_documents, unknown_id
from agent.knowledge.drafts import Attempt
from agent.knowledge.overlay import best_matches, with_learned
from agent.knowledge.store import KnowledgeStore
from agent.knowledge.terms import wording
from messaging.clock import now_ms
from protocol.errors import Refused, Status
from storage.knowledge_tables import examples, sources
from storage.paging import pages, rows_among
from storage.tables import ID_LENGTH

MAX_PER_DOCUMENT = 300
MAX_QUERY_LENGTH = 2000
MAX_MATCHES_A_CALL = 100_000
_MATCHES_A_COMMIT = 1000
_DOCUMENTS_A_COMMIT = 200


class Example(Struct):
    query: str
    relevant: list[str | int]
    """Document ids."""


class _Lesson(NamedTuple):
    id: int
    turn: int
    teacher: str
    query: str


_Lessons: TypeAlias = dict[tuple[str, int], list[_Lesson]]
"""Oldest first, by source key and document key."""


def line_digest(line: str) -> int:
    """The same whatever its case and punctuation."""
    return keys.digest(wording(line))


async def teach(
    store: KnowledgeStore, bot_id: str, confirmed: Sequence[Example], teacher: str = ""
) -> int:
    """Returns how many matches there were. If an id is unknown, none is learned.

    `teacher` is the id of the user whose words these are, for `forget_teacher`.
    """
    total = sum(len(example.relevant) for example in confirmed)
    if total > MAX_MATCHES_A_CALL:
        raise Refused(Status.INVALID_PARAMETER, f"Send up to {MAX_MATCHES_A_CALL:,} at a time.")
    if len(teacher) > ID_LENGTH:
        raise Refused(Status.INVALID_PARAMETER, "The teacher must be a user id.")
    queries = await asyncio.to_thread(_by_document, confirmed)
    names = await asyncio.to_thread(lambda: {keys.document_key(bot_id, n): n for n in queries})

    async def find(attempt: Attempt, wanted: list[int]) -> dict[int, list[Document]]:
        found = await find_documents(store, attempt, wanted)
        if unknown := [key for key in wanted if not found[key]]:
            raise unknown_id(names[unknown[0]])
        return found

    async def plan(attempt: Attempt, wanted: list[int]) -> None:
        found = await find(attempt, wanted)
        documents = [document for key in wanted for document in found[key]]
        lessons = await _lessons(store, documents)
        for key in wanted:
            for document, own in await _share_out(store, found[key], queries[names[key]]):
                _add(document, lessons[document.draft.key, key], own, teacher)
        await _lay_over(store, documents, lessons)

    groups = list(_groups({key: len(queries[name]) for key, name in names.items()}))
    if len(groups) > 1:
        await store.amend(bot_id, partial(find, wanted=list(names)))
    for group in groups:
        await store.amend(bot_id, partial(plan, wanted=group))
    return total


async def forget_teacher(store: KnowledgeStore, bot_id: str, teacher: str) -> int:
    """Erase what one user's words taught a bot. Returns how many matches that was."""
    return await _forget(store, bot_id, teacher, lambda _document, _query: True)


async def forget_match(
    store: KnowledgeStore, bot_id: str, teacher: str, document_id: str, digest: int
) -> None:
    """Erase one of them, named by its `line_digest`, since the words themselves may be gone."""
    wanted = (keys.document_key(bot_id, document_id), digest)
    await _forget(store, bot_id, teacher, lambda key, query: (key, line_digest(query)) == wanted)


async def _forget(
    store: KnowledgeStore, bot_id: str, teacher: str, is_meant: Callable[[int, str], bool]
) -> int:
    taught = (
        select(examples.c.id, examples.c.source, examples.c.document, examples.c.query)
        .join_from(examples, sources, sources.c.id == examples.c.source)
        .where(examples.c.teacher == teacher, sources.c.bot_id == bot_id)
        .order_by(examples.c.source, examples.c.document)
    )
    rows = [row[:3] for row in await store.database.rows(taught) if is_meant(*row[2:])]

    async def plan(attempt: Attempt, page: Sequence[Sequence[Any]]) -> None:
        erased = {example_id for example_id, _, _ in page}
        drafts = await attempt.open([source for _, source, _ in page])
        for draft, (example_id, _, _) in zip(drafts, page, strict=True):
            draft.deletes.append((examples, example_id))
            draft.is_changed = True
        found = await find_documents(store, attempt, list({key for _, _, key in page}))
        documents = [document for holders in found.values() for document in holders]
        lessons = await _lessons(store, documents)
        for own in lessons.values():
            own[:] = [lesson for lesson in own if lesson.id not in erased]
        await _lay_over(store, documents, lessons)

    for page in pages(rows, _DOCUMENTS_A_COMMIT):
        await store.amend(bot_id, partial(plan, page=page))
    return len(rows)


async def relearn(store: KnowledgeStore, documents: Sequence[Document]) -> None:
    """Share their examples out again, among the chunks as drafted."""
    lessons = await _lessons(store, documents)
    await _lay_over(
        store, [each for each in documents if lessons[each.draft.key, each.key]], lessons
    )


async def forget_document(store: KnowledgeStore, document: Document) -> None:
    own = (await _lessons(store, [document]))[document.draft.key, document.key]
    document.draft.deletes += [(examples, lesson.id) for lesson in own]


def _by_document(confirmed: Sequence[Example]) -> dict[str, list[str]]:
    """Each document's newest queries, oldest first."""
    queries: dict[str, list[str]] = defaultdict(list)
    for number, example in enumerate(confirmed, 1):
        if not 0 < len(query := " ".join(example.query.split())) <= MAX_QUERY_LENGTH:
            reason = f"Example {number}: a query must have 1 to {MAX_QUERY_LENGTH:,} characters."
            raise Refused(Status.INVALID_PARAMETER, reason)
        for document_id in example.relevant:
            queries[str(document_id)].append(query)
    return {
        document_id: list(dict.fromkeys(reversed(own)))[:MAX_PER_DOCUMENT][::-1]
        for document_id, own in queries.items()
    }


def _groups(sizes: dict[int, int]) -> Iterator[list[int]]:
    """Documents that can share one short transaction."""
    group: list[int] = []
    matches = 0
    for key, size in sizes.items():
        group.append(key)
        matches += size
        if matches >= _MATCHES_A_COMMIT or len(group) == _DOCUMENTS_A_COMMIT:
            yield group
            group, matches = [], 0
    if group:
        yield group


async def _lessons(store: KnowledgeStore, documents: Sequence[Document]) -> _Lessons:
    query = (
        select(*examples.c[("source", "document", *_Lesson._fields)])
        .where(examples.c.source.in_({each.draft.key for each in documents}))
        .order_by(examples.c.turn)
    )
    wanted = list({each.key for each in documents})
    lessons: _Lessons = defaultdict(list)
    for source, key, *lesson in await rows_among(
        store.database, query, examples.c.document, wanted
    ):
        lessons[source, key].append(_Lesson(*lesson))
    return lessons


async def _share_out(
    store: KnowledgeStore, namesakes: list[Document], queries: list[str]
) -> list[tuple[Document, list[str]]]:
    """Where sources share an id, a query goes to the document that it matches best."""
    if len(namesakes) == 1:
        return [(namesakes[0], queries)]
    contents = await read_documents(store, namesakes)
    owners = [at for at, own in enumerate(contents) for _ in own]
    best = await asyncio.to_thread(best_matches, [c for own in contents for c in own], queries)
    return [
        (
            document,
            [query for query, place in zip(queries, best, strict=True) if owners[place] == at],
        )
        for at, document in enumerate(namesakes)
    ]


def _add(document: Document, lessons: list[_Lesson], queries: list[str], teacher: str) -> None:
    ids, turns = count(keys.new_id()), count(lessons[-1].turn + 1 if lessons else 0)
    new = [_Lesson(next(ids), next(turns), teacher, query) for query in queries]
    repeated = {(teacher, query) for query in queries}
    old = [lesson for lesson in lessons if (lesson.teacher, lesson.query) not in repeated]
    kept = (old + new)[-MAX_PER_DOCUMENT:]
    draft = document.draft
    draft.deletes += [(examples, lesson.id) for lesson in set(lessons).difference(kept)]
    draft.inserts += [
        (
            examples,
            (lesson.id, draft.key, document.key, lesson.turn, teacher, now_ms(), lesson.query),
        )
        for lesson in new
    ]
    draft.is_changed |= bool(new)
    lessons[:] = kept


async def _lay_over(
    store: KnowledgeStore, documents: Sequence[Document], lessons: _Lessons
) -> None:
    def lay(contents: list[list[Chunk]]) -> None:
        for document, old in zip(documents, contents, strict=True):
            queries = [lesson.query for lesson in lessons[document.draft.key, document.key]]
            for at, chunk in enumerate(with_learned(old, queries)):
                if chunk != old[at]:
                    document.splice(at, 1, [chunk])

    await asyncio.to_thread(lay, await read_documents(store, documents))
