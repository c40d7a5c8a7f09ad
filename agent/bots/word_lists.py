"""Reads a list of sensitive words as people keep them: lines, commas, JSON or a sheet's column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import msgspec

from agent.knowledge.reading.blocks import Note, Row, Table
from agent.knowledge.reading.limits import UnreadableFile
from agent.knowledge.reading.parsers.delimited import read_delimited
from agent.knowledge.reading.source import Source

MAX_FILE_BYTES = 10 * 2**20
_SEPARATOR = re.compile(r"[\r\n\t,，、;；|]")
_COMMENT = re.compile(r"\s*(#+|//)(\s|$)")
_HEADING = re.compile(
    r"((sensitive|banned|blocked|bad|forbidden)[ _-]?)?(word|keyword|term|phrase)s?"
    r"|(敏感|违禁|違禁|屏蔽|禁用|过滤|关键|關鍵)[词詞字][汇语]?|词语?|词汇|词条"
)
_AROUND = '`"“”\ufeff\u200b'
_MAX_TITLE_ROWS = 5
_MAX_COLUMNS = 5
_NO_HEADING = 'it has several columns; head the one with the words "word" or "敏感词"'


class WordList(NamedTuple):
    words: list[str]
    notes: list[str]
    """What was left out, for the operator."""


def read_words(path: Path) -> WordList:
    """Raises UnreadableFile."""
    try:
        with path.open("rb") as file:
            source = Source(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise UnreadableFile(error.strerror) from error
    if len(source.data) > MAX_FILE_BYTES:
        raise UnreadableFile(f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
    found = WordList([], [])
    match path.suffix.lower():
        case ".json":
            found.words.extend(_from_json(source.text()))
        case ".xlsx" | ".xlsm" | ".xls":
            for table in _sheets(source, found.notes):
                _add_column(table.rows, found, is_sheet=True)
        case ".csv" | ".tsv":
            _add_column(read_delimited(source.text()).rows, found, is_sheet=True)
        case _:
            _add_column(_lines(source.text()), found, is_sheet=False)
    if not found.words:
        raise UnreadableFile("it holds no words")
    return found


def _from_json(text: str) -> list[str]:
    try:
        return msgspec.json.decode(text, type=list[str])
    except msgspec.DecodeError as error:
        raise UnreadableFile(f"it must be one JSON array of strings ({error})") from error


def _sheets(source: Source, notes: list[str]) -> list[Table]:
    from agent.knowledge.reading.parsers import workbook

    try:
        blocks = list(workbook.parse(source))
    except UnreadableFile:
        raise
    except Exception as error:  # Parsers meet damage with errors of every type.
        raise UnreadableFile("it is damaged, or not what its name says") from error
    notes += [block.text for block in blocks if isinstance(block, Note)]
    return [block for block in blocks if isinstance(block, Table)]


def _lines(text: str) -> list[Row]:
    return [
        Row(number, cells)
        for number, line in enumerate(text.splitlines(), 1)
        if not _COMMENT.match(line) and (cells := dict(enumerate(_split([line]))))
    ]


def _add_column(rows: list[Row], found: WordList, *, is_sheet: bool) -> None:
    """A category or a level beside each word must not become a word, which would block much."""
    is_table = _is_table(rows, is_sheet)
    # In a plain list, a line that reads like a heading is a word unless it comes first.
    for at, row in enumerate(rows[: _MAX_TITLE_ROWS if is_sheet or is_table else 1]):
        column = next((place for place, text in row.cells.items() if _is_heading(text)), None)
        if column is not None and (is_table or len(row.cells) == 1):
            below = rows[at + 1 :]
            if is_table:
                found.words.extend(_split(each.cells.get(column, "") for each in below))
            else:
                found.words.extend(_split(_cells(below)))
            found.notes.append(f"the words are under {row.cells[column]}, in row {row.number}")
            return
    if is_table:
        raise UnreadableFile(_NO_HEADING)
    found.words.extend(_split(_cells(rows)))


def _is_table(rows: list[Row], is_sheet: bool) -> bool:
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    if is_sheet:
        return bool(widths) and (len(rows) > 1 or any(map(_is_heading, _cells(rows))))
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return count > 1 and width <= _MAX_COLUMNS and count >= 0.6 * len(rows)


def _is_heading(text: str) -> bool:
    return bool(_HEADING.fullmatch(" ".join(normalize("NFKC", text).lower().split()).strip(" :*")))


def _cells(rows: list[Row]) -> Iterator[str]:
    return (text for row in rows for text in row.cells.values())


def _split(texts: Iterable[str]) -> Iterator[str]:
    pieces = (piece for text in texts for piece in _SEPARATOR.split(text))
    return filter(None, (piece.strip().strip(_AROUND).strip() for piece in pieces))
