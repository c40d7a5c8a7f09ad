"""Times search of conversations: python -m bench.desk_search --data DIR

Run it on what `bench.desk_data` filled, while no server does. FEIDA_DATABASE_URL chooses MySQL.
"""

import argparse
import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from sqlalchemy import func, select

from agent.desk.search.building import build
from agent.desk.search.by_customer import find_customers
from agent.desk.search.by_text import TextSearch
from agent.desk.search.follower import SliceFollower
from agent.desk.search.slices import Shelf
from feida.settings import load_settings
from feida.wiring import open_database
from protocol.model import MAX_INT64
from storage.database import Database
from storage.tables import messages

# Common, rare, absent, and common words that never share a message.
_TEXTS = ("茶", "发票", "warranty", "100007", "斑马", "zebra", "发票 退货")
_CUSTOMERS = ("customer", "customer-777", "zebra")
_RUNS = 5


async def measure(database: Database, folder: Path) -> None:
    follower = SliceFollower(database, folder)

    async def by_text(query: str) -> int:
        await (search := TextSearch(database, follower, query, 30)).run(MAX_INT64)
        assert not search.is_partial
        return len(search.matches)

    async def by_customer(query: str) -> int:
        return len(await find_customers(database, query))

    count, started = await database.value(select(func.count(messages.c.id))), perf_counter()
    await build(database, shelf := Shelf(folder))
    size = sum(path.stat().st_size for path in shelf.folder.glob("*/*"))
    print(f"{count:,} messages indexed in {perf_counter() - started:.0f} s, {size / 1e6:.0f} MB")
    await _time("first search after a start", partial(by_text, "zebra"), 1)
    for query in _TEXTS:
        await _time(f"messages {query}", partial(by_text, query))
    for query in _CUSTOMERS:
        await _time(f"customers {query}", partial(by_customer, query))
    await follower.close()


async def _time(label: str, search: Callable[[], Awaitable[int]], runs: int = _RUNS) -> None:
    times = []
    for _ in range(runs):
        started, found = perf_counter(), await search()
        times.append(perf_counter() - started)
    print(f"{median(times) * 1000:6.0f} ms  {found:2} found  {label}")


async def _main(data: Path) -> None:
    async with open_database(load_settings(data=data)) as database:
        with TemporaryDirectory(dir=data) as folder:
            await measure(database, Path(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.desk_search", description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    asyncio.run(_main(parser.parse_args().data))
