"""How soon a server listens, and the memory that it and everything around it holds."""

import asyncio
import socket
import time
from contextlib import ExitStack, suppress
from itertools import cycle
from pathlib import Path

import psutil
from rich.table import Table

from bench.feida_system import Feida
from bench.measure import databases, new_server, resident_bytes, run_command
from bench.pairs import Pair, connect_all, stop
from bench.search_corpus import Corpus
from bench.search_import import write_documents
from feida import Client
from tests.support.mysql import MysqlServer
from tests.support.server import Server

_RESTARTS = 3
_KNOWN, _IMPORTED = 300, 2000


async def run(folder: Path, seconds: float) -> Table:
    table = Table(title="Start-up and memory")
    rows: dict[str, list[str]] = {}
    with databases(table) as kinds:
        table.add_column("")
        for name, mysql in kinds.items():
            table.add_column(name, justify="right")
            figures = await _small(new_server(folder / name, mysql, FEIDA_ENCODER="off"), seconds)
            figures |= await _busy(new_server(folder / f"{name}-busy", mysql), mysql)
            for what, figure in figures.items():
                rows.setdefault(what, []).append(figure)
    for what, cells in rows.items():
        table.add_row(what, *cells)
    return table


async def _small(server: Server, seconds: float) -> dict[str, str]:
    try:
        first, restarts = _seconds_to_answer(server), []
        for _ in range(_RESTARTS):
            await asyncio.sleep(seconds / _RESTARTS)
            server.stop()
            restarts.append(_seconds_to_answer(server))
        async with Client.as_guest(server.url) as client:
            async for _ in await client.ask("guide", "How do I add a bot?"):
                pass
        await asyncio.sleep(seconds)
        assert server.process
        held = sum(map(resident_bytes, _family(server.process.pid)))
    finally:
        server.stop()
    return {
        "The first start, until /health answers, s": f"{first:.2f}",
        "A later start, s": f"{sorted(restarts)[_RESTARTS // 2]:.2f}",
        "Memory after an answer, with no encoder, MB": f"{held >> 20:,}",
    }


def _seconds_to_answer(server: Server) -> float:
    started, process = time.perf_counter(), server.launch()
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", server.port)):
            server.request("/health")
            return time.perf_counter() - started
        time.sleep(0.01)
    raise RuntimeError(server.log)


async def _busy(server: Server, mysql: MysqlServer | None) -> dict[str, str]:
    """With the encoder: one bot imports, another trains and answers, and 100 pairs chat."""
    corpus, peak, numbers = Corpus(), 0, cycle(range(_KNOWN))
    files = {size: server.folder / f"{size}.jsonl" for size in (_KNOWN, _IMPORTED)}
    for size, file in files.items():
        await write_documents(file, map(corpus.passage, range(size)))
    with ExitStack() as stack:
        stack.callback(server.start().stop)
        await run_command(server, "bot", "add", "other")
        await run_command(server, "ingest", files[_KNOWN])
        chatters = await connect_all(Feida([server], mysql), "WebSocket", range(200))
        pairs = [Pair(chatters[n], chatters[n + 100], [], 1) for n in range(100)]
        work = asyncio.gather(
            run_command(server, "train"),
            run_command(server, "ingest", files[_IMPORTED], "--bot", "other"),
        )
        async with Client.as_guest(server.url) as client:
            while not work.done():
                question = corpus.passage(next(numbers)).title
                async for _ in await client.ask("assistant", question):
                    pass
                everything = _family(psutil.Process().pid)[1:]
                peak = max(peak, sum(map(resident_bytes, everything)))
                await asyncio.wait([work], timeout=0.2)
        await asyncio.gather(work, stop(pairs))
    return {"Peak of all processes while importing, training and chatting, MB": f"{peak >> 20:,}"}


def _family(pid: int) -> list[int]:
    return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
