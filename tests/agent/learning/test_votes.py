"""The feedback log, on both databases."""

import asyncio

import pytest
from sqlalchemy import select

from agent.learning import votes
from agent.learning.votes import Kind, Lesson, Shown, Vote, VoteLog, Voter
from storage.vote_tables import votes as table


def vote(voter, answer, kind=Kind.UP, bot="shop", address=""):
    lesson = Lesson(f"问题 {answer}", ("before",), (Shown("doc", "Title", -7, 0.5),), "faq")
    return Vote(bot, Voter(voter, bool(address), address), str(answer), kind, lesson, 1)


class Follower:
    def __init__(self, log):
        self.log, self.head, self.slots = log, 0, {}

    async def read(self):
        later = select(table).where(table.c.bot_id == "shop", table.c.id > self.head)
        for row in await self.log._database.rows(later.order_by(table.c.id)):
            self.slots[row.slot], self.head = votes._vote(row) if row.lesson else None, row.id
        return sorted(filter(None, self.slots.values()), key=lambda each: each.id)

    async def seen(self):
        """Which must be what a fresh read gives."""
        held = await self.read()
        assert held == await self.log.newest("shop", 1000)
        assert self.head == (await self.log.heads())["shop"]
        return [(each.voter.id, each.answer, each.kind) for each in held]


@pytest.fixture
def log(database, monkeypatch):
    for name, small in (("VOTER", 3), ("ADDRESS", 4), ("BOT", 8)):
        monkeypatch.setattr(votes, f"MAX_PER_{name}", small)
    monkeypatch.setattr(votes, "_PLACES", votes._places())
    monkeypatch.setattr(votes, "_PAGE", 2)
    return VoteLog(database)


async def test_a_follower_sees_additions_changes_and_removals(log):
    follower = Follower(log)
    await log.add([vote("ann", 1), vote("bob", 1, Kind.PICK), vote("ann", 2, bot="other")])
    assert await follower.seen() == [("ann", "1", "up"), ("bob", "1", "pick")]
    assert (await log.newest("shop", 1))[0].lesson == vote("bob", 1).lesson

    await log.add([vote("ann", 1, Kind.DOWN), vote("ann", 1, Kind.HAND_OFF)])
    await log.withdraw("bob", "1")
    assert await follower.seen() == [("bob", "1", "pick"), ("ann", "1", "down")]
    await log.add([vote("bob", 1)])
    await log.withdraw("bob", "1")
    assert await follower.seen() == [("ann", "1", "down")]

    await log.add([vote("cat", 1)])
    await log.erase_voter("ann")
    assert await follower.seen() == [("cat", "1", "up")]
    assert await log.newest("other", 10) == []


async def test_a_voter_or_an_address_pushes_out_only_its_own_votes(log):
    follower = Follower(log)
    await log.add([vote("ann", 0), *(vote("bob", n) for n in range(20))])
    await log.add(vote(f"guest{n}", n, address="home") for n in range(20))
    kept = [int(answer) for _, answer, _ in await follower.seen()]
    assert kept == [0, 17, 18, 19, 16, 17, 18, 19]

    await log.add([vote("cat", 50)])
    assert [int(answer) for _, answer, _ in await follower.seen()] == [*kept[1:], 50]


async def test_votes_cast_at_once_are_kept_once_each(log):
    follower = Follower(log)
    casts = [log.add([vote(f"user{n % 4}", 1)]) for n in range(12)]
    await asyncio.gather(*casts, follower.read())
    assert sorted(await follower.seen()) == [(f"user{n}", "1", "up") for n in range(4)]
