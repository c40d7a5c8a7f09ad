"""How soon and how cheaply bots answer over WebSocket: alone, in a crowd, and beside chat."""

import asyncio
import random
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, TypeAlias

from rich.table import Column, Table

from bench.bot_server import ingest_documents, processes_of, until_settled
from bench.catalogue import Shop
from bench.measure import cpu_seconds, databases, new_server, percentile_ms
from bench.pairs import Pair, stop
from bench.timed_model import TOKEN, TimedModel
from bench.wire import Peer, connect
from protocol.model import Conversation
from tests.support.mysql import MysqlServer
from tests.support.server import Server

CROWD = 100
SLOW_STREAMS = 1000
_PRODUCTS = 25
_CONVERSATIONS = 400
_MAX_ALONE = 100
_CHAT_PAIRS = 5
_BOTS = {"passages": "section", "faq": "faq", "sequential": "section"}
_COLUMNS = (
    "first delta p50 ms", "p95 ms", "over the model's delay", "calls", "answers a second",
    "CPU ms", "with worker and database", "chat p99 ms",
)  # fmt: skip
_ByPath: TypeAlias = dict[str, list[str]]


class _Stage(NamedTuple):
    server: Server
    mysql: MysqlServer | None
    model: TimedModel

    def cpu(self) -> tuple[float, float]:
        """The server's, and that with its children's and the database's."""
        pids = [process.pid for process in processes_of(self.server)]
        pids += [self.mysql.process.pid] if self.mysql else []
        return cpu_seconds(pids[0]), sum(map(cpu_seconds, pids))

    async def peers(self, count: int) -> list[Peer]:
        return [
            await connect(self.server.port, "WebSocket", self.server.login()) for _ in range(count)
        ]


async def run(folder: Path, seconds: float) -> Table:
    table = Table(
        "Database", "Case", *(Column(c, justify="right") for c in _COLUMNS), title="Answers"
    )
    sorted_questions = None
    with databases(table) as kinds:
        for name, mysql in kinds.items():
            async with _staged(folder / name, mysql) as stage:
                sorted_questions = sorted_questions or await _sort_questions(stage.server)
                async for case, figures in _cases(stage, *sorted_questions, seconds):
                    table.add_row(name, case, *figures)
    return table


async def _sort_questions(server: Server) -> tuple[_ByPath, _ByPath]:
    """For the FAQ and for the passages. The database makes no difference to a question's path."""
    faq, asked = [await asyncio.to_thread(_by_path, server, bot) for bot in ("faq", "passages")]
    server.stop()  # To empty its caches.
    await until_settled(server.start())
    return faq, asked


async def _cases(
    stage: _Stage, faq: _ByPath, asked: _ByPath, seconds: float
) -> AsyncIterator[tuple[str, list[str]]]:
    stage.model.delay, stage.model.gap = 0.4, 0.01
    for case, bot, questions in (
        ("Sure FAQ match", "faq", faq["faq"]),
        ("Confident", "passages", asked["confident"]),
        ("Unsure", "passages", asked["checked"]),
        ("Sequential (baseline)", "sequential", asked["confident"]),
    ):
        yield case, await _measure_alone(stage, bot, questions, seconds)
    for case, bot in (("confident", "passages"), ("sequential", "sequential")):
        figures = await _measure_crowd(
            stage, await stage.peers(CROWD), bot, asked["confident"], seconds
        )
        yield f"{CROWD} users, {case}", figures
    stage.model.gap = 0.6
    peers = await stage.peers(SLOW_STREAMS)
    yield f"{SLOW_STREAMS:,} slow streams", await _measure_slow(stage, peers, asked["confident"])


@asynccontextmanager
async def _staged(folder: Path, mysql: MysqlServer | None) -> AsyncIterator[_Stage]:
    async with TimedModel(delay=0, gap=0).serving() as model:
        server = new_server(folder, mysql)
        server.settings |= model.settings
        server.start()
        try:
            for bot, style in _BOTS.items():
                server.request("/api/bots", {"id": bot, "sequential": bot == "sequential"})
                documents = [d for lang in ("en", "zh") for d in _shop(lang, style).documents()]
                lines = [{**d, "id": str(number)} for number, d in enumerate(documents)]
                ingest_documents(server, bot, folder, lines)
            await until_settled(server)
            yield _Stage(server, mysql, model)
        finally:
            server.stop()


