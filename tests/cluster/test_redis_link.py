"""What a node's link to Redis does after a freeze, and what it leaves there."""

import secrets
import time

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
