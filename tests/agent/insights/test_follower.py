"""Counting stored history: in any batches, by any number of servers, and in any time zone."""

import asyncio
import json
import random
from collections import Counter, defaultdict
from datetime import date, datetime
from math import ceil
from zoneinfo import ZoneInfo

from sqlalchemy import delete, insert, select, update

from agent.insights import news, stragglers
from agent.insights.days import Span, read_days
from agent.insights.erasing import forget_turns
from agent.insights.follower import Follower
from agent.insights.sheets import SHEETS
from bench.report_data import History
from storage.desk_tables import hand_offs
from storage.report_tables import misses, report_conversations, report_marks, report_turns
from storage.schema import migrate
from storage.tables import turns

# New York's clocks went forward on 9 March, and Kathmandu is 5:45 ahead of UTC.
FIRST, LAST = date(2025, 3, 6), date(2025, 3, 13)
START_MS, DAYS = 1_741_392_000_000, 4


def expected(history, zone):
    """Worked out from what was made, without the tables that follow it."""
    days, times = defaultdict(Counter), defaultdict(list)

    def day(ms):
        return datetime.fromtimestamp(ms / 1000, zone).date()

    for made in history.conversations:
        last = made.turns[-1]
        is_good = last.path in ("faq", "confident") and last.thumb != "down"
        outcome = "handed_off" if made.left_at else "resolved" if is_good else "unresolved"
        days[day(made.turns[0].at)][outcome] += 1
        for turn in made.turns:
            days[day(turn.at)].update(questions=1, input_tokens=turn.tokens)
            days[day(turn.at)].update(thumbs_down=int(turn.thumb == "down"))
            times[day(turn.at)].append(turn.first_text_ms)
        if made.left_at:
            days[day(made.left_at)]["hand_offs"] += 1
        if made.rating:
            days[day(made.rated_at)]["stars"] += made.rating
    return days, times


async def test_history_is_counted_once_and_outlasts_its_turns(database, monkeypatch):
    monkeypatch.setattr(news, "BATCH", 23)
    history = History(random.Random(1), customers=25)
    await history.store(database, 70, START_MS, DAYS)
    await asyncio.gather(Follower(database).catch_up(), Follower(database).catch_up())

    for zone in map(ZoneInfo, ("America/New_York", "Asia/Kathmandu")):
        span, (counts, times) = Span(FIRST, LAST, zone), expected(history, zone)
        days, total = await read_days(database, span)
        assert total.conversations == 70 and total.hand_offs and total.thumbs_down
        for day, figures in days.items():
            assert counts[day].pop("stars", 0) == sum(
                stars * n for stars, n in enumerate(figures.ratings, 1)
            )
            assert {name: getattr(figures, name) for name in counts[day]} == counts[day]
            own = sorted(times[day])
            for part, found in (
                (0.5, figures.first_text_median_ms),
                (0.95, figures.first_text_p95_ms),
            ):
                exact = own[ceil(len(own) * part) - 1] if own else None
                assert found == exact or abs(found - exact) <= exact * 0.05
    monkeypatch.setattr("agent.insights.sheets._PAGE", 4)
    for name, size in (("conversations", 70), ("ratings", sum(total.ratings))):
        assert sum([len(page) async for page in SHEETS[name].pages(database, span)]) == size

    async with database.transaction() as connection:
        await forget_turns(connection, [*await connection.scalars(select(turns.c.id))])
        await connection.execute(delete(turns))
        await connection.execute(delete(hand_offs))
    await Follower(database).catch_up()
    assert await read_days(database, span) == (days, total)
    for table in (report_turns, report_conversations, misses):
        assert not await database.rows(select(table))


async def test_a_turn_that_ends_or_commits_late_is_counted_once(database):
    history = History(random.Random(2), customers=3)
    await history.store(database, 3, news.now_ms() - 5000, 0, spacing_ms=10)
    first, second, *_ = rows = await database.rows(select(turns).order_by(turns.c.id))
    follower, utc = Follower(database), ZoneInfo("UTC")

    async def after(*statements):
        async with database.transaction() as connection:
            for statement in statements:
                await connection.execute(statement)
        await follower.catch_up()
        days = (datetime.fromtimestamp(news.now_ms() / 1000 - s, utc).date() for s in (3600, 0))
        total = (await read_days(database, Span(*days, utc)))[1]
        return total.questions, total.input_tokens

    change = update(turns).filter_by(id=second.id).values
    rest = sum(row.input_tokens for row in rows[2:])
    blank = {"trace": None, "input_tokens": 0}
    hidden = delete(turns).filter_by(id=first.id)
    assert await after(hidden, change(state="pending", **blank)) == (len(rows) - 2, rest)
    assert await after(change(state="handed_off")) == (len(rows) - 1, rest)
    assert await after(change(trace=second.trace, input_tokens=7)) == (len(rows) - 1, rest + 7)
    late = insert(turns).values(first._asdict())
    assert await after(late) == await after() == (len(rows), rest + 7 + first.input_tokens)


async def test_what_is_stored_far_behind_the_marks_is_found(database, monkeypatch):
    monkeypatch.setattr(stragglers, "STRETCH_ROWS", 50)
    history = History(random.Random(1), customers=25)
    await history.store(database, 70, START_MS, DAYS)
    everything = {table: await database.rows(select(table)) for table in (turns, hand_offs)}
    late = [(turns, min(everything[turns])), (turns, sorted(everything[turns])[-2])]
    late.append((hand_offs, min(row for row in everything[hand_offs] if row.rating)))
    follower = Follower(database)

    async def counted():
        await follower.catch_up()
        total = (await read_days(database, Span(FIRST, LAST, ZoneInfo("UTC"))))[1]
        return total.questions, total.hand_offs, sum(total.ratings)

    async with database.transaction() as connection:
        for table, row in late:
            await connection.execute(delete(table).filter_by(id=row.id))
    questions, begun, rated = before = await counted()
    async with database.transaction() as connection:
        for table, row in late:
            await connection.execute(insert(table).values(row._asdict()))
    assert await counted() == before
    for _ in range(len(everything[turns]) // 50 + 1):
        await follower.look_back()
    assert await counted() == await counted() == (questions + 2, begun + 1, rated + 1)


async def test_an_upgrade_counts_only_the_hand_offs_that_were_not_counted(database):
    await History(random.Random(1), customers=25).store(database, 70, START_MS, DAYS)
    begun = await database.rows(select(hand_offs).order_by(hand_offs.c.queued_at))
    *_, seen, _unseen = begun
    marks = {"hand_offs": {"since": seen.queued_at, "seen": {seen.id: seen.queued_at}}}
    async with database.transaction() as connection:
        await connection.execute(update(report_marks).values(marks=json.dumps(marks)))
        await connection.exec_driver_sql("UPDATE alembic_version SET version_num = '0018'")
    await migrate(database)
    await Follower(database).catch_up()
    total = (await read_days(database, Span(FIRST, LAST, ZoneInfo("UTC"))))[1]
    assert (total.hand_offs, sum(total.ratings)) == (1, sum(bool(row.rating) for row in begun))
