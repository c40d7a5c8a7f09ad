"""The one form that every parser produces. Text in it is Markdown."""

from collections.abc import Iterable
from typing import TypeAlias

from msgspec import Struct

TITLE_LEVEL = 0
MINOR_LEVEL = 20
"""Below every real heading: bold lines, accordion labels and the titles of tables."""


class Heading(Struct):
    """Ends the sections of its level and deeper. One without text does only that."""

    level: int
    text: str = ""
    page: int = 0


class Paragraph(Struct):
    text: str
    page: int = 0
    stands_alone: bool = False
    """It shares no chunk with the text around it."""


class Row(Struct):
    number: int
    """As its author would count it, empty rows included."""
    cells: dict[int, str]
    """By column, in order, without empty ones. A merged cell is in every place that it covers."""
    page: int = 0
    from_above: frozenset[int] = frozenset()
    """The columns whose cell is merged with the one above."""
    is_merged_across: bool = False


class Table(Struct):
    rows: list[Row]
    name: str = ""
    """A sheet's name, for messages."""
    is_delimited: bool = False


class Entry(Struct):
    """A document of its own: an FAQ entry if it has questions, or else a passage."""

    place: str
    text: str
    questions: list[str] = []
    id: str = ""
    title: str = ""
    page: int = 0
    url: str = ""
    links: str = ""
    context: str = ""
    """What tells it from another entry with the same question, such as a category."""
    table: int = 0
    """Which of the file's tables it is from."""
    is_exported: bool = False
    """It was one chunk, and comes back as that chunk."""


class Note(Struct):
    """Tells the operator about something that was left out."""

    text: str


Block: TypeAlias = Heading | Paragraph | Table | Entry | Note


def listed(items: Iterable[object], most: int = 10) -> str:
    names = list(map(str, items))
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
