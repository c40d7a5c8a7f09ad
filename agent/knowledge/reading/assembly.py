"""Turns blocks into chunks: prose under its path of headings, and entries under their ids."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import groupby
from unicodedata import normalize

from agent.knowledge.chunks import Chunk, split_passage
from agent.knowledge.links import links_in, without_targets
from agent.knowledge.reading.blocks import (
    TITLE_LEVEL,
    Block,
    Entry,
    Heading,
    Note,
    Paragraph,
    Table,
)
from agent.knowledge.reading.limits import MAX_TITLE_LENGTH, UnreadableFile
from agent.knowledge.reading.questions import with_questions_as_headings
from agent.knowledge.reading.source import one_line
from agent.knowledge.reading.tables import read_table

_MAX_ANSWER_LENGTH = 32_767  # What a spreadsheet's cell holds.
_MAX_LINE_LENGTH = 2000
_MAX_PHRASINGS = 1001


def assemble(
    blocks: Iterable[Block], name: str, title: str, url: str
) -> tuple[list[Chunk], list[str]]:
    """`title` stands for the document until it gives its own."""
    prose: list[tuple[str, Paragraph]] = []
    entries: list[Entry] = []
    notes: list[str] = []
    for path, block in _under_headings(with_questions_as_headings(blocks), title):
        if isinstance(block, Paragraph):
            prose.append((path, block))
        elif isinstance(block, Entry):
            block.context += path
            entries.append(block)
        else:
            notes.append(block.text)
    chunks = [
        Chunk(name, path, text, page=page, url=url, links=links_in(text, url))
        for path, page, passage in _passages(prose)
        for text in split_passage(passage)
    ]
    _identify(entries, name)
    chunks += (chunk for entry in _distinct(entries) for chunk in _chunks_of(entry, url))
    return chunks, list(dict.fromkeys(notes))


def _passages(prose: list[tuple[str, Paragraph]]) -> Iterator[tuple[str, int, str]]:
    runs = groupby(prose, lambda item: (item[0], item[1].page, item[1].stands_alone))
    for (path, page, stands_alone), run in runs:
        texts = [paragraph.text for _, paragraph in run]
        yield from (
            (path, page, text) for text in (texts if stands_alone else ["\n\n".join(texts)])
        )


def _under_headings(
    blocks: Iterable[Block], title: str
) -> Iterator[tuple[str, Paragraph | Entry | Note]]:
    headings = {TITLE_LEVEL: title}
    path = title
    bare: Heading | None = None
    for block in _without_tables(blocks):
        if not isinstance(block, Heading):
            if not isinstance(block, Paragraph) or block.text.strip():
                bare = None
                yield path, block
        elif len(text := one_line(without_targets(block.text))) > MAX_TITLE_LENGTH:
            bare = None
            yield path, Paragraph(block.text, block.page)
        else:
            if bare and block.level <= bare.level:
                # A heading with nothing under it is all that its section says.
                yield path, Paragraph(bare.text, bare.page)
            headings = {level: kept for level, kept in headings.items() if level < block.level}
            headings[block.level] = text
            names = (kept for level, kept in headings.items() if level or not headings.get(1))
            path = " › ".join(filter(None, dict.fromkeys(names)))
            bare = block if text and block.level != TITLE_LEVEL else None


def _without_tables(blocks: Iterable[Block]) -> Iterator[Heading | Paragraph | Entry | Note]:
    for number, block in enumerate(blocks):
        if not isinstance(block, Table):
            yield block
            continue
        for part in read_table(block):
            if isinstance(part, Entry):
                part.table = number
            yield part
    yield Heading(1)


def _identify(entries: list[Entry], name: str) -> None:
    """Derive missing ids from as little as tells entries apart, so that edits seldom move them."""
    tables = Counter(given for given, _ in {(entry.id, entry.table) for entry in entries})
    # An id that several sheets use only numbers their rows.
    unnamed = [entry for entry in entries if not entry.id or tables[entry.id] > 1]
    for parts in (1, 2, 3):
        for entry in unnamed:
            subject = entry.questions[0] if entry.questions else entry.title or entry.text
            key = normalize("NFC", "\n".join((subject, entry.context, entry.text)[:parts]))
            entry.id = f"{name}#{blake2b(key.encode(), digest_size=6).hexdigest()}"
        uses = Counter(entry.id for entry in unnamed)
        unnamed = [entry for entry in unnamed if uses[entry.id] > 1]


def _distinct(entries: list[Entry]) -> list[Entry]:
    firsts: dict[str, Entry] = {}
    kept = []
    for entry in entries:
        first = firsts.setdefault(entry.id, entry)
        if first is entry or (entry.is_exported and first.is_exported):
            kept.append(entry)
        elif (first.text, first.questions[:1]) == (entry.text, entry.questions[:1]):
            first.questions += entry.questions[1:]
        else:
            raise UnreadableFile(f"{entry.place}: the id {entry.id!r} is also on {first.place}")
    return kept


def _chunks_of(entry: Entry, file_url: str) -> Iterator[Chunk]:
    questions = entry.questions if entry.is_exported else list(dict.fromkeys(entry.questions))
    is_whole = bool(questions) or entry.is_exported
    if max(map(len, [entry.id, entry.title, *questions])) > _MAX_LINE_LENGTH:
        excess = f"an id, title or question of over {_MAX_LINE_LENGTH:,} characters"
    elif len(questions) > _MAX_PHRASINGS:
        excess = f"over {_MAX_PHRASINGS - 1:,} similar questions"
    elif questions and len(entry.text) > _MAX_ANSWER_LENGTH:
        excess = f"an answer of over {_MAX_ANSWER_LENGTH:,} characters"
    else:
        excess = ""
    if excess:
        raise UnreadableFile(f"{entry.place} has {excess}")
    title = entry.title or (questions[0] if questions else "")
    url = entry.url or file_url
    is_whole = is_whole and len(entry.text) <= _MAX_ANSWER_LENGTH
    for text in [entry.text] if is_whole else split_passage(entry.text):
        links = entry.links if entry.is_exported else entry.links or links_in(text, url)
        yield Chunk(entry.id, title, text, "\n".join(questions), entry.page, url, links)
