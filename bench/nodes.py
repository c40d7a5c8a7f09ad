"""CPU per delivered message on one, two and four nodes, with MySQL's and Redis's included.

Each user is on a node chosen at random, so the share of messages that cross is 1 - 1 / nodes.
"""

from contextlib import ExitStack
from itertools import count
from pathlib import Path

from rich.table import Table

from bench import pairs
from bench.feida_system import Feida
from bench.measure import databases
from tests.support.nodes import Nodes
from tests.support.redis import RedisServer

COUNTS = (1, 2, 4)
_SETTINGS = {"FEIDA_RATE_LIMITS": "off", "FEIDA_ENCODER": "off"}


async def run(folder: Path, seconds: float) -> Table:
    table = Table("Load", "Nodes", title="Several nodes, over WebSocket")
    for column in ("CPU µs", "growth", "nodes", "database", "Redis", "a second", "p99 ms"):
        table.add_column(column, justify="right")
    found: dict[str, list[pairs.Figures]] = {}
    with databases(table) as kinds, ExitStack() as stack:
        *_, mysql = kinds.values()
        if mysql is None:
            return table
        stack.callback((redis := RedisServer().start()).kill)
        stack.callback((nodes := Nodes(folder, mysql.new_database(), redis.url, _SETTINGS)).kill)
        firsts = count(0, 10_000)
        for size in COUNTS:
            system = Feida(nodes.add(size - len(nodes)), mysql, {"Redis": [redis.process.pid]})
            for load, (in_flight, rate) in _loads(size).items():
                users = range(first := next(firsts), first + 2 * in_flight)
                figures = await pairs.measure(system, "WebSocket", users, seconds, rate)
                found.setdefault(load, []).append(figures)
    for load, rows in found.items():
        for size, row, fewer in zip(COUNTS, rows, [None, *rows], strict=False):
            growth = f"{row.cpu / fewer.cpu - 1:+.0%}" if fewer else ""
            more = (*row.micros.values(), row.per_second, row.p99_ms)
            table.add_row(load, str(size), f"{row.cpu:.0f}", growth, *(f"{n:,.0f}" for n in more))
    return table


def _loads(nodes: int) -> dict[str, tuple[int, int]]:
    """Pairs, and messages a second or 0 for saturation."""
    return {
        "100 pairs a node, saturated": (100 * nodes, 0),
        "100 pairs in all, saturated": (100, 0),
        "250 a second a node": (100 * nodes, 250 * nodes),
    }
