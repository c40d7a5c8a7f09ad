"""Turns a file into chunks: Markdown, plain text and JSON Lines."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath
from typing import Annotated, TypeAlias

import chardet
import msgspec
from markdown_it import MarkdownIt

from agent.knowledge.chunks import Chunk, chunk_passage
from agent.knowledge.reading.limits import MAX_FILE_BYTES, UnreadableFile
from agent.knowledge.sentences import MAX_PIECE_BYTES

_MAX_TITLE_LENGTH = 300
# Naming the candidates keeps a short Chinese file from being taken for Korean or Cyrillic.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 gb18030 big5 cp1252"
_NOT_TEXT = "it is not text in a known encoding; save it as UTF-8"
_MARKDOWN = MarkdownIt().disable("inline")
_FRONT_MATTER = re.compile(r"---\n[\w-]+:.*?\n---\n", re.DOTALL)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)

_Line: TypeAlias = Annotated[str, msgspec.Meta(max_length=2000)]


class _Record(msgspec.Struct):
    id: _Line | int | None = None
    title: _Line | None = None
    text: str | None = None
    question: _Line | None = None
    similar: Annotated[list[_Line], msgspec.Meta(max_length=1000)] | _Line | None = None
    answer: Annotated[str, msgspec.Meta(max_length=20_000)] | int | float | None = None


def is_readable(path: PurePath | str) -> bool:
    return PurePath(path).suffix.lower() in _READERS


def read_file(path: Path, name: str, data: bytes = b"") -> list[Chunk]:
    """`name` identifies the file in results. Raises UnreadableFile."""
    try:
        size = len(data) or path.stat().st_size
        if not is_readable(path) or not (data or path.is_file()):
            raise UnreadableFile(f"only these kinds of file can be read: {', '.join(_READERS)}")
        if size > MAX_FILE_BYTES:
            raise UnreadableFile(f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
        data = data or path.read_bytes()
        found = chardet.detect(data, max_bytes=size + 1, include_encodings=_ENCODINGS.split())
        text = data.decode(found["encoding"] or "utf-8")
    except OSError as error:
        raise UnreadableFile(error.strerror) from error
    except UnicodeError as error:
        raise UnreadableFile(_NOT_TEXT) from error
    if "\0" in text:
        raise UnreadableFile(_NOT_TEXT)
    # Text pasted from a page or a word processor holds no-break spaces, which end no Markdown mark.
    lines = re.split(r"\r\n?|\n", text.replace("\N{NO-BREAK SPACE}", " "))
    chunks = list(_READERS[path.suffix.lower()]("\n".join(map(str.rstrip, lines)), name))
    if not chunks:
        raise UnreadableFile("it holds no text")
    return chunks


def _read_text(text: str, name: str) -> Iterator[Chunk]:
    return chunk_passage(name, PurePath(name).stem, text)


def _read_markdown(text: str, name: str) -> Iterator[Chunk]:
    path = {0: PurePath(name).stem}
    if matter := _FRONT_MATTER.match(text, endpos=10 * MAX_PIECE_BYTES):
        text = text[matter.end() :]
        if title := _FRONT_MATTER_TITLE.search(matter[0]):
            path[0] = title[1].strip(" \"'")
    lines, tokens = text.split("\n"), _MARKDOWN.parse(text)
    headings = [
        (int(token.tag[1]), tokens[at + 1].content, token.map[0], token.map[1])
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    start = current = 0
    for level, heading, first_line, end_line in [*headings, (1, "", len(lines), len(lines))]:
        # A line of dashes under a paragraph makes a heading of it, which writers rarely mean.
        if len(heading) > _MAX_TITLE_LENGTH:
            continue
        body = "\n".join(lines[start:first_line])
        if not body.strip() and level <= current:
            body = path[current]  # A heading with nothing under it is all that its section says.
        names = [part for depth, part in path.items() if depth or 1 not in path]
        yield from chunk_passage(name, " › ".join(filter(None, dict.fromkeys(names))), body)
        path = {depth: part for depth, part in path.items() if depth < level}
        path[level] = " ".join(heading.split())
        start, current = end_line, level


def _read_json_lines(text: str, name: str) -> Iterator[Chunk]:
    first_lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = msgspec.json.decode(line, type=dict[str, object])
            record = msgspec.convert({k.strip().lower(): v for k, v in fields.items()}, _Record)
            document_id = f"{name}:{number}" if record.id in (None, "") else str(record.id)
            if (first := first_lines.setdefault(document_id, number)) != number:
                raise ValueError(f"the id {document_id!r} is also on line {first}")
            yield from _read_record(record, document_id)
        except (ValueError, RecursionError) as error:
            raise UnreadableFile(f"line {number}: {error}") from error


def _read_record(record: _Record, document_id: str) -> Iterator[Chunk]:
    question = " ".join((record.question or "").split())
    answer = "" if record.answer is None else str(record.answer).strip()
    if question and answer:
        similar = [record.similar] if isinstance(record.similar, str) else record.similar or []
        yield Chunk(document_id, question, answer, "\n".join([question, *similar]))
    elif record.text and record.text.strip():
        yield from chunk_passage(document_id, " ".join((record.title or "").split()), record.text)
    else:
        raise ValueError('it needs "text", or both "question" and "answer"')


_READERS: dict[str, Callable[[str, str], Iterator[Chunk]]] = {
    ".md": _read_markdown,
    ".markdown": _read_markdown,
    ".txt": _read_text,
    ".jsonl": _read_json_lines,
    ".ndjson": _read_json_lines,
}
