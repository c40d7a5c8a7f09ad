"""The loops that a node lives by end when told to, and only then."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial
from unittest import mock

from feida import background
from messaging import turn_leases
from messaging.periodic import repeat, rest
from messaging.turn_leases import TurnLeases
from storage import database as databases
from storage.cluster.membership import Cluster
from tests.support.clients import eventually


async def test_a_loop_ends_though_work_comes_with_its_cancellation(monkeypatch):
    has_work = asyncio.Event()
    resting = asyncio.create_task(repeat(partial(rest, has_work, 60), 0))
    await eventually(lambda: has_work._waiters)
    has_work.set()
    resting.cancel()
    await eventually(resting.done)

    async def wait():
        has_work.clear()
        await asyncio.wait_for(has_work.wait(), 60)

    monkeypatch.setattr(background, "_CANCEL_AGAIN_SECONDS", 0.01)
    waiting = asyncio.create_task(repeat(wait, 0))
    await eventually(lambda: has_work._waiters)
    has_work.set()
    async with asyncio.timeout(10):
        await background._end(waiting)
    assert waiting.cancelled()


async def test_a_job_that_fails_is_logged_while_the_server_still_runs(caplog):
    async def warm_up():
        raise ImportError

    async with AsyncExitStack() as stack:
        background.run_beside(stack, warm_up())
        background.run_beside(stack, asyncio.sleep(60))
        await eventually(lambda: "in warm_up" in caplog.text)
    assert caplog.text.count("has stopped") == 1


async def test_the_lease_is_kept_after_a_watcher_has_raised():
    cluster = Cluster()
    cluster._seat, cluster._lease_seconds = mock.AsyncMock(**{"read.return_value": []}), 10
    cluster._keeper = asyncio.create_task(cluster._keep_lease())
    cluster.watchers.append(watcher := mock.Mock(side_effect=[ValueError, None]))
    for calls in (1, 2):
        cluster.nodes = {}
        cluster._has_news.set()
        await eventually(lambda calls=calls: watcher.call_count == calls)
    await cluster.leave()


async def test_turns_are_swept_again_after_a_read_that_gets_no_reply(monkeypatch):
    monkeypatch.setattr(databases, "_BUSY_SECONDS", 0.05)
    monkeypatch.setattr(turn_leases, "_SWEEP_SECONDS", 0.01)
    turns = mock.Mock(**{"pending_outside.side_effect": lambda _: asyncio.Future()})
    leases = TurnLeases(Cluster(), turns, mock.Mock(), mock.Mock(held={}), 10)
    leases._note_gap()
    running = asyncio.create_task(leases.run())
    await eventually(lambda: turns.pending_outside.call_count > 1)
    running.cancel()
    await asyncio.wait([running])
