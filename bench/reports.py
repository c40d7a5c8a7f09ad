"""The reports, with 100,000 conversations and half a million turns from the last 90 days.

The server starts with none of them counted, as after an upgrade. A customer greets a bot again and
again throughout, and the slowest hundredth of those replies shows whether chat was held up.
"""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from random import Random
from time import perf_counter

from rich.table import Table

from bench.measure import databases, new_server, percentile_ms
from bench.report_data import History
from feida import Client
from messaging.clock import now_ms
from storage.schema import migrate
from tests.support.reports import read
from tests.support.server import API_KEY, Server
from tests.support.turns import database_of

CONVERSATIONS = 100_000
_DAYS = 90
_TOPICS = "order parcel invoice refund coupon address password warranty kettle teapot filter lid"
_ASKS = ("Can I change my {} and {} at {}?", "Why is the {} {} not in {}?", "{}和{}在{}怎么处理")


async def run(folder: Path, _seconds: float) -> Table:
    table = Table("Database", "Step", "ms", "chat meanwhile, p99 ms", title="Reports")
    with databases(table) as kinds:
        for name, mysql in kinds.items():
            server = new_server(folder / name, mysql)
            await _fill(server)
            try:
                for step, work in _steps(server.start()).items():
                    table.add_row(name, step, *await _beside_chat(server, work))
            finally:
                server.stop()
    return table


async def _fill(server: Server) -> None:
    random, topics = Random(0), _TOPICS.split()
    questions = [
        random.choice(_ASKS).format(*random.sample(topics, 2), f"shop {random.randrange(300)}")
        for _ in range(50_000)
    ]
    server.data.mkdir()
    async with database_of(server) as database:
        await migrate(database)
        history = History(random, CONVERSATIONS // 2, questions)
        await history.store(database, CONVERSATIONS, now_ms() - (_DAYS + 1) * 86_400_000, _DAYS)


def _steps(server: Server) -> dict[str, Callable[[], Awaitable[object]]]:
    def get(path: str, /, **query: object) -> Callable[[], Awaitable[object]]:
        return partial(asyncio.to_thread, read, server, path, **query)

    async def count_all() -> None:
        is_counting = True
        while is_counting:
            await asyncio.sleep(1)
            is_counting = (await asyncio.to_thread(read, server, "turns", limit=1))["isCounting"]

    return {
        "counting it all": count_all,
        "nothing": partial(asyncio.sleep, 2),
        "overview, 30 days": get("reports/overview"),
        "overview, a year": get("reports/overview", first=date.today() - timedelta(364)),
        "turns": get("turns"),
        "turns, filters that match none": get("turns", bot="guide", state="answered", path="faq"),
        "unanswered": get("unanswered"),
        "unanswered, next page": get("unanswered", offset=20),
    }


async def _beside_chat(server: Server, work: Callable[[], Awaitable[object]]) -> tuple[str, str]:
    async def timed() -> float:
        started = perf_counter()
        await work()
        return perf_counter() - started

    replies: list[float] = []
    async with Client.with_api_key(server.url, API_KEY, "greeter") as customer:
        working = asyncio.create_task(timed())
        while not working.done():
            started = perf_counter()
            await (await customer.ask("assistant", "Thanks"))
            replies.append(perf_counter() - started)
            await asyncio.wait([working], timeout=0.1)
    return f"{working.result() * 1000:,.0f}", f"{percentile_ms(replies, 0.99):,.0f}"
