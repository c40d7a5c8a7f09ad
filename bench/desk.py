"""The desk's and the console's lists and searches over HTTP, with 100,000 conversations."""

from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from rich.table import Column, Table

from bench.desk_data import BOT, fill
from bench.measure import databases, new_server
from feida.databases import open_database
from feida.settings import load_settings
from tests.support.reports import read
from tests.support.server import Server

CONVERSATIONS = 100_000
_RUNS = 5
_LISTS = ("queue", "followUps", "others", "bot", "closed")
# Common, rare, absent, and common words that never share a message.
_TEXTS = ("茶", "发票", "warranty", "100007", "斑马", "发票 退货")
_CUSTOMERS = ("customer", "customer-777", "zebra")


async def run(folder: Path, _seconds: float) -> Table:
    table = Table("Database", "Call", Column("ms", justify="right"), title="The desk")
    with databases(table) as kinds:
        for name, mysql in kinds.items():
            server = new_server(folder / name, mysql)
            url = server.settings["FEIDA_DATABASE_URL"] or None
            settings = load_settings(data=server.data, database_url=url)
            async with open_database(settings) as database:
                await fill(database, CONVERSATIONS)
            try:
                _let_reports_catch_up(server.start())
                table.add_row(name, "building the search index", f"{_index(server) * 1000:,.0f}")
                for path, query in _calls(server):
                    label = " ".join([path, *query.values()])
                    table.add_row(name, label, f"{_time(server, path, query) * 1000:,.1f}")
            finally:
                server.stop()
    return table


def _let_reports_catch_up(server: Server) -> None:
    while read(server, "turns", limit=1)["isCounting"]:
        sleep(1)


def _index(server: Server) -> float:
    started = perf_counter()
    while read(server, "desk/search/messages", q="zebra")["isPartial"]:
        sleep(0.5)
    return perf_counter() - started


def _calls(server: Server) -> list[tuple[str, dict[str, str]]]:
    chat, second_page = f"desk/chats/{BOT}/customer-777", read(server, "desk/chats", list="bot")
    return [
        *(("desk/chats", {"list": each}) for each in _LISTS),
        ("desk/chats", {"list": "bot", "after": second_page["next"]}),
        (chat, {}),
        (f"{chat}/messages", {}),
        *(("desk/search/messages", {"q": each}) for each in _TEXTS),
        *(("desk/search/customers", {"q": each}) for each in _CUSTOMERS),
        ("users", {}),
    ]


def _time(server: Server, path: str, query: dict[str, str]) -> float:
    times = []
    for _ in range(_RUNS):
        started = perf_counter()
        read(server, path, **query)
        times.append(perf_counter() - started)
    return median(times)
