"""What the benchmarks of answers need of a server: its knowledge, its vectors and its processes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import psutil
from msgspec.json import Encoder

from tests.support.server import Server


def ingest_documents(server: Server, bot: str, folder: Path, documents: Iterable[object]) -> None:
    (file := folder / f"{bot}.jsonl").write_bytes(Encoder().encode_lines(documents))
    server.ingest(file, bot=bot)


def vectors_by_bot(server: Server) -> dict[str, Any]:
    return {bot: own["vectors"] for bot, own in server.request("/api/status")[1]["search"].items()}


def processes_of(server: Server) -> list[psutil.Process]:
    """Its own, and then its children."""
    assert server.process
    own = psutil.Process(server.process.pid)
    return [own, *own.children()]
