"""Takes each kind of user through their steps on both installations, and compares the times."""

import asyncio
from collections import defaultdict
from itertools import chain, product
from pathlib import Path

import numpy as np
from playwright.async_api import Browser, async_playwright
from rich.table import Column, Table

from bench.screens.steps import BUSY_CUSTOMER, USERS
from bench.screens.tab import Tab, Timing
from bench.timed_model import TimedModel
from bench.wide.site import BIG_GROUP, BOT, LARGE, MEMBER, SMALL, Site, entry, installed, people
from feida import Client
from feida.client import Chat
from messaging.clock import now_ms
from storage.paging import pages
from tests.support.chromium import launch_chromium
from tests.support.server import API_KEY

ONLY_LOOPBACK = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_ROUNDS = 3
_WORDS = ("Brew ", "the ", "**green** ", "tea ", "at ", "`80 °C` ", "for ", "two ", "minutes. ")
_PARAGRAPH = (*_WORDS * 3, "\n\n- ", *_WORDS, "\n- ", *_WORDS, "\n\n")
_GROUP = Chat(BIG_GROUP, is_group=True)


def long_winded_model() -> TimedModel:
    return TimedModel(delay=0, tokens=1500, gap=0.001, pieces=_PARAGRAPH)


async def run(folder: Path, _seconds: float) -> Table:
    async with (
        long_winded_model().serving() as model,
        installed(folder / "small", None, SMALL, **model.settings) as small,
        installed(folder / "large", None, LARGE, **model.settings) as large,
        async_playwright() as playwright,
    ):
        for site in (small, large):
            await add_chats(site)
        return await compare(await launch_chromium(playwright, ONLY_LOOPBACK), small, large)


async def add_chats(site: Site) -> None:
    """Each person writes to `MEMBER`, and reads what `MEMBER` wrote in the big group."""

    def client(user_id: str) -> Client:
        return Client.with_api_key(site.server.url, API_KEY, user_id)

    async def visit(user_id: str) -> None:
        async with client(user_id) as person:
            await person.send(MEMBER, f"Hello from {user_id}")
            chat = {"target": BIG_GROUP, "type": 1, "line": 0}
            await person.request("MRR", chat | {"date": now_ms(), "tos": [MEMBER]})

    async with client(MEMBER) as member:
        await member.add_members(_GROUP, BOT)
        for number in range(40):
            await member.send(_GROUP, f"Notice {number}")
    for some in pages(people(site.size.people)[::-1], 50):
        await asyncio.gather(*map(visit, some))
    async with client(BUSY_CUSTOMER) as customer:
        for number in range(40 + site.size.people // 4):
            await (await customer.ask(BOT, entry(number % site.size.entries).title))
        await customer.send(_GROUP, "Noted")


async def compare(browser: Browser, small: Site, large: Site) -> Table:
    taken: dict[str, list[list[Timing]]] = defaultdict(list)
    for number, (login_of, steps_of) in product(range(_ROUNDS), USERS):
        tabs = [await Tab.open(browser, site, login_of(site)) for site in (small, large)]
        # Side by side, so that whatever else the machine is doing weighs on both.
        for pair in zip(steps_of(small, number), steps_of(large, number), strict=True):
            taken[pair[0].name].append(
                [await tab.time(step) for tab, step in zip(tabs, pair, strict=True)]
            )
        for tab in tabs:
            await tab.page.context.close()
    heads = ("shown, small", "large", "ratio", "busy, small", "large", "ratio")
    table = Table(
        "Screen",
        *(Column(head, justify="right") for head in heads),
        title=f"Screens in Chromium (ms, median of {_ROUNDS})",
        caption="Busy is the CPU time of the page's main thread, until it comes to rest.",
    )
    rows = {name: np.median(rounds, axis=0).T for name, rounds in taken.items()}
    for name, pairs in sorted(rows.items(), key=lambda row: row[1][0, 0] / row[1][0, 1]):
        cells = ((f"{few:,.0f}", f"{many:,.0f}", f"{many / few:.1f}") for few, many in pairs)
        table.add_row(name, *chain(*cells))
    return table
