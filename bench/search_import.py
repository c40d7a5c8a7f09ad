"""An import and edits on a running server with its encoder off, while a guest asks that bot."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter

import aiohttp
import msgspec
import psutil

from agent.bots import ASSISTANT
from agent.knowledge.chunks import Chunk
from bench.measure import percentile_ms, resident_bytes, run_command
from feida import Client
from tests.support.server import API_KEY, Server

EDITS = 5
_PAUSE_SECONDS = 0.05
_DEADLINE_SECONDS = 900


async def measure_import(server: Server, chunks: Sequence[Chunk]) -> dict[str, str]:
    file = server.folder / "knowledge.jsonl"
    await write_documents(file, chunks)
    headers = {"Authorization": f"Bearer {API_KEY}"}
    async with (
        asyncio.timeout(_DEADLINE_SECONDS),
        Client.as_guest(server.url) as client,
        aiohttp.ClientSession(server.url, headers=headers, raise_for_status=True) as http,
    ):

        async def until_found(query: str, document_id: str) -> None:
            while True:
                async with http.post("/api/search", json={"query": query, "k": 1}) as reply:
                    if [one["id"] for one in (await reply.json())["results"]] == [document_id]:
                        return
                await asyncio.sleep(_PAUSE_SECONDS)

        async def take_in() -> float:
            started = perf_counter()
            await run_command(server, "ingest", file)
            await until_found(chunks[-1].text, chunks[-1].document_id)
            return perf_counter() - started

        async def edit(number: int) -> float:
            started, name = perf_counter(), chunks[number].document_id
            word = f"edited{'abcde'[number]}word"
            change = {"text": f"{chunks[number].text} {word}"}
            async with http.patch("/api/knowledge/items", params={"id": name}, json=change):
                await until_found(word, name)
            return perf_counter() - started

        entry = {"question": "When does the shop open?", "answer": "At nine."}
        async with http.post("/api/knowledge/items", json=entry):
            await _chat_during(client, lambda: asyncio.sleep(0))
        idle, idle_bytes = await _chat_during(client, lambda: asyncio.sleep(2))
        taking = asyncio.create_task(take_in())
        busy, peak_bytes = await _chat_during(client, lambda: taking)
        edits = [await edit(number) for number in range(EDITS)]
    return {
        "Ingest until searchable, s": f"{taking.result():,.1f}",
        "  peak memory over idle, all processes, MB": f"{(peak_bytes - idle_bytes) >> 20:,}",
        "Chat answer when idle, p50 / p95 ms": _spread(idle),
        "  during the ingest": _spread(busy),
        "Edit until keywords find it, p50 / max s": f"{median(edits):.2f} / {max(edits):.2f}",
    }


async def write_documents(file: Path, chunks: Iterable[Chunk]) -> None:
    lines = [{"id": c.document_id, "title": c.title, "text": c.text} for c in chunks]
    await asyncio.to_thread(file.write_bytes, msgspec.json.Encoder().encode_lines(lines))


async def _chat_during(
    client: Client, work: Callable[[], Awaitable[object]]
) -> tuple[list[float], int]:
    """The time of each answer, and the most memory that the benchmark's children held."""
    working, waits, peak = asyncio.ensure_future(work()), list[float](), 0
    while not working.done():
        started = perf_counter()
        async for _ in await client.ask(ASSISTANT.id, f"When does shop {len(waits)} open?"):
            pass
        waits.append(perf_counter() - started)
        children = psutil.Process().children(recursive=True)
        peak = max(peak, sum(resident_bytes(child.pid) for child in children))
        await asyncio.wait([working], timeout=2 * _PAUSE_SECONDS)
    working.result()
    return waits, peak


def _spread(waits: list[float]) -> str:
    return f"{percentile_ms(waits, 0.5):,.0f} / {percentile_ms(waits, 0.95):,.0f}"
