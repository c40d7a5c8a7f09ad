"""What the benchmarks of answers need of a server: its knowledge, its vectors and its processes."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec.json import Encoder

from bench.measure import cpu_seconds
from tests.support.server import Server

_SETTLE_SECONDS = 900
_LOOK_SECONDS = 1
_IDLE_SHARE = 0.05


def ingest_documents(server: Server, bot: str, folder: Path, documents: Iterable[object]) -> None:
    (file := folder / f"{bot}.jsonl").write_bytes(Encoder().encode_lines(documents))
    server.ingest(file, bot=bot)


async def until_settled(server: Server) -> None:
    """Until every bot has its vectors and its graph, the guide too, and the server is idle."""
    async with asyncio.timeout(_SETTLE_SECONDS):
        while True:
            before = _cpu_by_pid(server)
            await asyncio.sleep(_LOOK_SECONDS)
            now = _cpu_by_pid(server)
            bots = server.request("/api/status")[1]["search"].values()
            vectors = [own["vectors"] for own in bots]
            if reasons := [own["reason"] for own in vectors if own["state"] == "unavailable"]:
                raise RuntimeError(reasons[0])
            states = {"behind" if own.get("pending") else own["state"] for own in vectors}
            # Any child but the encoder's worker is building something.
            is_alone = len(now) == (1 if states == {"off"} else 2) and now.keys() == before.keys()
            is_idle = sum(now.values()) - sum(before.values()) < _IDLE_SHARE * _LOOK_SECONDS
            if states <= {"off", "serving"} and is_alone and is_idle:
                return


def _cpu_by_pid(server: Server) -> dict[int, float]:
    seconds = {}
    for process in processes_of(server):
        with suppress(psutil.Error):
            seconds[process.pid] = cpu_seconds(process.pid)
    return seconds


def processes_of(server: Server) -> list[psutil.Process]:
    """Its own, and then its children."""
    assert server.process
    own = psutil.Process(server.process.pid)
    return [own, *own.children()]
