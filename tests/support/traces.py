"""Looks for text in everything that a server has stored."""

from base64 import b64encode
from contextlib import suppress

from sqlalchemy import text

from tests.support.turns import database_of


def _spellings(word):
    """As it is, and inside Base64 at each of the three offsets."""
    raw = word.encode()
    return [raw, *(b64encode(raw[skip:][: (len(raw) - skip) // 3 * 3]) for skip in range(3))]


def _holding(held, words):
    spellings = [each for word in words for each in _spellings(word)]
    return {place for place, data in held.items() if any(each in data for each in spellings)}


async def tables_holding(server, *words):
    """Of the tables that the database itself lists."""
    held = {}
    async with database_of(server) as database:
        listing = "SELECT name FROM sqlite_master WHERE type = 'table'"
        for (table,) in await database.rows(text(listing if database.is_sqlite else "SHOW TABLES")):
            rows = await database.rows(text(f"SELECT * FROM {table}"))
            held[table] = repr(list(map(tuple, rows))).encode()
    return _holding(held, words)


async def places_holding(server, *words):
    """The tables, and the files of the data folder."""
    tables, held = await tables_holding(server, *words), {}
    for file in filter(lambda path: path.is_file(), server.data.rglob("*")):
        with suppress(FileNotFoundError):
            held[str(file.relative_to(server.data))] = file.name.encode() + file.read_bytes()
    return tables | _holding(held, words)
