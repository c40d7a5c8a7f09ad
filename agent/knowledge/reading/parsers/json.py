"""JSON and JSON Lines: entries wherever they lie, and other records as tables."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeAlias

from agent.knowledge.reading.blocks import (
    Block,
    Entry,
    Heading,
    Note,
    Paragraph,
    Row,
    Table,
    listed,
)
from agent.knowledge.reading.columns import (
    is_export_header,
    is_passage_header,
    role_of,
    split_phrasings,
)
from agent.knowledge.reading.entries import entry_from
from agent.knowledge.reading.grid import filled
from agent.knowledge.reading.limits import TOO_DEEP, UnreadableFile
from agent.knowledge.reading.source import Source

Value: TypeAlias = "str | bool | list[Value] | dict[str, Value] | None"

_MAX_DEPTH = 20
_INCOMPLETE = 'needs "text", or both "question" and "answer"'
_START = re.compile(r"\S")
# Numbers stay as they were written, so that version 1.10 does not become 1.1.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def parse(source: Source) -> Iterator[Block]:
    return _read_items(_values(source.text()), 1)


def _values(text: str) -> Iterator[tuple[str, Value]]:
    line, counted, end = 1, 0, 0
    while start := _START.search(text, end):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = _DECODER.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"  # An export is often one line.
            raise UnreadableFile(f"{place} is not valid JSON: {error.msg}") from error
        except RecursionError:
            raise UnreadableFile(f"line {line}: {TOO_DEEP}") from None
        yield f"line {line}", value


def _read_items(items: Iterable[tuple[str, Value]], level: int) -> Iterator[Block]:
    if level > _MAX_DEPTH:
        raise UnreadableFile(TOO_DEEP)
    records: list[dict[str, str]] = []
    unused: dict[str, Value] = {}
    has_entries, stub = False, ""
    for place, item in items:
        if isinstance(item, dict) and (entry := _entry(item, place)):
            unused.update((key, value) for key, value in item.items() if not role_of(key))
            has_entries = True
            yield entry
        elif isinstance(item, dict) and not _is_nested(item):
            records.append(dict(_flatten(item, "", level)))
            stub = stub or (place if all(map(role_of, item)) else "")
        elif isinstance(item, dict):
            yield from _read_object(item, place, level)
        elif isinstance(item, list):
            yield from _read_list(item, place, level)
        else:
            yield Paragraph(_text(item))
    if has_entries and stub:
        raise UnreadableFile(f"{stub} {_INCOMPLETE}")
    for keys, run in groupby(records, tuple):
        yield from _read_records(keys, list(run), level)
    if unused:
        yield _left_out(unused)


def _left_out(keys: Iterable[str]) -> Note:
    return Note(f"these keys are not part of an FAQ entry or passage: {listed(map(_text, keys))}")


def _read_list(items: list[Value], place: str, level: int) -> Iterator[Block]:
    rows = [item for item in items if isinstance(item, list) and not _is_nested(item)]
    if len(rows) == len(items):
        yield Table([Row(at, filled(map(_text, row))) for at, row in enumerate(rows, 1)])
    else:
        place = "" if place == "line 1" else f"{place}, "
        numbered = ((f"{place}item {at}", item) for at, item in enumerate(items, 1))
        yield from _read_items(numbered, level + 1)


def _read_object(item: dict[str, Value], place: str, level: int) -> Iterator[Block]:
    nested = {key: value for key, value in item.items() if _is_nested(value) or _is_entry(value)}
    own = dict(_flatten({key: item[key] for key in item if key not in nested}, "", level))
    parts = [
        (key, list(_read_items([(f"{place}, {_text(key)}", value)], level + 2)))
        for key, value in nested.items()
    ]
    # What stands beside a list of entries describes the list: a version, a count, a category.
    if all(isinstance(block, Entry | Note) for _, blocks in parts for block in blocks) and any(
        blocks for _, blocks in parts
    ):
        for key, blocks in parts:
            for block in blocks:
                if isinstance(block, Entry):
                    block.context += key + _name(own)
                yield block
        yield from [_left_out(own)] if own else []
        return
    yield Heading(level + 1, _name(own))
    yield Paragraph(_as_list(own))
    for key, blocks in parts:
        yield from [Heading(level + 2, _text(key)), *blocks] if blocks else []
    yield Heading(level + 1)


def _read_records(keys: tuple[str, ...], run: list[dict[str, str]], level: int) -> Iterator[Block]:
    if len(run) > 1 and len(keys) > 1:
        lines = [keys, *(record.values() for record in run)]
        yield Table([Row(at, filled(line)) for at, line in enumerate(lines, 1)])
        return
    for record in run:
        yield from (Heading(level + 1, _name(record)), Paragraph(_as_list(record)))
    yield Heading(level + 1)


def _entry(item: dict[str, Value], place: str) -> Entry | None:
    if not _is_entry(item):
        return None
    is_exported = is_export_header(item)
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for key, value in item.items():
        role = role_of(key)
        if isinstance(value, dict) or _is_nested(value):
            if role in ("text", "question", "answer"):
                return None
        elif isinstance(value, list):
            texts[role] += map(_text, value)
        elif role == "similar" and not is_exported:
            texts[role] += split_phrasings(_text(value))
        else:
            texts[role].append(_text(value))
    texts["similar"] += texts["question"][1:]
    del texts["question"][1:]
    fields = {role: "\n".join(parts) for role, parts in texts.items()}
    if entry := entry_from(fields, place, is_exported):
        return entry
    raise UnreadableFile(f"{place} {_INCOMPLETE}")


def _is_entry(item: Value) -> bool:
    if not isinstance(item, dict):
        return False
    roles = set(map(role_of, item))
    is_unanswered = "question" in roles and "" not in roles
    is_passage = "text" in map(str.lower, map(str.strip, item)) or is_passage_header(item)
    return is_passage or is_unanswered or {"question", "answer"} <= roles


def _is_nested(value: Value) -> bool:
    """Whether it holds records of its own, and so cannot be one row."""
    if isinstance(value, list):
        return any(isinstance(item, list | dict) for item in value)
    return isinstance(value, dict) and any(
        _is_nested(item) or _is_entry(item) for item in value.values() if not isinstance(item, str)
    )


def _flatten(item: dict[str, Value], prefix: str, level: int) -> Iterator[tuple[str, str]]:
    if level > _MAX_DEPTH:
        raise UnreadableFile(TOO_DEEP)
    for key, value in item.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{_text(key)} ", level + 1)
        else:
            yield prefix + _text(key), _text(value)


def _name(fields: dict[str, str]) -> str:
    names = ("name", "title", "model", "category", "名称", "标题", "型号", "分类")
    return next((value for key, value in fields.items() if key.lower() in names), "")


def _as_list(fields: dict[str, str]) -> str:
    return "\n".join(f"- {key}: {value}" for key, value in fields.items() if value)


def _text(value: Value) -> str:
    if isinstance(value, str):
        # JSON can escape half of an emoji, which UTF-8 cannot hold.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return "" if value is None else json.dumps(value)
