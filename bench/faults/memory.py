"""Memory over time, and whether it is flat.

The first quarter of a run fills pools and caches, and holds the first of each fault. So the last
quarter is held against the second. Redis keeps a search for ten minutes, and so fills for two.
"""

import asyncio
from contextlib import suppress
from statistics import median
from time import monotonic
from typing import NamedTuple

import psutil
from redis import RedisError

from bench.faults.site import Site

MIN_MINUTES = 4
_MAX_GROWTH = 0.05
_SLACK_MIB = 0.5
_SAMPLE_SECONDS = 2


class Series(list[tuple[float, float]]):
    """Seconds since the start, and MiB."""

    filling_quarters = 1

    def medians(self, parts: int) -> list[float]:
        """Of equal spans of time. Zero for one with no sample."""
        spans: list[list[float]] = [[] for _ in range(parts)]
        for at, size in self:
            spans[min(int(at / self[-1][0] * parts), parts - 1)].append(size)
        return [median(span or [0]) for span in spans]


class Flatness(NamedTuple):
    before: float
    after: float

    @property
    def limit(self) -> float:
        return self.before + max(self.before * _MAX_GROWTH, _SLACK_MIB)

    @property
    def is_flat(self) -> bool:
        return self.after <= self.limit


def flatness(series: Series) -> Flatness | None:
    """None if the run was too short to tell."""
    if not series or series[-1][0] < MIN_MINUTES * 60:
        return None
    quarters = series.medians(4)
    return Flatness(quarters[series.filling_quarters], quarters[-1])


async def follow(site: Site, memory: dict[str, Series]) -> None:
    """Until cancelled."""
    assert site.nodes[0].process
    node, started = psutil.Process(site.nodes[0].process.pid), monotonic()
    of_node, of_redis = memory["first node"], memory["Redis"] = Series(), Series()
    of_redis.filling_quarters = 2
    while True:
        await asyncio.sleep(_SAMPLE_SECONDS)
        at = monotonic() - started
        with suppress(psutil.NoSuchProcess, RedisError):
            of_node.append((at, node.memory_info().rss / 2**20))
            of_redis.append((at, site.redis.client.info("memory")["used_memory"] / 2**20))
