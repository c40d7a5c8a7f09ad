"""The overview's figures: for each day in a time zone, and for the whole range."""

import asyncio
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from math import ceil, inf
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct
from sqlalchemy import Row, func, select

from agent.insights.totals import QUARTER_MS, Counts, decode_counts
from storage.database import Database
from storage.paging import pages
from storage.report_tables import report_totals
from storage.tables import token_use

_DAYS_A_QUERY = 7


class Span(NamedTuple):
    """Whole days, of one bot or with an empty id of all."""

    first: date
    last: date
    zone: ZoneInfo
    bot_id: str = ""

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(n) for n in range((self.last - self.first).days + 1)]

    @property
    def before(self) -> "Span":
        return self._replace(
            first=self.first - timedelta(len(self.days)), last=self.first - timedelta(1)
        )

    @property
    def bounds(self) -> tuple[int, int]:
        """In ms. The second lies just outside."""
        return self.start_of(self.first), self.start_of(self.last + timedelta(1))

    def start_of(self, day: date) -> int:
        return int(datetime.combine(day, time(), self.zone).timestamp()) * 1000

    def clock(self, ms: int) -> str:
        return clock_in(self.zone, ms)


def clock_in(zone: ZoneInfo, ms: int) -> str:
    return f"{datetime.fromtimestamp(ms // 1000, zone):%Y-%m-%d %H:%M:%S}"


class Figures(Struct, rename="camel"):
    """`docs/reports.md` defines each."""

    conversations: int
    resolved: int
    handed_off: int
    unresolved: int
    questions: int
    hand_offs: int
    ratings: list[int]
    """How many gave 1, 2, 3, 4 and 5."""
    thumbs_up: int
    thumbs_down: int
    first_text_median_ms: int | None
    first_text_p95_ms: int | None
    input_tokens: int
    output_tokens: int

    @classmethod
    def of(cls, counts: Counts) -> "Figures":
        outcomes = counts["resolved"], counts["handed_off"], counts["unresolved"]
        times = sorted(int(name) for name in counts if name.isdigit())
        ranks = list(accumulate(counts[str(ms)] for ms in times))
        median, p95 = (
            times[bisect_left(ranks, ceil(ranks[-1] * percent / 100))] if times else None
            for percent in (50, 95)
        )
        return cls(
            sum(outcomes),
            *outcomes,
            counts["questions"],
            counts["hand_offs"],
            [counts[f"rated_{stars}"] for stars in range(1, 6)],
            counts["up"],
            counts["down"],
            median,
            p95,
            counts["input_tokens"],
            counts["output_tokens"],
        )


async def read_days(database: Database, span: Span) -> tuple[dict[date, Figures], Figures]:
    """Each day's, and the whole span's."""
    quarter, days = report_totals.c.quarter, dict[date, Figures]()
    stored = select(quarter, report_totals.c.counts)
    if span.bot_id:
        stored = stored.filter_by(bot_id=span.bot_id)
    whole: Counts = Counter()
    earliest = await database.value(select(func.min(quarter))) or inf
    for some in pages(span.days, _DAYS_A_QUERY):
        edges = [span.start_of(day) // QUARTER_MS for day in (*some, some[-1] + timedelta(1))]
        if edges[-1] <= earliest:
            days |= dict.fromkeys(some, Figures.of(Counter()))
            continue
        rows = await database.rows(stored.where(quarter >= edges[0], quarter < edges[-1]))
        days |= zip(some, await asyncio.to_thread(_by_day, rows, edges, whole), strict=True)
    return days, Figures.of(whole)


async def all_tokens(database: Database, span: Span) -> int:
    """What the budgets were charged on these dates, which for them start at 00:00 UTC."""
    first, last = ((day - date(1970, 1, 1)).days for day in (span.first, span.last))
    shared = token_use.c.spender.startswith("*")  # The rest count the same tokens by asker.
    spent = select(func.sum(token_use.c.tokens)).where(token_use.c.day.between(first, last), shared)
    return int(await database.value(spent) or 0)


def _by_day(
    rows: Sequence[Row[*tuple[Any, ...]]], edges: list[int], whole: Counts
) -> list[Figures]:
    days: list[Counts] = [Counter() for _ in edges[1:]]
    for quarter, counts in rows:
        days[bisect_right(edges, quarter) - 1].update(decode_counts(counts))
    for day in days:
        whole.update(day)
    return list(map(Figures.of, days))
