"""Who is alive, and notes between them, on a real MySQL and Redis."""

import asyncio
from collections import Counter

import pytest
from msgspec import Struct

from protocol.errors import Refused, Status
from storage.cluster.bus import Unreachable
from storage.cluster.membership import Cluster
from storage.cluster.seats import Node
from storage.errors import OperatorError
from tests.support.redis import RedisServer


class Word(Struct):
    text: str


async def until(holds):
    async with asyncio.timeout(20):
        while not holds():
            await asyncio.sleep(0.01)


@pytest.fixture
async def join(mysql, migrated, shared_redis):
    database, made = await migrated.mysql(mysql), []

    async def make(redis_url=shared_redis.url):
        made.append(cluster := Cluster())
        cluster.heard, cluster.gaps = [], []
        cluster.bus.on(Word, lambda word, sender: cluster.heard.append(word.text))
        cluster.bus.gap_watchers.append(lambda: cluster.gaps.append(1))
        await cluster.join(database, f"node-{len(made)}", redis_url, 5)
        return cluster

    yield make
    for cluster in made:
        await cluster.leave()
    await database.close()


async def test_a_note_reaches_only_the_nodes_of_its_users_in_order(join):
    one, two, three = [await join() for _ in range(3)]
    await one.bus.attach("ann")
    await two.bus.attach("ann")
    await two.bus.attach("bob")
    one.bus.send_to_users(["ann", "bob", "nobody"], Word("first"))
    one.bus.send(two.node.number, Word("second"))
    await until(lambda: len(two.heard) == 2)
    two.bus.detach("bob")
    await two.bus.attach("eve")
    one.bus.send_to_users(["bob"], Word("too late"))
    one.bus.broadcast(Word("all"))
    await until(lambda: "all" in two.heard and three.heard)
    assert (one.heard, two.heard, three.heard) == ([], ["first", "second", "all"], ["all"])


async def test_a_question_gets_its_answer_or_refusal_or_gives_up(join):
    one, two = await join(), await join()

    async def shout(word):
        if not word.text:
            raise Refused(Status.INVALID_PARAMETER, "say something")
        return [word.text.upper()]

    two.bus.answer(Word, shout)
    assert await one.bus.ask(two.node.number, Word("hi"), list[str], 10) == ["HI"]
    with pytest.raises(Refused, match="say something"):
        await one.bus.ask(two.node.number, Word(""), list[str], 10)
    with pytest.raises(Unreachable):
        await one.bus.ask(99, Word("hi"), list[str], 0.05)


async def test_a_node_that_leaves_is_gone_and_one_that_just_came_is_not(join):
    one, two = await join(), await join()
    assert await one.gone([two.node.run, 7]) == {7}
    await two.begin_leaving()
    await until(lambda: all(one.holds(str(key)) for key in range(50)))
    one.gaps.clear()  # Joining made one too.
    await two.leave()
    await until(lambda: one.gaps and two.node.run not in one.nodes)
    assert await one.gone([one.node.run, two.node.run]) == {two.node.run}


@pytest.mark.parametrize("has_redis", [(False, False), (True, False), (False, True)])
async def test_two_nodes_need_redis_on_both(join, shared_redis, has_redis):
    starts = [join(shared_redis.url if has else "") for has in has_redis]
    results = await asyncio.gather(*starts, return_exceptions=True)
    (refusal,) = [each for each in results if not isinstance(each, Cluster)]
    assert isinstance(refusal, OperatorError)
    assert "FEIDA_REDIS_URL" in str(refusal)


async def test_users_are_found_again_after_redis_is_restarted_or_emptied(join):
    redis = RedisServer().start()
    try:
        one, two = await join(redis.url), await join(redis.url)
        await two.bus.attach("ann")
        for lose_everything in (lambda: (redis.kill(), redis.start()), redis.client.flushall):
            one.gaps.clear(), two.gaps.clear(), two.heard.clear()
            lose_everything()
            await until(lambda: one.gaps and two.gaps and redis.client.dbsize() == 3)
            await until(lambda: not (one.bus.is_down or two.bus.is_down))
            one.bus.send_to_users(["ann"], Word("again"))
            await until(lambda: two.heard == ["again"])
    finally:
        redis.kill()


def test_a_new_node_takes_only_its_share_of_keys():
    async def owners(count):
        cluster = Cluster()
        cluster.nodes = {number: Node(number, number) for number in range(count)}
        return [cluster.holders(f"bot{key}")[0].number for key in range(2000)]

    four, five = asyncio.run(owners(4)), asyncio.run(owners(5))
    assert {after for before, after in zip(four, five, strict=True) if before != after} == {4}
    assert all(330 < share < 470 for share in Counter(five).values())


def test_a_second_server_without_redis_refuses_to_start(mysql, new_server):
    settings = {"FEIDA_DATABASE_URL": mysql.new_database()}
    first, second = new_server(settings).start(), new_server(settings)
    assert second.launch().wait(60) == 1
    assert "give every server the same FEIDA_REDIS_URL" in second.log
    first.kill()
    second.start()


def test_a_pair_shares_its_logins(pair):
    token = pair[0].login().token
    assert pair[1].request("/api/search", {"query": "tea"}, key=token)[0] == 200


def test_an_import_refuses_to_run_beside_nodes_with_other_folders(pair, new_server, tmp_path):
    (tmp_path / "users.jsonl").write_text('{"id": "imported"}\n')
    done = new_server(pair.settings).run("import", tmp_path)
    assert done.returncode == 1
    assert "is using MySQL" in done.stderr
