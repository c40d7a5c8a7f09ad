"""Spreading requests over nodes gains nothing."""

import asyncio
from contextlib import suppress

import pytest

from agent.answers import Asker
from agent.capacity.budget import Budget, DailyTokens
from agent.models import Usage
from messaging.allowances import Allowances
from messaging.logins import Login
from messaging.shared_limits import SharedLimits
from messaging.users import Role
from protocol.errors import Refused
from storage.cluster.bus import Bus
from storage.cluster.membership import Cluster
from storage.tables import token_use
from tests.support.client_base import eventually
from tests.support.redis import RedisServer


@pytest.fixture
async def redis():
    """One that may be killed, with `limits` for each of three nodes."""
    redis, buses = RedisServer().start(), [Bus() for _ in range(3)]
    for number, bus in enumerate(buses):
        bus.renumber(number)
        await bus.open(redis.url, "feida")
    redis.limits = [SharedLimits(bus, "secret", enabled=True) for bus in buses]
    yield redis
    for bus in buses:
        await bus.close()
    redis.kill()


async def granted(limits, key, tries=10):
    claims = [limit.claim(key) for limit in limits for _ in range(tries)]
    return (await asyncio.gather(*claims, return_exceptions=True)).count(None)


async def test_claims_are_exact_and_each_node_counts_alone_without_redis(redis):
    guesses = [each.make("guesses", per_second=0.001, burst=5) for each in redis.limits]
    assert await granted(guesses, "ann@example.com") == 5
    assert await granted(guesses[:1], "bob@example.com") == 5
    guesses[0].give_back("bob@example.com")
    await guesses[0].claim("carol@example.com")
    assert await granted(guesses, "bob@example.com") == 1
    owed = redis.client.keys("*owes*")
    assert len(owed) == 3 and b"example" not in b"".join([*owed, *redis.client.mget(owed)])

    assert await granted(guesses[:1], "dan") == 5
    redis.kill()
    assert await granted(guesses[:1], "dan") == 0
    assert await granted(guesses[:1], "eve") == 5


async def test_a_flood_of_questions_on_every_node_gets_little_more_than_one_burst(redis):
    ann, asked = Login("ann", "pc", Role.MEMBER), []

    async def flood(allowances):
        with suppress(Refused):
            while True:
                await allowances.keep_pace(ann, "here")
                allowances.ask_in_chat(ann, "here")
                asked.append(1)

    nodes = [Allowances(each) for each in redis.limits]
    await asyncio.gather(*map(flood, nodes))
    assert 120 <= len(asked) <= 120 + 3 * 12

    nodes[0].store(ann, "here", 100)
    await asyncio.sleep(0)
    assert len(redis.client.keys("*owes*")) == 1  # An ordinary message does not reach Redis.


async def test_nodes_share_the_daily_tokens(mysql, migrated, shared_redis):
    database, clusters = await migrated.mysql(mysql), [Cluster(), Cluster()]
    for cluster in clusters:
        await cluster.join(database, "node", shared_redis.url, 5)
    await eventually(lambda: all(len(cluster.nodes) == 2 for cluster in clusters))
    one, two = (Budget(database, each, DailyTokens(10**6, 7000, 0, 0)) for each in clusters)
    ann, bob = Asker("ann"), Asker("bob")
    assert await one.has_room(ann) and await two.has_room(ann)
    with one.charging(ann, Usage(1, 6999, 1)):
        assert not await one.has_room(ann)  # The other node may have an answer under way too.
    await one.close()
    assert not await two.has_room(ann) and await two.has_room(bob)
    await one.forget("ann")
    async with database.transaction() as connection:
        await connection.execute(token_use.delete())
    assert await two.has_room(ann)
    await two.close()
    for cluster in clusters:
        await cluster.leave()
    await database.close()


def test_wrong_passwords_are_counted_across_nodes(pair):
    body = {"account": "nobody@example.com", "password": "wrong", "clientId": "pc"}
    statuses = [node.request("/api/public/sessions", body, None)[0] for node in 6 * pair]
    assert statuses == [401] * 10 + [429] * 2
