"""CPU per delivered message, database included, beside ejabberd's on the same work.

The two take short turns, so that both see the same machine, and the middle round is shown.
"""

from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager
from itertools import count, islice, product
from pathlib import Path

from rich.table import Table

from bench import ejabberd, stored
from bench.chart import Bars, headlines
from bench.feida_system import Feida
from bench.measure import databases, new_server
from bench.pairs import Figures, System, measure
from bench.wire import PEERS
from tests.support.mysql import MysqlServer

PAIRS = 100
STEADY_RATE = 1000
SIZES = (0, 1_000_000)
ROUNDS = 3
_COLUMNS = ("CPU per message, µs", "Messages a second", "p99, ms")


async def run(folder: Path, seconds: float) -> Table:
    table = Table("Database", "Stored", "Transport", "Load", title="Feida / ejabberd = ratio")
    for column in ("Server + database µs", *_COLUMNS, "CPU, all rounds"):
        table.add_column(column, justify="right")
    firsts = count(0, 2 * PAIRS)
    with databases(table) as kinds:
        for size, (name, mysql) in product(SIZES, kinds.items()):
            async with both_servers(folder / f"{name}-{size}", mysql, table, size) as systems:
                for rate, transport in product((0, STEADY_RATE), PEERS):
                    rounds = await _rounds(systems, transport, firsts, seconds / 2, rate)
                    found = rounds[ROUNDS // 2]
                    figures = [(each.cpu, each.per_second, each.p99_ms) for each in found]
                    cells = list(zip(*figures, strict=True))
                    parts = " + ".join(f"{part:.0f}" for part in found[0].micros.values())
                    load = f"{rate:,} a second" if rate else "saturation"
                    spread = " ".join(f"{_cpu_beside_peer(each):.2f}" for each in rounds)
                    case = name, f"{size:,}", transport, load
                    table.add_row(*case, parts, *map(beside, cells), spread)
                    if mysql and not (size or rate) and transport == "TCP":
                        headlines.extend(map(Bars, _COLUMNS, cells))
    return table


async def _rounds(
    systems: list[System], transport: str, firsts: Iterator[int], seconds: float, rate: float
) -> list[list[Figures]]:
    """Each with new users, and sorted from Feida's best to its worst."""
    rounds = []
    for first in islice(firsts, ROUNDS):
        users = range(first, first + 2 * PAIRS)
        rounds.append([await measure(each, transport, users, seconds, rate) for each in systems])
    return sorted(rounds, key=_cpu_beside_peer)


def _cpu_beside_peer(found: list[Figures]) -> float:
    feida, *peers = found
    return feida.cpu / peers[0].cpu if peers else feida.cpu


@asynccontextmanager
async def both_servers(
    folder: Path, mysql: MysqlServer | None, table: Table, size: int = 0
) -> AsyncIterator[list[System]]:
    """Feida, and ejabberd if it is installed, each with this many messages stored."""
    with ExitStack() as stack:
        server = new_server(folder / "feida", mysql, FEIDA_ENCODER="off")
        if size:
            await stored.fill(server, size)
        stack.callback(server.start().stop)
        systems: list[System] = [Feida([server], mysql)]
        if ejabberd.libraries():
            systems.append(peer := ejabberd.Ejabberd(folder / "ejabberd", mysql))
            if size:
                peer.fill(size)
            stack.callback(peer.start().stop)
        else:
            table.caption = f"ejabberd was not measured. Run: {ejabberd.INSTALL}"
        yield systems


def beside(figures: tuple[float, ...]) -> str:
    shown = " / ".join(f"{figure:,.0f}" for figure in figures)
    # An idle ejabberd can use less CPU than the kernel counts.
    return f"{shown} = {figures[0] / figures[1]:.2f}" if any(figures[1:]) else shown
