"""A running installation of a given size, with something in every table that grows.

Customers are `customer-0` and on, and members `person-0` and on. `MEMBER` is the busy one: they
have the friends, the groups and the long history, and own `BIG_GROUP`.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from time import sleep
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace
from sqlalchemy import Table, select, update

from agent.knowledge.chunks import Chunk
from agent.knowledge.store import Content, KnowledgeStore
from agent.learning.votes import Lesson, Shown
from bench import desk_data, stored
from bench.measure import new_server
from bench.search_corpus import Corpus
from feida.databases import open_database
from feida.settings import load_settings
from gateway.webhooks.hooks import Hook, new_secret
from messaging.clock import now_ms
from messaging.outbox import MessageStored
from messaging.widgets.visitors import Vouched
from protocol.model import MAX_INT64
from protocol.people import READ_MARK_SCOPE, MemberType, ReportType, RequestStatus
from storage import tables
from storage.access_tables import audit_log
from storage.bulk import Bulk
from storage.database import Database
from storage.desk_tool_tables import canned_replies
from storage.paging import pages
from storage.vote_tables import vote_heads, votes
from storage.webhook_tables import webhook_deliveries, webhooks
from storage.widget_tables import widget_visitors
from tests.support.mysql import MysqlServer
from tests.support.reports import read
from tests.support.server import Login, Server

BOT = desk_data.BOT
MEMBER = stored.READER
BIG_GROUP = "group-0"
FAQ = "faq.jsonl"
"""The source of the entries `p0` and on."""
HOOK = "hook_" + "0" * 16
"""It is off, so its backlog stays."""
_IN_A_TEAM = 10
_A_PAGE = 4
_Rows = dict[Table, list[tuple[Any, ...]]]
_corpus = cache(Corpus)


@dataclass(frozen=True)
class Size:
    conversations: int
    """Each of another customer, with two turns on average."""
    messages: int
    """Between members, half of them in `MEMBER`'s inbox."""
    people: int
    """Members. All are `MEMBER`'s friends, and in `BIG_GROUP`."""
    groups: int
    entries: int
    sources: int
    """Beside `FAQ`, with a few passages each."""
    logged: int
    """Votes, audit entries and webhook deliveries: this many of each."""


SMALL = Size(100, 1000, 20, 3, 30, 3, 30)
LARGE = Size(30_000, 200_000, 1000, 200, 10_000, 500, 30_000)


@dataclass(frozen=True)
class Site:
    server: Server
    size: Size
    admin: Login
    """Its password is the tests' `PASSWORD`, and so is that of `staff`."""
    staff: Login
    member: Login
    head: int
    """Of `MEMBER`'s inbox."""


@asynccontextmanager
async def installed(
    folder: Path, mysql: MysqlServer | None, size: Size, **settings: str
) -> AsyncIterator[Site]:
    """Filled and started, with its indexes built and its reports counted."""
    quiet = {"FEIDA_ENCODER": "off", "FEIDA_LEARN_MINUTES": "0"}
    server = new_server(folder, mysql, **quiet | settings)
    head = await fill(server, size)
    try:
        yield await asyncio.to_thread(start, server, size, head)
    finally:
        await asyncio.to_thread(server.stop)


def start(server: Server, size: Size, head: int) -> Site:
    server.start()
    while read(server, "turns", limit=1)["isCounting"]:
        sleep(0.25)
    while read(server, "desk/search/messages", q="zebra")["isPartial"]:
        sleep(0.25)
    team = server.team_login("admin"), server.team_login("staff")
    return Site(server, size, *team, server.login(MEMBER), head)


async def fill(server: Server, size: Size) -> int:
    """Returns the head of `MEMBER`'s inbox."""
    head = await stored.fill(server, size.messages)
    url = server.settings["FEIDA_DATABASE_URL"] or None
    async with open_database(load_settings(data=server.data, database_url=url)) as database:
        await desk_data.fill(database, size.conversations)
        await _fill_knowledge(database, size)
        answered = select(*tables.turns.c["conversation", "answer_id"]).limit(size.logged)
        answers = [(key.partition(" ")[2], answer) for key, answer in await database.rows(answered)]
        async with database.transaction() as connection:
            for table, rows in (_people(size) | _logs(size, answers, server.url)).items():
                await Bulk(connection).insert(table, rows, replace=table is tables.group_members)
            owned = update(tables.chat_groups).filter_by(id=BIG_GROUP).values(owner=MEMBER)
            await connection.execute(owned)
    return head


