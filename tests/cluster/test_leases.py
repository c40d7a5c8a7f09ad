"""Leases, and the manual under one, between nodes in the test's own process."""

import asyncio

import pytest
from sqlalchemy import insert, select

from agent.bots.store import BotStore
from agent.knowledge import manual
from agent.knowledge.chunks import Chunk
from agent.knowledge.store import KnowledgeStore
from storage.cluster.leases import leased
from storage.cluster.membership import Cluster
from storage.team_tables import team_settings
from tests.support.client_base import eventually


@pytest.fixture
async def database(mysql, migrated):
    yield (database := await migrated.mysql(mysql))
    await database.close()


@pytest.fixture
async def join(database, shared_redis):
    made = []

    async def make():
        made.append(cluster := Cluster())
        await cluster.join(database, "node", shared_redis.url, 10)
        return cluster

    yield make
    for cluster in made:
        await cluster.leave()


async def lose(gone, *others):
    await gone.leave()
    await eventually(lambda: all(gone.node.run not in other.nodes for other in others))


async def test_work_has_one_holder_and_one_that_lost_it_writes_nothing(database, join):
    nodes = [await join() for _ in range(3)]
    holders, wake = [], asyncio.Event()

    async def work(node):
        async with leased(database, node, "work") as lease:
            if lease:
                holders.append(node)
                await wake.wait()
                async with database.transaction() as connection:
                    await connection.execute(insert(team_settings).values((str(node.node.run), "")))

    async def race():
        tries = [asyncio.create_task(work(node)) for node in nodes * 2]
        await eventually(lambda: sum(not each.done() for each in tries) == 1 and holders)
        return tries

    tries = await race()
    nodes.remove(frozen := holders.pop())
    await lose(frozen, *nodes)
    tries += await race()
    wake.set()
    await asyncio.gather(*tries)
    (heir,) = holders
    assert await database.rows(select(team_settings.c.name)) == [(str(heir.node.run),)]
    async with leased(database, nodes[0], "work") as lease:
        assert lease


async def test_the_manual_is_read_once_and_changes_once_in_an_upgrade(database, join, monkeypatch):
    await BotStore(database).register_built_in()
    store, read = KnowledgeStore(database), []

    async def ingest(store, bot_id, edition):
        read.append(edition)
        await store.put(bot_id, "manual:", [Chunk("a", "A", edition)])

    async def start(edition):
        await (own := manual.Manual(store, await join(), "guide", edition)).load()
        return own

    monkeypatch.setattr(manual, "ingest_manual", ingest)
    running = list(await asyncio.gather(start("old"), start("old"), start("old")))
    await manual.Manual(store, Cluster(), "guide", "a command's").load()
    assert read == ["old"]
    for _ in range(3):
        running.append(await start("new"))
        await lose(running.pop(0).cluster, *(each.cluster for each in running))
        for each in running:
            await each.take_over()
    assert read == sorted(read, reverse=True) and read.count("new") == 1
