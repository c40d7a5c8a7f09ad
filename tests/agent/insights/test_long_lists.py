"""An unanswered list that is longer than what is grouped."""

from random import Random
from types import SimpleNamespace

from sqlalchemy import delete

from agent.insights import unanswered
from agent.insights.follower import Follower
from bench.report_data import BOT, History
from storage.report_tables import misses

START_MS, DAY_MS = 1_741_392_000_000, 86_400_000


class KeywordsOnly:
    async def report(self):
        return SimpleNamespace(method="keywords")


async def test_older_wordings_come_in_together_and_new_ones_at_once(database, monkeypatch):
    monkeypatch.setattr(unanswered, "NEWEST", 20)
    monkeypatch.setattr(unanswered, "MOST_ASKED", 20)
    misses_of, random = unanswered.Unanswered(database), Random(1)

    async def ask(questions, count, start_ms):
        await History(random, count, questions).store(database, count, start_ms, 1)
        await Follower(database).catch_up()

    async def listed():
        found = await misses_of.read(BOT, KeywordsOnly())
        return [each for own in found.groups for each in own]

    async def close_newest(wordings):
        newest = max(wordings, key=lambda each: each.last)
        async with database.transaction() as connection:
            await connection.execute(delete(misses).filter_by(wording=newest.digest))
        return [each for each in wordings if each != newest]

    await ask([f"Is shop {n} open?" for n in range(9999)], 80, START_MS)
    rest = await close_newest(first := await listed())
    assert await listed() == rest
    await close_newest(rest)
    assert len(await listed()) == len(first)

    await ask(["Do you repair kettles?"], 10, START_MS + 2 * DAY_MS)
    (top, *_) = await listed()
    assert await misses_of.texts([top.first]) == {top.first: "Do you repair kettles?"}
