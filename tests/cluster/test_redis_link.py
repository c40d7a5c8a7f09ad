"""What a node's link to Redis does after a freeze, and what it leaves there."""

import asyncio
import secrets
import time
from unittest import mock

import pytest
import redis
import uvloop

from storage.cluster import redis_link
from storage.cluster.bus import Bus
from tests.support.client_base import eventually


def test_a_frozen_node_hears_again_and_a_user_who_left_has_no_key(shared_redis, monkeypatch):
    monkeypatch.setattr(redis_link, "_SILENT_SECONDS", 0.3)
    monkeypatch.setattr(redis_link, "_BEAT_SECONDS", 0.05)
    bus, gaps, user_id = Bus(), [], secrets.token_hex(8)

    def is_listed():
        return bool(shared_redis.client.keys(f"*{user_id}"))

    async def story():
        await bus.open(shared_redis.url, "frozen")
        await bus.attach(user_id)
        bus.gap_watchers.append(lambda: gaps.append(1))
        await eventually(is_listed)
        time.sleep(0.4)
        await eventually(lambda: gaps)
        bus.detach(user_id)
        await eventually(lambda: not is_listed())
        await bus.close()

    uvloop.run(story())


async def test_the_link_outlives_a_goodbye_that_times_out(shared_redis, monkeypatch):
    """As one does over TLS, while Redis is hung."""
    monkeypatch.setattr(redis_link, "_RETRY_SECONDS", 0.01)
    bus, gaps = Bus(), []
    await bus.open(shared_redis.url, "goodbye")
    bus.gap_watchers.append(lambda: gaps.append(1))
    goodbye = mock.AsyncMock(side_effect=[redis.TimeoutError, None])
    with mock.patch.object(bus._link._redis.connection_pool, "disconnect", goodbye):
        bus.renumber(1)
        await eventually(lambda: gaps)
    assert not bus.is_down
    # Python 3.11.2 would take the link's next timeout for a cancellation.
    assert not bus._link._task.cancelling()
    async with asyncio.timeout(10):
        await bus.close()


@pytest.mark.parametrize("stops", [False, True])
async def test_a_woken_node_takes_no_user_from_the_one_that_has_its_number(
    shared_redis, monkeypatch, stops
):
    monkeypatch.setattr(redis_link, "_BEAT_SECONDS", 0.02)
    monkeypatch.setattr(redis_link, "_RETRY_SECONDS", 0.01)
    woken, heir, user_id = Bus(), Bus(), secrets.token_hex(8)
    for bus in (woken, heir):
        await bus.open(shared_redis.url, user_id)
        await bus.attach(user_id)
    woken.detach(user_id)
    await eventually(lambda: not shared_redis.client.keys(f"*at:{user_id}"))
    if stops:
        await woken.close()
    else:
        woken.renumber(1)
    await eventually(lambda: shared_redis.client.keys(f"*at:{user_id}"), 5)
    for bus in (woken, heir):
        await bus.close()
