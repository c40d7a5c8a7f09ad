"""Finding any part of a text, whatever its case. No index helps, so it is a scan."""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, func, or_

from storage.database import Database


def holds_text(database: Database, query: str, *columns: Column[Any]) -> ColumnElement[bool]:
    """`lower` is most of a scan's cost. SQLite needs none for ASCII, and has none for the rest."""
    texts: Sequence[ColumnElement[str]] = columns
    spellings = {query.lower()}
    if not database.is_sqlite and query.lower() != query.upper():
        texts = [func.lower(each) for each in columns]
    elif not query.isascii():
        spellings |= {query, query.title(), query.upper()}
    patterns = ["%" + re.sub("([%_/])", r"/\1", each) + "%" for each in spellings]
    return or_(*(text.like(pattern, escape="/") for text in texts for pattern in patterns))
