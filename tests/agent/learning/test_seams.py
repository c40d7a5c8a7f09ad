"""Where learning, the caches and a customer's own words meet."""

from types import SimpleNamespace
from weakref import WeakSet

import pytest
from sqlalchemy import select

from agent.knowledge.cache.intent import as_searched, intent_of
from agent.learning.online import Round
from agent.learning.schedule import Schedule
from agent.learning.voters import read_ballots
from agent.learning.votes import Kind
from storage.cluster.membership import Cluster
from storage.learning_tables import voted_questions
from tests.agent.learning.test_online import FAQ, MISREAD, Bot, people
from tests.support.databases import on_sqlite
from tests.support.knowledge import BOT


@pytest.fixture
async def bot(knowledge, library):
    await knowledge.put(BOT, "faq", list(FAQ.values()))
    await library.load_keywords()
    bot = Bot(knowledge, library)
    await bot.hears(people(4) + people(4, held_back=True), Kind.PICK, MISREAD, FAQ["late"])
    return bot


async def run_round(bot, judge):
    return await Round(bot.library, await read_ballots(bot.log, BOT), judge).run()


async def kept_questions(bot):
    return len(await bot.knowledge.database.rows(select(voted_questions)))


@on_sqlite
async def test_a_round_lets_go_of_each_search(bot):
    held, most = WeakSet(), []

    async def judge(question, earlier):
        judged = await bot.library.judge(question, earlier)
        held.add(judged.query)
        most.append(len(held))
        return judged

    await run_round(bot, judge)
    assert len(most) > 8 and max(most) <= 3


@on_sqlite
async def test_a_vote_erased_during_a_round_or_after_one_that_failed_leaves_no_words(bot):
    first, second, *_ = people(4)

    async def judge(question, earlier):
        await bot.log.erase_voter(first.id)
        if await kept_questions(bot):
            raise OSError("The gate's searches fail.")
        return await bot.library.judge(question, earlier)

    with pytest.raises(OSError):
        await run_round(bot, judge)
    assert await kept_questions(bot) == 3
    await bot.log.erase_voter(second.id)
    registry = SimpleNamespace(libraries={BOT: bot.library})
    await Schedule(bot.knowledge.database, Cluster(), registry, None, 0).prune()
    assert await kept_questions(bot) == 2


@on_sqlite
async def test_a_round_outlasts_its_knowledge(bot):
    assert (await bot.learn()).size == 4
    await bot.knowledge.put(BOT, "faq", [])
    made = await bot.learn()
    assert (made.size, made.refusal) == (0, "") and await bot.hits(MISREAD) == []


@on_sqlite
async def test_only_the_history_that_search_reads_names_a_search(bot):
    recent = ["lost card", "fees", "branch hours"]
    for before in ([], ["delivery"] * 100):
        await bot.library.search(MISREAD, before + recent, 4)
    assert (bot.library.counts.searches, bot.library.counts.cached_searches) == (1, 1)


def test_nobody_can_spoil_a_shared_search_with_what_its_key_drops():
    assert intent_of("refund" + "~!" * 200) != intent_of("refund") == intent_of("refund?!")
    assert as_searched(" ｒｅｆｕｎｄ  ２，好？") == "refund 2，好？"
