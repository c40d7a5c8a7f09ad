"""Cached searches: what they share, what they never outlive, and Redis in every state."""

import asyncio
import signal

import pytest

from agent.knowledge import edits
from agent.knowledge.cache.redis_store import RedisStore
from agent.knowledge.cache.subgraphs import Subgraph, Subgraphs, key_of
from agent.knowledge.chunks import Chunk
from agent.knowledge.graph.blocks import block
from agent.knowledge.graph.sensitive import SensitiveWords
from agent.knowledge.graph.weights import EdgeWeights
from agent.knowledge.items import Target
from agent.knowledge.search import Found
from storage.tables import bots
from tests.support.databases import on_sqlite
from tests.support.knowledge import BOT
from tests.support.libraries import found, until
from tests.support.redis import RedisServer

SHOP = [
    Chunk("refunds", "Refunds", "Refunds take five days.", learned="my card 4111 wants a refund"),
    Chunk("tea", "Tea", "We ship tea from Hangzhou."),
]
BETTER = [Chunk("news", "How long do refunds take", "How long do refunds take? Two days.")]
QUESTION = "How long do refunds take?"


class Clock:
    now = 0

    def __call__(self):
        return self.now


@pytest.fixture
def redis():
    server = RedisServer().start()
    yield server
    server.kill()


@pytest.fixture
async def on_redis(redis):
    """Each is as another process would have it."""
    made = []

    def make(**more):
        made.append(Subgraphs(RedisStore(redis.url), **more))
        return made[-1]

    yield make
    for each in made:
        await each.close()


@pytest.fixture
def patient(monkeypatch):
    """So that a loaded machine does not pass for a slow Redis."""
    monkeypatch.setattr("agent.knowledge.cache.redis_store._READ_SECONDS", 30)


async def first(library, turn=""):
    return (await library.search(QUESTION, [], 3, turn=turn)).hits[0].chunk.document_id


@on_sqlite
async def test_one_search_serves_a_question_for_five_minutes(knowledge, new_library):
    await knowledge.put(BOT, "shop", SHOP)
    library = new_library(subgraphs=Subgraphs(clock=(clock := Clock())))
    fresh, *others = await asyncio.gather(*(library.search(QUESTION, [], 3) for _ in range(5)))
    clock.now = 299
    others.append(await library.search("how long do refunds take", [], 3))
    assert others == [fresh] * 5 and library.counts.searches == 1
    assert fresh.hits[0].chunk.learned == ""
    clock.now = 301
    await library.search(QUESTION, [], 3)
    assert library.counts.searches == 2


@on_sqlite
async def test_whatever_could_change_a_result_is_searched_anew(knowledge, library):
    await knowledge.put(BOT, "shop", SHOP)
    await library.search(QUESTION, [], 3)
    await library.search(QUESTION, ["tea"], 3)
    await library.search(QUESTION, [], 1)
    await library.search(QUESTION, [], 3, per_document=True)
    ends = (await library.graph.settle()).keys
    for name, value in {
        "weights": EdgeWeights.of(ends[:1], ends[1:2], [0.9]),
        "sensitive": SensitiveWords(["Hangzhou"]),
        "is_on": False,
    }.items():
        setattr(library.graph, name, value)
        await library.search(QUESTION, [], 3)
    assert (library.counts.searches, library.counts.cached_searches) == (7, 0)


@pytest.mark.parametrize("turn", ["", "chat 1"])
async def test_text_that_another_process_takes_away_stops_at_once(knowledge, rival, library, turn):
    await knowledge.put(BOT, "shop", SHOP)
    await knowledge.put(BOT, "news", BETTER)
    assert await first(library, turn) == await first(library, turn) == "news"
    await rival.remove(BOT, "news")
    assert await first(library, turn) == "refunds"
    await edits.change_item(rival, BOT, Target("refunds"), None, "Refunds take a week.", None)
    assert "week" in (await library.search(QUESTION, [], 3, turn=turn)).hits[0].chunk.text
    await block(rival, BOT, ["refunds"])
    assert not (await library.search(QUESTION, [], 3, turn=turn)).hits


@on_sqlite
async def test_a_retried_turn_reads_the_same_subgraph_for_ten_minutes(knowledge, new_library):
    await knowledge.put(BOT, "shop", SHOP)
    library = new_library(subgraphs=Subgraphs(clock=(clock := Clock())))
    assert await first(library, "chat 1") == "refunds"
    await knowledge.put(BOT, "news", BETTER)
    clock.now = 599
    assert [await first(library, turn) for turn in ("chat 1", "chat 2")] == ["refunds", "news"]
    clock.now = 601
    assert await first(library, "chat 1") == "news"


@on_sqlite
async def test_processes_share_searches_and_turns_through_redis(
    knowledge, new_library, redis, on_redis, patient
):
    await knowledge.put(BOT, "shop", SHOP)
    one, other = new_library(subgraphs=on_redis()), new_library(subgraphs=on_redis())
    fresh = await one.search(QUESTION, [], 3, turn="chat 1")
    await until(lambda: redis.client.dbsize() == 2)
    assert await other.search(QUESTION, [], 3) == fresh and other.counts.searches == 0
    keys = redis.client.keys()
    assert sorted(round(redis.client.ttl(key), -2) for key in keys) == [300, 600]
    assert b"4111" not in b"".join(keys + redis.client.mget(keys))
    await knowledge.put(BOT, "news", BETTER)
    assert (await first(other, "chat 1"), await first(other)) == ("refunds", "news")
    await other.erase()
    assert redis.client.dbsize() == 0


@on_sqlite
async def test_other_knowledge_with_the_same_version_shares_nothing(
    knowledge, new_library, redis, on_redis, patient
):
    await knowledge.put(BOT, "shop", BETTER)
    version = await knowledge.version(BOT)
    assert await first(new_library(subgraphs=on_redis())) == "news"
    await until(redis.client.dbsize)
    await knowledge.put(BOT, "shop", SHOP)
    async with knowledge.database.transaction() as connection:  # As a restored backup may have.
        await connection.execute(bots.update().values(knowledge_version=version))
    assert await first(new_library(subgraphs=on_redis())) == "refunds"


@on_sqlite
async def test_a_redis_that_fails_costs_only_misses(knowledge, new_library, redis, on_redis):
    await knowledge.put(BOT, "shop", SHOP)
    library = new_library(subgraphs=on_redis())
    await first(library)
    await until(redis.client.dbsize)
    redis.client.set(redis.client.keys()[0], b"\xc1 not MessagePack")
    assert await first(new_library(subgraphs=on_redis())) == "refunds"
    redis.process.send_signal(signal.SIGSTOP)
    assert (await found(library, "tea from where"))[0] == "tea"
    redis.kill()
    assert (await found(library, "ship tea"))[0] == "tea"
    assert await first(library) == "refunds" and library.counts.cached_searches == 1
    redis.start()
    number = 0
    while not redis.client.dbsize():
        assert (await found(library, f"tea {(number := number + 1)}"))[0] == "tea"
        await asyncio.sleep(0.05)


async def test_memory_and_redis_keep_within_the_bound(redis, on_redis, patient):
    subgraphs, keys = on_redis(max_bytes=5000), [key_of(BOT, n) for n in range(50)]
    for key in keys:
        subgraphs.put(key, Subgraph(Found([], "keywords", {}), ()))
        await asyncio.sleep(0)
    await until(lambda: redis.client.exists(keys[-1]))
    assert redis.client.dbsize() < 10
    assert await subgraphs.get(keys[-1]) and not await subgraphs.get(keys[0])