def _shop(language: str, style: str) -> Shop:
    return Shop(language, style, _PRODUCTS)


def _by_path(server: Server, bot: str) -> _ByPath:
    """Customers' opening questions, by the path that each takes."""
    shops = [_shop(language, _BOTS[bot]) for language in ("en", "zh")]
    questions = {str(s.conversation()[0]["query"]) for s in shops for _ in range(_CONVERSATIONS)}
    found = defaultdict(list)
    for question in sorted(questions):
        found[server.request("/ask", {"question": question, "bot": bot})[1]["path"]].append(
            question
        )
    return found


async def _ask(peer: Peer, bot: str, question: str, waits: list[float]) -> None:
    answered = asyncio.Future[str]()

    def note_first() -> None:
        waits.append(perf_counter() - asked_at)
        peer.on_piece = lambda: None

    peer.on_piece, peer.on_text, asked_at = note_first, answered.set_result, perf_counter()
    peer.send(Conversation(bot), question)
    if (text := await asyncio.wait_for(answered, 120)).startswith(
        ("Sorry", "抱歉", "We are", "当前")
    ):
        raise RuntimeError(f"the bot did not answer: {text}")
    if text.startswith(TOKEN) and text != TOKEN * 60:
        raise RuntimeError(f"an answer is not whole: {text}")


async def _measure_alone(
    stage: _Stage, bot: str, questions: Sequence[str], seconds: float
) -> list[str]:
    """Each question is new, and from a user with no history."""
    waits: list[float] = []
    asked = random.Random(0).sample(questions, min(len(questions), _MAX_ALONE))
    peers = await stage.peers(len(asked))
    cpu, calls, end = stage.cpu(), stage.model.calls, perf_counter() + seconds
    for peer, question in zip(peers, asked, strict=True):
        if perf_counter() < end:
            await _ask(peer, bot, question, waits)
    return [*_figures(stage, waits, cpu, calls, None), ""]


async def _measure_crowd(
    stage: _Stage, peers: list[Peer], bot: str, questions: Sequence[str], seconds: float
) -> list[str]:
    """Each user asks again as soon as the stored answer arrives. They start within a second."""
    waits: list[float] = []
    choose, start = random.Random(0), perf_counter()

    async def converse(peer: Peer) -> float:
        await asyncio.sleep(choose.random())
        began, count = perf_counter(), 0
        while perf_counter() < start + seconds:
            await _ask(peer, bot, choose.choice(questions), waits)
            count += 1
        return count / (perf_counter() - began)

    cpu, calls = stage.cpu(), stage.model.calls
    rate = sum(await asyncio.gather(*map(converse, peers)))
    return [*_figures(stage, waits, cpu, calls, rate), ""]


async def _measure_slow(stage: _Stage, peers: list[Peer], questions: Sequence[str]) -> list[str]:
    """The streams start over 20 s and last 36. Chat is timed from the first to the last."""
    waits: list[float] = []
    latencies: list[float] = []
    people = await stage.peers(2 * _CHAT_PAIRS)
    pairs = [Pair(people[n], people[n + 1], latencies, 0.05) for n in range(0, len(people), 2)]
    choose = random.Random(0)

    async def ask_once(peer: Peer) -> None:
        await asyncio.sleep(20 * choose.random())
        await _ask(peer, "passages", choose.choice(questions), waits)

    cpu, calls = stage.cpu(), stage.model.calls
    await asyncio.gather(*map(ask_once, peers))
    await stop(pairs)
    return [*_figures(stage, waits, cpu, calls, None), f"{percentile_ms(latencies, 0.99):.0f}"]


def _figures(
    stage: _Stage, waits: list[float], cpu: tuple[float, float], calls: int, rate: float | None
) -> list[str]:
    median, calls = percentile_ms(waits, 0.5), stage.model.calls - calls
    return [
        f"{median:,.1f}",
        f"{percentile_ms(waits, 0.95):,.1f}",
        f"{median / 1000 / stage.model.delay:.2f}×" if calls else "",
        f"{calls / len(waits):.1f}",
        f"{rate:.1f}" if rate else "",
        *(
            f"{(now - then) / len(waits) * 1000:.1f}"
            for then, now in zip(cpu, stage.cpu(), strict=True)
        ),
    ]
