"""Sums by quarter hour and bot. Every time zone's midnight falls between two quarters."""

from collections import Counter, defaultdict
from typing import Final, TypeAlias

from msgspec.json import Decoder, encode
from sqlalchemy import select

from storage.database import Database
from storage.paging import rows_among
from storage.report_tables import report_totals

QUARTER_MS: Final = 15 * 60_000

Counts: TypeAlias = Counter[str]
"""By names that are also the stored format. One of digits is a time to first token, in ms."""
decode_counts = Decoder(dict[str, int]).decode


def rounded(ms: int) -> str:
    """To two significant digits, which bounds the names in a row."""
    return str(round(ms, 2 - len(str(ms))))


class Additions:
    def __init__(self) -> None:
        self._added: dict[tuple[int, str], Counts] = defaultdict(Counter)

    def to(self, bot_id: str, at_ms: int) -> Counts:
        return self._added[at_ms // QUARTER_MS, bot_id]

    async def rows(self, database: Database) -> list[tuple[int, str, str]]:
        """The rows that they change, as those are to be stored."""
        quarters = list({quarter for quarter, _ in self._added})
        found = await rows_among(database, select(report_totals), report_totals.c.quarter, quarters)
        stored = {(quarter, bot_id): counts for quarter, bot_id, counts in found}
        rows = []
        for key, added in self._added.items():
            counts = Counter(decode_counts(stored.get(key, "{}")))
            counts.update(added)
            rows.append((*key, encode(+counts).decode()))
        return rows
