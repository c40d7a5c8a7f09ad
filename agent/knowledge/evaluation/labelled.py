"""Reads labelled questions: JSON Lines, each with the ids of the documents that answer it."""

from collections.abc import Container
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from agent.knowledge.query import Said, questions_in
from agent.knowledge.reading.limits import UnreadableFile, check_size
from agent.knowledge.reading.source import Source, tidy
from agent.knowledge.terms import wording
from storage.errors import OperatorError

_ROLES = ("user", "assistant", "agent", "system")


class _Line(Struct):
    query: Annotated[str, Meta(pattern=r"\S")]
    relevant: list[str | int] | str | int
    history: list[Said] | None = None
    needed: list[str | int] = []


class Labelled(Struct):
    query: str
    relevant: list[str]
    """Empty if the knowledge cannot answer it."""
    earlier: list[str]
    needed: list[str] = []
    """For a question in two steps, the documents that only together answer it."""


def read_labelled(path: Path, known_ids: Container[str]) -> list[Labelled]:
    """Raises OperatorError."""
    try:
        check_size(path.stat().st_size)
        text = tidy(Source(path.read_bytes()).text())
    except (OSError, UnreadableFile) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise OperatorError(f"Cannot read {path}: {reason}.") from error
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            found += [_read_line(line, known_ids)] if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise OperatorError(f"{path}, line {number}: {error}.") from error
    if not found:
        raise OperatorError(f"{path} holds no questions.")
    return found


def _read_line(text: str, known_ids: Container[str]) -> Labelled:
    fields = msgspec.json.decode(text, type=dict[str, object])
    line = msgspec.convert({key.strip().lower(): value for key, value in fields.items()}, _Line)
    ids = line.relevant if isinstance(line.relevant, list) else [line.relevant]
    relevant = [str(one) for one in ids if one != ""]
    needed = list(map(str, line.needed))
    # It would count as a miss, and pass for a fault of search.
    for unknown in (one for one in relevant + needed if one not in known_ids):
        raise ValueError(f"the knowledge has no document with the id {unknown!r}")
    for role in (said.role for said in line.history or () if wording(said.role) not in _ROLES):
        raise ValueError(f"the role {role!r} is not one of {', '.join(_ROLES)}")
    return Labelled(line.query, relevant, questions_in(line.history), needed)
