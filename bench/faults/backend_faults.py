"""Faults of what the nodes rest on: MySQL, Redis, the disk and the model."""

import asyncio
import resource
import signal
from contextlib import suppress

import pymysql

from bench.faults.history import mark
from bench.faults.model import LAST_WORD, Trouble
from bench.faults.proxy import Moment, Trap
from bench.faults.site import Site
from bench.faults.stage import Stage
from tests.support.server import Server

_OUTAGE_SECONDS = 0.7


async def restart_mysql(how: signal.Signals, stage: Stage) -> None:
    mysql, history = stage.site.mysql, stage.history
    stage.burst(node := await stage.aim())
    await stage.first_ack(node)
    stage.strike(node)
    before = history.refusals
    mysql.process.send_signal(how)
    try:
        await asyncio.to_thread(mysql.process.wait)
        await _until_refused(stage, node, before)
    finally:
        await asyncio.to_thread(mysql.start)


async def cut_commit(moment: Moment, stage: Stage) -> None:
    """First that of a batch of messages, and then that of an answer."""
    node, episode = await stage.aim(), stage.episode

    def count() -> None:
        episode.hits += 1

    stage.site.proxy.trap = Trap(mark(stage.burst(node)).encode(), moment, count)
    stage.strike(node)
    await stage.until(lambda: episode.hits, "a commit of messages")
    stage.site.proxy.trap = Trap(LAST_WORD.encode(), moment, count)
    stage.load.ask(await stage.talker_on(node))
    await stage.until(lambda: episode.hits > 1, "the commit of an answer")


async def restart_redis(stage: Stage) -> None:
    redis, sends = stage.site.redis, stage.history.sends
    stage.strike(node := await stage.aim())
    redis.kill()
    unheard = stage.burst(node)
    stage.episode.hits += await stage.until(lambda: sends.id[unheard], "a send with no Redis")
    await asyncio.sleep(_OUTAGE_SECONDS)
    await asyncio.to_thread(redis.start)


async def fill_disk(stage: Stage) -> None:
    """It holds the database, and each node's data folder and log."""
    site, before = stage.site, stage.history.refusals
    has_mysql = stage.plan.database == "mysql"
    if has_mysql:
        site.mysql.query("CREATE TABLE ballast (filler LONGBLOB)", site.database_name)
    stage.strike(node := await stage.aim())
    await asyncio.to_thread(site.disk.fill)
    try:
        if has_mysql:
            await asyncio.to_thread(_use_up_free_pages, site)
        await _until_refused(stage, node, before)
    finally:
        site.disk.free()
    if has_mysql:
        if site.mysql.process.poll() is not None:
            await asyncio.to_thread(site.mysql.start)
        await asyncio.to_thread(site.mysql.query, "DROP TABLE ballast", site.database_name)


def _use_up_free_pages(site: Site) -> None:
    """InnoDB takes its space well ahead, and would not notice a full disk for minutes."""
    for size in (2**20, 2**14):
        with suppress(pymysql.MySQLError):
            while True:
                insert = f"INSERT INTO ballast VALUES (REPEAT('x', {size}))"
                site.mysql.query(insert, site.database_name)


async def limit_files(stage: Stage) -> None:
    """Every write to a file fails, much as on a full disk. This needs no root."""
    node, before = await stage.aim(), stage.history.refusals
    assert node.process
    stage.strike(node)
    limits = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    await _until_refused(stage, node, before)
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, limits)


async def _until_refused(stage: Stage, node: Server, before: int) -> None:
    def is_refused() -> bool:
        stage.chatter(node)
        return stage.history.refusals > before

    stage.burst(node)
    await stage.until(is_refused, "a refusal")
    await asyncio.sleep(_OUTAGE_SECONDS)
    stage.episode.hits = stage.history.refusals - before


async def trouble_model(trouble: Trouble, stage: Stage) -> None:
    """It lasts until its questions have had their outcomes."""
    model, before = stage.site.model, stage.site.model.troubled
    model.trouble = trouble
    for node in stage.site.nodes:
        for in_group in (False, True):
            stage.load.ask(await stage.talker_on(node), in_group=in_group)
    stage.strike(stage.site.nodes[0])
    stage.note_end()
    await stage.until(lambda: model.troubled > before, "a call of the model")
    await stage.catch_up()
    model.trouble, stage.episode.hits = None, model.troubled - before
