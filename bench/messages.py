"""CPU per delivered message: 100 pairs, 100-byte texts, one message in flight in each pair.

A message counts when its receiver holds the text. The database's CPU is included.
"""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path
from time import perf_counter

from rich.table import Table

from bench.measure import cpu_seconds, databases, new_server, percentile_ms
from bench.wire import PEERS, Peer, connect, port_of
from protocol.model import Conversation
from tests.support.mysql import MysqlServer

PAIRS = 100
_WARM_UP_SECONDS = 2
_COUNT = "SELECT COUNT(*) FROM messages"


class Pair:
    def __init__(self, sender: Peer, receiver: Peer, latencies: list[float]) -> None:
        self.sender, self.receiver = sender, receiver
        self.is_running = True
        self.delivered = 0
        self.finished = asyncio.Event()
        self._latencies = latencies
        receiver.on_text = self._received

    def send(self) -> None:
        self._text = f"{self.delivered:08} ".ljust(100, "x")
        self._sent_at = perf_counter()
        self.sender.send(Conversation(self.receiver.login.user_id), self._text)

    def _received(self, text: str) -> None:
        if text != self._text:
            raise RuntimeError("a message arrived twice or out of order")
        self._latencies.append(perf_counter() - self._sent_at)
        self.delivered += 1
        if self.is_running:
            self.send()
        else:
            self.finished.set()


async def run(folder: Path, seconds: float) -> Table:
    table = Table("Database", "Transport", title="Delivered messages")
    for column in ("CPU µs", "Feida", "database", "per second", "p50 ms", "p99 ms"):
        table.add_column(column, justify="right")
    with databases(table) as kinds:
        for name, mysql in kinds.items():
            for transport in PEERS:
                figures = await _measure(folder / f"{name}-{transport}", mysql, transport, seconds)
                table.add_row(name, transport, *(f"{figure:,.0f}" for figure in figures))
    return table


async def _measure(
    folder: Path, mysql: MysqlServer | None, transport: str, seconds: float
) -> list[float]:
    server = new_server(folder, mysql).start()
    latencies: list[float] = []

    def sample() -> tuple[float, float, float]:
        assert server.process
        of_database = cpu_seconds(mysql.process.pid) if mysql else 0
        return perf_counter(), cpu_seconds(server.process.pid), of_database

    try:
        port = port_of(server, transport)
        peers = [await connect(port, transport, server.login()) for _ in range(2 * PAIRS)]
        pairs = [Pair(peers[n], peers[PAIRS + n], latencies) for n in range(PAIRS)]
        for pair in pairs:
            pair.send()
        await asyncio.sleep(_WARM_UP_SECONDS)
        latencies.clear()
        before = sample()
        await asyncio.sleep(seconds)
        elapsed, feida, database = (
            end - start for start, end in zip(before, sample(), strict=True)
        )
        timed = latencies.copy()
        for pair in pairs:
            pair.is_running = False
        await asyncio.wait_for(asyncio.gather(*(pair.finished.wait() for pair in pairs)), 10)
    finally:
        server.stop()

    if mysql:
        ((stored,),) = mysql.query(_COUNT, server.settings["FEIDA_DATABASE_URL"].rpartition("/")[2])
    else:
        with closing(sqlite3.connect(server.data / "feida.db")) as sqlite:
            ((stored,),) = sqlite.execute(_COUNT)
    delivered = sum(pair.delivered for pair in pairs)
    if stored != delivered:
        raise RuntimeError(f"{delivered} messages were delivered, but {stored} are stored")
    micros = [used / len(timed) * 1e6 for used in (feida + database, feida, database)]
    return [*micros, len(timed) / elapsed, percentile_ms(timed, 0.5), percentile_ms(timed, 0.99)]
