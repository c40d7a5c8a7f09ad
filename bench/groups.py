"""A 100-byte text to a group of 1,000 who are all online, and private chat meanwhile.

Each group message is sent as soon as the last member holds the one before, so the server is never
idle. A private pair sends on a fixed beat from a process of its own, which the members' reading
cannot hold up. The members send no receipts.
"""

import asyncio
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import uvloop
from rich.table import Table

from bench.measure import databases, new_server, percentile_ms
from bench.wire import PEERS, Peer, connect, port_of
from feida import Client
from protocol.model import GROUP, Conversation
from storage.paging import pages
from tests.support.server import Login, Server

MEMBERS = 1000
_BEAT_SECONDS = 0.01
_CONNECTING_AT_ONCE = 50


async def run(folder: Path, seconds: float) -> Table:
    table = Table("Database", "Transport", title=f"A group of {MEMBERS:,}, all online (ms)")
    for column in (
        "group messages",
        "last member p50 / p95 / max",
        "private, before p50 / p99 / max",
        "private, during p50 / p99 / max",
    ):
        table.add_column(column, justify="right")
    with databases(table) as kinds:
        for name, mysql in kinds.items():
            server = new_server(folder / name, mysql).start()
            try:
                logins = [server.login() for _ in range(MEMBERS)]
                async with Client.with_token(server.url, logins[0].token) as owner:
                    chat = await owner.create_group("All", *(m.user_id for m in logins[1:]))
                group = Conversation(chat.id, GROUP)
                for transport in PEERS:
                    figures = await _measure(server, transport, logins, group, seconds)
                    table.add_row(name, transport, *figures)
            finally:
                server.stop()
    return table


async def _measure(
    server: Server, transport: str, logins: list[Login], group: Conversation, seconds: float
) -> list[str]:
    port, loop = port_of(server, transport), asyncio.get_running_loop()
    peers: list[Peer] = []
    for some in pages(logins, _CONNECTING_AT_ONCE):
        peers += await asyncio.gather(*(connect(port, transport, login) for login in some))
    await _reach_all(peers, group, "warm-up")
    with ProcessPoolExecutor(1, get_context("spawn")) as process:

        def chat_privately(duration: float) -> asyncio.Future[list[float]]:
            pair = server.login(), server.login()
            return loop.run_in_executor(process, _in_process, port, transport, pair, duration)

        before = await chat_privately(seconds / 2)
        during, waits = chat_privately(seconds), list[float]()
        while not during.done():
            waits.append(await _reach_all(peers, group, f"{len(waits):08} ".ljust(100, "x")))
    for peer in peers:
        peer.transport.close()
    return [str(len(waits)), _spread(waits, 0.95), _spread(before), _spread(during.result())]


def _spread(seconds: list[float], high: float = 0.99) -> str:
    return " / ".join(f"{percentile_ms(seconds, share):,.0f}" for share in (0.5, high, 1))


async def _reach_all(peers: list[Peer], group: Conversation, text: str) -> float:
    """Seconds until every other member holds the text."""
    sender, *others = peers
    waiting, reached = set(others), asyncio.Event()

    def listen(peer: Peer) -> None:
        def received(got: str) -> None:
            if got == text:
                waiting.remove(peer)
            if not waiting:
                reached.set()

        peer.on_text = received

    for peer in others:
        listen(peer)
    sent_at = perf_counter()
    sender.send(group, text)
    async with asyncio.timeout(30):
        await reached.wait()
    return perf_counter() - sent_at


def _in_process(
    port: int, transport: str, pair: tuple[Login, Login], seconds: float
) -> list[float]:
    return uvloop.run(_chat_privately(port, transport, pair, seconds))


async def _chat_privately(
    port: int, transport: str, pair: tuple[Login, Login], seconds: float
) -> list[float]:
    """A send never waits for the last one, so a stall counts in every message that it delays."""
    sender, receiver = [await connect(port, transport, login) for login in pair]
    waits: asyncio.Queue[float] = asyncio.Queue()
    receiver.on_text = lambda text: waits.put_nowait(perf_counter() - float(text))
    count, end = 0, perf_counter() + seconds
    while perf_counter() < end:
        sender.send(Conversation(receiver.login.user_id), str(perf_counter()))
        count += 1
        await asyncio.sleep(_BEAT_SECONDS)
    async with asyncio.timeout(30):
        found = [await waits.get() for _ in range(count)]
    sender.transport.close()
    receiver.transport.close()
    return found
