"""Memory per idle login, beside ejabberd's: the growth of the server's resident memory."""

import asyncio
from itertools import cycle
from pathlib import Path

from rich.table import Table

from bench.chart import Bars, headlines
from bench.measure import cpu_seconds, databases, resident_bytes
from bench.messages import beside, both_servers
from bench.pairs import Chatter, System, connect_all, settle
from bench.wire import PEERS

LOGINS = 15_000
_STEP = 1500
_PING_SECONDS = 30
_PING_AND_PONG = bytes.fromhex("898000000000 8a8000000000")


async def run(folder: Path, seconds: float) -> Table:
    table = Table("Transport", title=f"{LOGINS:,} idle logins: Feida / ejabberd = ratio")
    for column in ("KiB a login", "In all, MB", "CPU µs a second for each"):
        table.add_column(column, justify="right")
    with databases(table) as kinds:
        *_, mysql = kinds.values()
        for transport in PEERS:
            async with both_servers(folder / transport, mysql, table) as systems:
                found = [await _measure(system, transport, seconds) for system in systems]
            cells = list(zip(*found, strict=True))
            table.add_row(transport, *map(beside, cells))
            if transport == "TCP":
                headlines.append(Bars("KiB per idle login", cells[0]))
    return table


async def _measure(system: System, transport: str, seconds: float) -> tuple[float, float, float]:
    (pid,) = system.processes["server"]
    # So that what is loaded at first use is not counted.
    chatters = await connect_all(system, transport, range(LOGINS, LOGINS + 50))
    pinging = asyncio.create_task(_keep_alive(chatters if transport == "WebSocket" else []))
    await settle(system)
    before = resident_bytes(pid)
    for first in range(0, LOGINS, _STEP):
        chatters += await connect_all(system, transport, range(LOGINS)[first : first + _STEP])
    await asyncio.sleep(seconds)
    cpu_before = cpu_seconds(pid)
    await asyncio.sleep(_PING_SECONDS)
    after, cpu = resident_bytes(pid), (cpu_seconds(pid) - cpu_before) / _PING_SECONDS
    pinging.cancel()
    if any(chatter.transport.is_closing() for chatter in chatters):
        raise RuntimeError("the server dropped a login")
    for chatter in chatters:
        chatter.transport.close()
    return (after - before) / LOGINS / 1024, after / 2**20, cpu / LOGINS * 1e6


async def _keep_alive(chatters: list[Chatter]) -> None:
    """Both servers close a silent WebSocket. Feida wants a ping, and ejabberd a pong."""
    for second in cycle(range(_PING_SECONDS)):
        await asyncio.sleep(1)
        for chatter in chatters[second::_PING_SECONDS]:
            if not chatter.transport.is_closing():
                chatter.transport.write(_PING_AND_PONG)
