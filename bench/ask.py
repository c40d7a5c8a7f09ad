"""`POST /ask` with no model, on SQLite: at an offered rate, and with new questions alone."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from time import process_time
from typing import NamedTuple

import msgspec
from rich.table import Column, Table

from agent.bots import ASSISTANT
from agent.knowledge.meaning.link import NO_ENCODER, why_off
from bench.ask_traffic import Question, Traffic
from bench.bot_server import ingest_documents, processes_of, until_settled
from bench.http_load import Call, offer, post
from bench.measure import cpu_seconds, percentile_ms
from feida.settings import load_settings
from tests.support.server import API_KEY, Server

RATE = 700
REPEATS = 0.72
_CONNECTIONS = 400
_WARM_UP = 200
_ROUNDS = 25
_NEW_QUESTIONS = 1500
_NEW_AT_ONCE = 3


class _Measured(NamedTuple):
    calls: list[Call]
    seconds: float
    cpu: str
    counts: Counter[str]
    right: str


async def run(folder: Path, seconds: float) -> Table:
    encoder = load_settings().encoder
    reason = why_off(encoder)
    encoders = {"Keywords": NO_ENCODER} | ({} if reason else {"With the encoder": encoder})
    server, documents = Server(folder, {"FEIDA_ENCODER": NO_ENCODER}), Traffic().documents
    ingest_documents(server, ASSISTANT.id, folder, documents)
    columns = [await _measure(server, own, seconds) for own in encoders.values()]
    table = Table(
        "",
        *(Column(name, justify="right") for name in encoders),
        title=f"/ask with no model, on {len(documents):,} generated entries",
        caption=f"The encoder was not measured: {reason}." if reason else None,
    )
    for name in columns[0]:
        table.add_row(name.partition("|")[0], *(column[name] for column in columns))
    return table


async def _measure(server: Server, encoder: str, seconds: float) -> dict[str, str]:
    server.settings["FEIDA_ENCODER"] = encoder
    server.start()
    try:
        server.request("/ask", {"question": "Is the graph built?"})  # Or it waits to be wanted.
        await until_settled(server)
        return await _measure_on(server, Traffic(), seconds)
    finally:
        server.stop()


async def _measure_on(server: Server, traffic: Traffic, seconds: float) -> dict[str, str]:
    await _put(server, [traffic.new() for _ in range(_WARM_UP)], _NEW_AT_ONCE)
    questions = [traffic.mixed(REPEATS) for _ in range(int(RATE * seconds))]
    mixed = await _put(server, questions, _CONNECTIONS, RATE)
    memory = sum(process.memory_info().rss for process in processes_of(server))
    new = await _put(server, [traffic.new() for _ in range(_NEW_QUESTIONS)], _NEW_AT_ONCE)
    popular = [traffic.repeat() for _ in range(_WARM_UP)]
    await _put(server, popular, 1)  # Those that the flood left to keywords are searched again.
    repeats = await _put(server, popular * _ROUNDS, _NEW_AT_ONCE)
    waits = [call.waited for call in mixed.calls]
    spread = " / ".join(f"{percentile_ms(waits, share):,.1f}" for share in (0.5, 0.99, 1))
    cached = (mixed.counts["cachedAnswers"] + mixed.counts["cachedSearches"]) / len(questions)
    return {
        f"Offered {RATE} a second, {REPEATS:.0%} repeats: answered a second": _rate(mixed),
        "  p50 / p99 / max ms, from when each was due": spread,
        "  CPU ms a request: server + worker + generator|mixed": mixed.cpu,
        "  memory of server and worker, MB": f"{memory >> 20:,}",
        "  served from a cache": f"{cached:.0%}",
        "  left to keywords by a busy encoder|mixed": _shed(mixed),
        "  answerable questions answered rightly|mixed": mixed.right,
        f"All new, {_NEW_AT_ONCE} at a time: answered a second": _rate(new),
        "  CPU ms a request|new": new.cpu,
        "  left to keywords by a busy encoder|new": _shed(new),
        "  answerable questions answered rightly|new": new.right,
        f"All repeats, {_NEW_AT_ONCE} at a time: answered a second": _rate(repeats),
        "  CPU ms a request|repeats": repeats.cpu,
    }


async def _put(
    server: Server, questions: Sequence[Question], connections: int, rate: float = 0
) -> _Measured:
    """With a rate, they arrive at random, as from many people. Without, all are due at once."""
    chance = random.Random(0)
    times = accumulate(chance.expovariate(rate) if rate else 0 for _ in questions)
    calls = [
        Call(post("/ask", API_KEY, msgspec.json.encode({"question": question.text})), due)
        for question, due in zip(questions, times, strict=False)
    ]
    counts, before = _counts(server), _cpu(server)
    seconds = await offer(server.port, calls, connections)
    spent = [
        (now - then) * 1000 / len(calls) for now, then in zip(_cpu(server), before, strict=True)
    ]
    if failed := [call for call in calls if call.status != 200]:
        raise RuntimeError(f"{len(failed)} requests failed: {failed[0].body.decode()}")
    cpu = " + ".join(f"{each:.2f}" for each in spent)
    return _Measured(calls, seconds, cpu, _counts(server) - counts, _right(questions, calls))


def _right(questions: Sequence[Question], calls: Sequence[Call]) -> str:
    """Of distinct questions, or a few popular ones would decide it. Choices do not count."""
    bodies = {q: call.body for q, call in zip(questions, calls, strict=True) if q.answers}
    right = sum(
        any(source["id"] in question.answers for source in msgspec.json.decode(body)["sources"][:1])
        for question, body in bodies.items()
    )
    return f"{right / len(bodies):.0%}"


def _cpu(server: Server) -> tuple[float, float, float]:
    own, *children = (cpu_seconds(process.pid) for process in processes_of(server))
    return own, sum(children), process_time()


def _counts(server: Server) -> Counter[str]:
    return Counter(server.request("/api/status")[1]["counts"][ASSISTANT.id])


def _rate(measured: _Measured) -> str:
    return f"{len(measured.calls) / measured.seconds:,.0f}"


def _shed(measured: _Measured) -> str:
    return f"{measured.counts['withoutEncoder'] / len(measured.calls):.0%}"
