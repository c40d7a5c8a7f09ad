"""Login and a page of history, with 10,000 and with 1,000,000 stored messages.

Half of the messages are in the reader's own inbox and chats. A login is the connection, CONNECT
and the first pull. The two servers take turns, so that both see the same machine.
"""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import perf_counter

from rich.table import Table

from bench import stored
from bench.measure import databases, new_server, percentile_ms
from bench.wire import PEERS, Peer, connect, port_of
from protocol.model import Conversation
from tests.support.server import Server

SIZES = (10_000, 1_000_000)
_PAGE = 20
_DEEP = stored.FIRST_ID + 2000

_Step = Callable[[], Awaitable[int]]
"""Returns how many messages it got."""


async def run(folder: Path, seconds: float) -> Table:
    table = Table("Database", "Transport", "Step", title="Median ms, by stored messages")
    for column in ("messages got", *(f"{size:,}" for size in SIZES), "ratio"):
        table.add_column(column, justify="right")
    with databases(table) as kinds:
        for name, mysql in kinds.items():
            with ExitStack() as stack:
                servers = []
                for size in SIZES:
                    server = new_server(folder / f"{name}-{size}", mysql)
                    head = await stored.fill(server, size)
                    stack.callback(server.start().stop)
                    servers.append((server, head))
                for transport in PEERS:
                    small, large = [await _steps(*each, transport) for each in servers]
                    for step in small:
                        figures = await _compare(small[step], large[step], seconds / len(small))
                        table.add_row(name, transport, step, *figures)
    return table


async def _steps(server: Server, head: int, transport: str) -> dict[str, _Step]:
    port, login = port_of(server, transport), server.login(stored.READER)
    reader: Peer = await connect(port, transport, server.login(stored.READER), head)

    async def log_in(cursor: int) -> int:
        peer = await connect(port, transport, login, cursor)
        peer.transport.close()
        return peer.received

    def page(chat: Conversation, before: int = 0) -> _Step:
        return partial(reader.read_history, chat, before, _PAGE)

    private, *_, group = stored.BUSY_CHATS
    return {
        "Fresh login": partial(log_in, 0),
        "Resumed login": partial(log_in, head - _PAGE),
        "Newest page": page(private),
        "Deep page": page(private, _DEEP),
        "Deep page, group": page(group, _DEEP),
        "Newest page, idle chat": page(stored.IDLE_CHAT),
    }


async def _compare(small: _Step, large: _Step, seconds: float) -> list[str]:
    counts = {await small(), await large()}
    waits: dict[_Step, list[float]] = {small: [], large: []}
    end = perf_counter() + seconds
    while perf_counter() < end or len(waits[large]) < 5:
        for step, timed in waits.items():
            started = perf_counter()
            counts.add(await step())
            timed.append(perf_counter() - started)
    if len(counts) > 1 or min(counts) < _PAGE:
        raise RuntimeError(f"the replies are short or differ in length: {counts}")
    one, other = (percentile_ms(timed, 0.5) for timed in waits.values())
    return [str(*counts), f"{one:,.1f}", f"{other:,.1f}", f"{other / one:.2f}×"]
