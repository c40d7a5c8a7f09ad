"""Writes a bot's knowledge to a file that imports back unchanged, one row for each chunk."""

import asyncio
import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, AsyncExitStack, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias, TypeVar

from msgspec import Struct, json
from msgspec.structs import replace

from agent.knowledge import keys
from agent.knowledge.chunks import Chunk
from agent.knowledge.drafts import Attempt, Overtaken, change, unknown_source
from agent.knowledge.reading.columns import GUARDED
from agent.knowledge.replacing import questions_of
from agent.knowledge.store import KnowledgeStore
from protocol.errors import Refused, Status
from storage.paging import PAGE_ROWS, pages

COLUMNS = ("id", "question", "similar", "answer", "title", "text", "page", "url", "links")
_COLUMN_WIDTHS = (18, 40, 40, 60, 30, 80, 6, 20, 20)
_EXCEL_CELL_UNITS = 32_767
_EXCEL_ROWS = 1_048_576

_T = TypeVar("_T")
_Write: TypeAlias = Callable[[Chunk], object]


class Exported(Struct):
    sources: int = 0
    chunks: int = 0
    renamed: dict[str, str] = {}
    """New ids, with the old. One file cannot hold an id twice, as two sources can."""


async def export(
    store: KnowledgeStore,
    bot_id: str,
    path: Path,
    location: str = "",
    on_progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Exported:
    """One source or all, in the format of the path's extension. A failure leaves no file."""
    if (open_writer := _WRITERS.get(path.suffix.lower())) is None:
        raise Refused(Status.INVALID_PARAMETER, f"The name must end in {', '.join(_WRITERS)}.")
    sizes = {source.location: source.chunks for source in await store.sources(bot_id)}
    if location:
        if location not in sizes:
            raise unknown_source(location)
        sizes = {location: sizes[location]}
    if not (total := sum(sizes.values())):
        raise Refused(Status.NOT_FOUND, "There is nothing to export.")
    done, used = Exported(), set[str]()
    async with AsyncExitStack() as stack:
        folder = await _enter_in_thread(stack, TemporaryDirectory(dir=path.parent, prefix="."))
        async with AsyncExitStack() as writing:
            write = await _enter_in_thread(writing, open_writer(Path(folder, "export")))
            for names in _in_runs(sizes):
                on_progress(names[0], done.chunks, total)
                contents = await _read_whole(store, bot_id, names)
                content = await asyncio.to_thread(_joined, contents, used, done.renamed)
                done.sources += len(names)
                for page in pages(content):
                    await asyncio.to_thread(list, map(write, page))
                    done.chunks += len(page)
                    on_progress(names[-1], done.chunks, total)
        await asyncio.to_thread(Path(folder, "export").replace, path)
    return done


async def _enter_in_thread(stack: AsyncExitStack, manager: AbstractContextManager[_T]) -> _T:
    entered = await asyncio.to_thread(manager.__enter__)
    stack.push_async_exit(lambda *failure: asyncio.to_thread(manager.__exit__, *failure))
    return entered


def _in_runs(sizes: dict[str, int]) -> Iterator[list[str]]:
    """Small sources, such as a website's pages, are read a page of chunks at a time."""
    run, room = list[str](), PAGE_ROWS
    for name, size in sizes.items():
        if run and size > room:
            yield run
            run, room = [], PAGE_ROWS
        run.append(name)
        room -= size
    yield run


async def _read_whole(store: KnowledgeStore, bot_id: str, names: list[str]) -> list[list[Chunk]]:
    """One version of each source. If one changes meanwhile, only the new chunks are read."""
    read: dict[int, Chunk] = {}

    async def plan(attempt: Attempt) -> list[list[Chunk]]:
        drafts = await attempt.open([keys.source_key(bot_id, name) for name in names])
        missing = [key for draft in drafts for key in draft.before if key not in read]
        read.update(found := await store.read(missing))
        if len(found) < len(missing):
            raise Overtaken
        return [[read[key] for key in draft.before] for draft in drafts]

    return await change(store.database, bot_id, plan)


def _joined(contents: list[list[Chunk]], used: set[str], renamed: dict[str, str]) -> list[Chunk]:
    return [chunk for own in contents for chunk in _with_free_ids(own, used, renamed)]


def _with_free_ids(content: list[Chunk], used: set[str], renamed: dict[str, str]) -> list[Chunk]:
    own = {chunk.document_id for chunk in content}
    new_ids = {}
    for old in own & used:
        names = (f"{old} ({number})" for number in count(2))
        new_ids[old] = new = next(name for name in names if name not in used and name not in own)
        renamed[new] = old
    used.update(own, new_ids.values())
    return [
        replace(chunk, document_id=new_ids[chunk.document_id])
        if chunk.document_id in new_ids
        else chunk
        for chunk in content
    ]


def _cells(chunk: Chunk) -> list[str]:
    question, *similar = questions_of(chunk) or [""]
    title = "" if chunk.title == question else chunk.title
    answer, text = (chunk.text, "") if question else ("", chunk.text)
    rest = (str(chunk.page or ""), chunk.url, chunk.links)
    return [chunk.document_id, question, "\n".join(similar), answer, title, text, *rest]


def _sheet_cells(chunk: Chunk) -> list[str]:
    cells = _cells(chunk)
    for column, cell in zip(COLUMNS, cells, strict=True):
        if len(cell) * 2 >= _EXCEL_CELL_UNITS <= len(cell.encode("utf-16-le")) // 2:
            raise _too_much(f"The {column} of {chunk.document_id[:200]!r} is too long for a cell")
    return cells


def _too_much(reason: str) -> Refused:
    return Refused(Status.INVALID_PARAMETER, f"{reason} of a spreadsheet. Export to .jsonl.")


@contextmanager
def _json_lines(path: Path) -> Iterator[_Write]:
    def write(chunk: Chunk) -> None:
        record: dict[str, object] = dict(zip(COLUMNS, _cells(chunk), strict=True))
        links = chunk.links.split("\n") if chunk.links else []
        record |= {"similar": questions_of(chunk)[1:], "page": chunk.page, "links": links}
        file.write(json.encode(record) + b"\n")

    with path.open("wb") as file:
        yield write


@contextmanager
def _csv(path: Path) -> Iterator[_Write]:
    # Without the byte order mark, Excel garbles Chinese. Quotes keep a semicolon or a tab from
    # starting a cell, and so a formula, where that is the separator.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(COLUMNS)
        yield lambda chunk: writer.writerow(
            f"'{cell}" if GUARDED.match(cell) else cell for cell in _sheet_cells(chunk)
        )


@contextmanager
def _xlsx(path: Path) -> Iterator[_Write]:
    from xlsxwriter import Workbook

    def write_row(cells: Sequence[str]) -> None:
        if (row := next(rows)) == _EXCEL_ROWS:
            raise _too_much("There are too many chunks for the rows")
        for column, cell in enumerate(cells):
            if cell:
                sheet.write_string(row, column, cell)

    rows = count()
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        sheet = book.add_worksheet("Knowledge")
        # Formatted as text, a cell stays text when someone retypes it.
        as_text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        for column, width in enumerate(_COLUMN_WIDTHS):
            sheet.set_column(column, column, width, as_text)
        sheet.freeze_panes(1, 0)
        write_row(COLUMNS)
        yield lambda chunk: write_row(_sheet_cells(chunk))


_WRITERS = {".xlsx": _xlsx, ".csv": _csv, ".jsonl": _json_lines}
