"""CPU per delivered message on one, two and four nodes, with MySQL's and Redis's included.

Each user is on a node chosen at random, so the share of messages that cross is 1 - 1 / nodes.
The three clusters take short turns, so that all see the same machine.
"""

from collections.abc import Callable
from contextlib import ExitStack
from itertools import count, product
from pathlib import Path

from rich.table import Table

from bench import pairs
from bench.feida_system import Feida
from bench.measure import databases
from bench.messages import ROUNDS
from tests.support.mysql import MysqlServer
from tests.support.nodes import Nodes
from tests.support.redis import RedisServer

COUNTS = (1, 2, 4)
_SETTINGS = {"FEIDA_RATE_LIMITS": "off", "FEIDA_ENCODER": "off"}
_LOADS: dict[str, Callable[[int], tuple[int, int]]] = {
    "100 pairs a node, saturated": lambda nodes: (100 * nodes, 0),
    "100 pairs in all, saturated": lambda _: (100, 0),
    "250 a second a node": lambda nodes: (100 * nodes, 250 * nodes),
}
"""Pairs, and messages a second or 0 for saturation."""


async def run(folder: Path, seconds: float) -> Table:
    table = Table("Load", "Nodes", title="Several nodes, over WebSocket")
    for column in ("CPU µs", "growth", "nodes", "database", "Redis", "a second", "p99 ms"):
        table.add_column(column, justify="right")
    table.add_column("growth, all rounds", justify="right")
    with databases(table) as kinds, ExitStack() as stack:
        *_, mysql = kinds.values()
        if mysql is None:
            return table
        clusters = {size: _cluster(stack, folder / str(size), mysql, size) for size in COUNTS}
        firsts = count(0, 10_000)
        for load, shape in _LOADS.items():
            rounds: list[list[pairs.Figures]] = [[] for _ in range(ROUNDS)]
            for found, (size, system) in product(rounds, clusters.items()):
                in_flight, rate = shape(size)
                users = range(first := next(firsts), first + 2 * in_flight)
                found.append(await pairs.measure(system, "WebSocket", users, seconds / 2, rate))
            _add_middle_round(table, load, rounds)
    return table


def _cluster(stack: ExitStack, folder: Path, mysql: MysqlServer, size: int) -> Feida:
    stack.callback((redis := RedisServer().start()).kill)
    stack.callback((nodes := Nodes(folder, mysql.new_database(), redis.url, _SETTINGS)).kill)
    return Feida(nodes.add(size), mysql, {"Redis": [redis.process.pid]})


def _add_middle_round(table: Table, load: str, rounds: list[list[pairs.Figures]]) -> None:
    """The middle by the last step's growth, which is the one with a target."""
    rounds = sorted(rounds, key=lambda found: found[-1].cpu / found[-2].cpu)
    for at, (size, row) in enumerate(zip(COUNTS, rounds[ROUNDS // 2], strict=True)):
        growths = [f"{each[at].cpu / each[at - 1].cpu - 1:+.0%}" if at else "" for each in rounds]
        more = (f"{figure:,.0f}" for figure in (*row.micros.values(), row.per_second, row.p99_ms))
        cost = f"{row.cpu:.0f}", growths[ROUNDS // 2]
        table.add_row(load, str(size), *cost, *more, " ".join(growths))
