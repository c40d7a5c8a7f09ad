"""The queue in SQL: leases, retries and bounds."""

import asyncio
from typing import get_args

import pytest

from gateway.webhooks import deliveries as queue
from gateway.webhooks.attempts import Attempt
from gateway.webhooks.deliveries import Deliveries, State
from gateway.webhooks.hooks import Hook, HookStore, new_secret
from messaging.outbox import MessageStored, Outbox

HOOK = Hook("hook_1", "", "json", "http://127.0.0.1/", new_secret(), ("message",), "en", True, "")
FAILURE = Attempt(500, "http_error")


@pytest.fixture
def skip_ahead(monkeypatch):
    def skip(ms):
        later = queue.now_ms() + ms
        monkeypatch.setattr(queue, "now_ms", lambda: later)

    return skip


async def filled(database, customers):
    await HookStore(database).add(HOOK)
    outbox = Outbox()
    outbox.listeners = {"message": [HOOK.id]}
    events = [MessageStored("bot", customer, n) for n, customer in enumerate(customers)]
    async with database.transaction() as connection:
        await outbox.record(connection, *events)
    return Deliveries(database)


async def log_of(deliveries):
    return await deliveries.newest(HOOK.id, get_args(State), 2**62, 100)


async def test_nodes_share_deliveries_and_a_dead_nodes_lease_runs_out(database, skip_ahead):
    deliveries = await filled(database, [f"c{n}" for n in range(40)])
    shares = await asyncio.gather(*(Deliveries(database).lease(HOOK.id) for _ in range(4)))
    leased = [each for share in shares if share for each in share[1]]
    assert sorted(each.event.message_id for each in leased) == list(range(40))

    late = min(leased)
    await deliveries.settle(HOOK.id, {each: Attempt(200) for each in leased if each != late})
    assert await deliveries.lease(HOOK.id) is None
    skip_ahead(queue.LEASE_MS)
    _, (again,) = await deliveries.lease(HOOK.id)
    assert (again.event_id, again.attempts) == (late.event_id, 2)
    await deliveries.settle(HOOK.id, {again: Attempt(200)})
    await deliveries.settle(HOOK.id, {late: FAILURE})
    assert await deliveries.counts() == {(HOOK.id, "delivered"): 40}


async def test_retries_grow_further_apart_and_end(database, skip_ahead):
    deliveries = await filled(database, ["ann"])
    for seconds in queue.RETRY_SECONDS:
        _, (leased,) = await deliveries.lease(HOOK.id)
        await deliveries.settle(HOOK.id, {leased: FAILURE})
        skip_ahead(seconds * 850)
        assert await deliveries.lease(HOOK.id) is None
        skip_ahead(seconds * 300)
    _, (leased,) = await deliveries.lease(HOOK.id)
    await deliveries.settle(HOOK.id, {leased: FAILURE})
    assert await deliveries.counts() == {(HOOK.id, "failed"): 1}

    assert await deliveries.retry(HOOK) == 1
    assert (await deliveries.lease(HOOK.id))[1][0].event_id == leased.event_id


async def test_the_backlog_and_the_log_are_bounded(database, monkeypatch):
    monkeypatch.setattr(queue, "MAX_KEPT", {"pending": 5, "delivered": 2})
    deliveries = await filled(database, [f"c{n}" for n in range(30)])
    _, leased = await deliveries.lease(HOOK.id)
    await deliveries.settle(HOOK.id, dict.fromkeys(leased, Attempt(200)))
    await deliveries.trim()
    kept = [row.customer_id for row in await log_of(deliveries)]
    assert kept == ["c29", "c28", "c27", "c26", "c25", "c15", "c14"]
    assert await database.value(queue.select(queue.webhooks.c.dropped)) == 9

    await HookStore(database).remove(HOOK.id)
    await deliveries.trim()
    assert await log_of(deliveries) == []


async def test_with_no_webhook_an_event_runs_no_statement():
    await Outbox().record(None, MessageStored("bot", "ann", 1))


async def test_a_fast_clock_does_not_change_a_customers_order(database, monkeypatch):
    times = iter([queue.now_ms() + 3_600_000, queue.now_ms() - 3_600_000])
    monkeypatch.setattr("messaging.outbox.now_ms", times.__next__)
    deliveries = await filled(database, ["ann", "ann"])
    for message_id in range(2):
        _, (leased,) = await deliveries.lease(HOOK.id)
        assert leased.event.message_id == message_id
        await deliveries.settle(HOOK.id, {leased: Attempt(200)})
