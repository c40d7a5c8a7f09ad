"""Faults of a node's process and clock."""

import asyncio
import signal
from time import monotonic

from bench.faults.device import REPLY_SECONDS
from bench.faults.load import LISTENER
from bench.faults.node import set_clock
from bench.faults.proxy import Trap
from bench.faults.stage import Stage
from storage.cluster.seats import LIVE_NODES
from tests.support.server import Server

_STEP_SECONDS = 3600


async def kill(stage: Stage) -> None:
    """In turn at the instant of an acknowledgement, and a few milliseconds into a burst."""
    stage.burst(node := await stage.aim())
    if sum(episode.fault == "kill" for episode in stage.history.episodes) % 2:
        await asyncio.sleep(stage.random.uniform(0, 0.015))
    else:
        await stage.first_ack(node)
    stage.strike(node)
    _signal(node, signal.SIGKILL)
    stage.episode.hits += await asyncio.to_thread(node.stop, signal.SIGKILL) == -signal.SIGKILL
    stage.note_end()
    if stage.plan.nodes > 1:
        await stage.catch_up()  # The others must manage without it.
        stage.note_recovery()
    await asyncio.to_thread(node.start)


async def freeze(stage: Stage) -> None:
    """Inside a transaction, and until the others have taken its work and its clients."""
    site, node, frozen = stage.site, await stage.aim(), asyncio.Event()

    def stop() -> None:
        frozen.set()
        stage.strike(node)
        _signal(node, signal.SIGSTOP)

    def live_nodes() -> int:
        with site.engine.connect() as connection:
            return len(connection.execute(LIVE_NODES).all())

    stage.burst(node)
    site.proxy.trap = Trap(LISTENER.encode(), "lock", stop, site.nodes.index(node))
    if not await stage.until(frozen.is_set, "a transaction to freeze in"):
        return
    wakes_at, sent = monotonic() + REPLY_SECONDS + 0.5, len(stage.history.sends)
    try:
        await asyncio.sleep(stage.plan.lease_seconds)
        stage.episode.hits += await stage.until(lambda: live_nodes() < len(site.nodes), "its lease")
        if len(site.nodes) > 1:
            await stage.until(lambda: stage.has_acks_below(sent), "going on without it")
        await asyncio.sleep(wakes_at - monotonic())
    finally:
        _signal(node, signal.SIGCONT)


async def roll(stage: Stage) -> None:
    for node in stage.victims:
        stage.burst(await stage.aim(node))
        stage.strike(node)
        _signal(node, signal.SIGTERM)
        assert node.process
        if code := await asyncio.to_thread(node.process.wait, stage.plan.patience):
            stage.history.mishaps.append(("a node did not stop cleanly", f"exit code {code}"))
        stage.episode.hits += 1
        node.process = None
        stage.note_end()
        await asyncio.to_thread(node.start)


async def step_clock(stage: Stage) -> None:
    """An hour ahead, then an hour behind, then right again."""
    history, node = stage.history, await stage.aim()
    before = history.skewed_acks
    stage.strike(node)
    for seconds in (_STEP_SECONDS, -_STEP_SECONDS):
        set_clock(node.folder, seconds)
        await stage.aim(node)
        for each in stage.site.nodes:
            stage.burst(each)
        await stage.catch_up()
    set_clock(node.folder, 0)
    stage.episode.hits = history.skewed_acks - before


def _signal(node: Server, number: signal.Signals) -> None:
    assert node.process
    node.process.send_signal(number)