def people(count: int) -> list[str]:
    return [f"person-{n}" for n in range(count)]


def entry(number: int) -> Chunk:
    passage = _corpus().passage(number)
    return replace(passage, phrasings=passage.title)


async def _fill_knowledge(database: Database, size: Size) -> None:
    contents = [Content(FAQ, [entry(n) for n in range(size.entries)])]
    for first in range(size.entries, size.entries + size.sources * _A_PAGE, _A_PAGE):
        passages = [_corpus().passage(first + n) for n in range(_A_PAGE)]
        contents.append(Content(f"manual/page-{first}.md", passages))
    for some in pages(contents, 200):
        await KnowledgeStore(database).put_many(BOT, some)


def _people(size: Size) -> _Rows:
    ids, now = people(size.people), now_ms()
    teams = [f"group-team-{n}" for n in range(size.groups)]
    members = {BIG_GROUP: ids} | dict.fromkeys(teams, ids[:_IN_A_TEAM])
    ranks = {MEMBER: int(MemberType.OWNER)}
    accepted = int(RequestStatus.ACCEPTED)
    return {
        tables.users: [
            (each, "member", each.title(), now, None, f"{each}@example.com", None, None, False, 0)
            for each in ids
        ],
        tables.inboxes: [(each, 1) for each in ids],
        tables.friendships: [
            (*pair, "", now) for each in ids for pair in ((MEMBER, each), (each, MEMBER))
        ],
        tables.friend_requests: [(MEMBER, each, "Hello", accepted, True, now) for each in ids],
        tables.chat_groups: [(team, team, "", MEMBER, 0, "", now, 0) for team in teams],
        tables.group_members: [
            (group, each, ranks.get(each, 0), now, 0, MAX_INT64, "")
            for group, own in members.items()
            for each in (MEMBER, *own)
        ],
        tables.reports: [
            (MEMBER, each, each, int(kind), now, now) for each in ids for kind in ReportType
        ],
        tables.user_settings: [(MEMBER, READ_MARK_SCOPE, f"0-0-{each}", "1", now) for each in ids],
    }


def _logs(size: Size, answers: list[tuple[str, int]], base_url: str) -> _Rows:
    """`answers` are customers, each with an answer that they were given."""
    now, numbers = now_ms(), range(size.logged)
    customers = [f"customer-{n}" for n in range(size.conversations)]
    shown = (Shown("p0", entry(0).title, 0, 0.9),)
    lesson = encode(Lesson("Can I return it?", (), shown, "faq")).decode()
    hook = Hook(HOOK, "CRM", "json", base_url, new_secret(), ("message",), "en", False, base_url)
    # The log keeps 10,000 that failed and 1,000 that arrived.
    states = ["failed", *["pending"] * 3] * 7 + ["delivered", "pending"]
    return {
        tables.logins: [
            (each, "phone", "-", f"{n:064x}", now, None, None, None)
            for n, each in enumerate(customers)
        ],
        widget_visitors: [
            (each, BOT, f"Visitor {n}", base_url, "Shop", _vouched(n), now)
            for n, each in enumerate(customers[::2])
        ],
        votes: [
            (BOT, n, n + 1, voter, False, "", str(answer), "up", now, "", lesson)
            for n, (voter, answer) in enumerate(answers)
        ],
        vote_heads: [(BOT, len(answers), len(answers))],
        audit_log: [
            (None, now, "user", desk_data.STAFF[n % 5], "127.0.0.1", "add_item", BOT, f"p{n}", "")
            for n in numbers
        ],
        canned_replies: [(f"{n:x}", f"s{n}", entry(n).text, now) for n in range(size.sources)],
        webhooks: [(HOOK, now, encode(hook).decode(), 0, 0)],
        webhook_deliveries: [
            (None, HOOK, f"evt_{n:032x}", who, event, now, state, 1, now, now, *_result(state))
            for n, (who, answer) in enumerate(answers)
            for event in [encode(MessageStored(BOT, who, answer)).decode()]
            for state in [states[n % len(states)]]
        ],
    }


def _vouched(number: int) -> str:
    return encode(Vouched(f"Buyer {number}", {"order": f"A{number:08}"})).decode()


def _result(state: str) -> tuple[int, str, int]:
    return (200, "", 0) if state == "delivered" else (500, "http_error", 0)
