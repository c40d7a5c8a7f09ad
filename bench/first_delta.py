"""Time from sending a question to its first delta in the Python client, one question at a time.

The scripted model takes 400 ms to its first token on every call, then sends 60 tokens 10 ms apart.
"""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from time import perf_counter

from rich.table import Table

from agent.bots import GUIDE
from bench.measure import cpu_seconds, percentile_ms
from feida import Client
from tests.support.model_server import ModelServer, Step, verdict
from tests.support.server import Server

MODEL_DELAY = 0.4
_TOKENS: list[Step] = ["word ", 0.01] * 60
_QUESTIONS = [text for suggestion in GUIDE.suggestions for text in suggestion]


async def run(folder: Path, seconds: float) -> Table:
    table = Table("Mode", title="Time to the first delta")
    for column in ("p50 ms", "p95 ms", "over the model's delay", "model calls", "CPU ms an answer"):
        table.add_column(column, justify="right")
    waits, cpu = await _measure(folder / "no-key", {}, seconds)
    table.add_row("No key", *_percentiles(waits), "", "0", f"{cpu:.1f}")

    model = ModelServer().start()
    model.script["classify"] = [MODEL_DELAY, *verdict("on_topic")]
    model.script["grade"] = [MODEL_DELAY, *verdict("relevant")]
    model.script["generate"] = [MODEL_DELAY, *_TOKENS]
    try:
        waits, cpu = await _measure(folder / "model", model.settings, 2 * seconds)
    finally:
        model.stop()
    ratio = percentile_ms(waits, 0.5) / 1000 / MODEL_DELAY
    calls = len(model.calls) / len(model.calls_of("generate"))
    table.add_row(
        "Scripted model", *_percentiles(waits), f"{ratio:.2f}×", f"{calls:.1f}", f"{cpu:.1f}"
    )
    return table


def _percentiles(waits: list[float]) -> list[str]:
    return [f"{percentile_ms(waits, share):,.1f}" for share in (0.5, 0.95)]


async def _measure(
    folder: Path, settings: Mapping[str, str], seconds: float
) -> tuple[list[float], float]:
    server = Server(folder, {"FEIDA_RATE_LIMITS": "off", **settings}).start()
    assert server.process
    try:
        async with Client.as_guest(server.url) as client:
            await _time_first_delta(client, 0)
            waits: list[float] = []
            cpu_before, end = cpu_seconds(server.process.pid), perf_counter() + seconds
            while perf_counter() < end:
                waits.append(await _time_first_delta(client, len(waits)))
            return waits, (cpu_seconds(server.process.pid) - cpu_before) / len(waits) * 1000
    finally:
        server.stop()


async def _time_first_delta(client: Client, number: int) -> float:
    asked_at = perf_counter()
    async with asyncio.timeout(30):
        answer = await client.ask(GUIDE.id, _QUESTIONS[number % len(_QUESTIONS)])
        arrivals = [perf_counter() async for _ in answer]
    if not any(mark in answer.text for mark in ("word word", "Source: ", "来源：")):
        raise RuntimeError(f"the bot did not answer: {answer.text}")
    return arrivals[0] - asked_at
