"""People on different nodes, as their clients see it."""

import asyncio

from tests.support.client_base import eventually
from tests.support.clients import TcpClient, WsClient


async def test_people_on_different_nodes_chat_as_on_one(pair, connect, transport):
    one, two = pair
    alice, bob = await connect(transport, one), await connect(transport, two, one.login())

    await alice.call("FAR", bob.user_id, "")
    await eventually(lambda: bob.pushed("FRN"))
    await bob.call("FHR", alice.user_id)
    await eventually(lambda: alice.pushed("FN") and alice.inbox)

    large = "长" * 50_000
    await alice.send(bob.user_id, large)
    oops = await alice.send(bob.user_id, "oops")
    assert (await bob.receives(3))[1:] == [large, "oops"]
    await alice.call("MR", oops)
    await eventually(lambda: bob.pushed("RMN") == [(oops, alice.user_id)])
    await bob.call("MRR", alice.user_id, 5)
    await eventually(lambda: alice.pushed("MRN"))
    await bob.call("MS", alice.user_id, type=91)
    await eventually(lambda: alice.inbox[-1].type == 91)

    # Her node has just read the members, and must not go by that once they change.
    carol = await connect(transport, one)
    group = await bob.call("GC", "Tea", alice.user_id)
    await alice.send(group, "before")
    await bob.call("GAM", group, carol.user_id)
    await carol.receives(1)
    await carol.send(group, "hello")
    await eventually(lambda: bob.texts[-1] == alice.texts[-1] == "hello")


async def test_one_login_on_two_nodes(pair, connect):
    one, two = pair
    tab = await connect(WsClient, one)
    other_tab = await connect(WsClient, two, tab.login)
    await tab.send(tab.user_id, "note", local_id=0)
    assert await other_tab.receives(1) == ["note"]
    assert (await tab.settle()).texts == []

    old_app = await connect(TcpClient, one, tab.login)
    app = await connect(TcpClient, two, tab.login)
    await eventually(old_app.closed.is_set)
    await app.send(tab.user_id, "still here")

    tab.log_out()
    await eventually(lambda: other_tab.closed.is_set() and app.closed.is_set())


async def test_connected_clients_catch_up_after_their_pushes_are_lost(pair, shared_redis, connect):
    one, two = pair
    alice, bob = await connect(WsClient, one), await connect(WsClient, two)
    app = await connect(TcpClient, two, two.login(bob.user_id))
    ended = await connect(WsClient, two, two.login(bob.user_id))
    pulled = await alice.send(bob.user_id, "pulled")
    await asyncio.gather(bob.receives(1), app.receives(1))
    app.pulls_on_notice = False
    unpulled = await alice.send(bob.user_id, "secret")
    await eventually(lambda: app.ignored_notices and len(bob.inbox) == 2)

    # Redis forgets where he is, and nobody notices.
    (place,) = shared_redis.client.keys(f"*:at:{bob.user_id}")
    shared_redis.client.delete(place)
    for message_id in (pulled, unpulled):
        await alice.call("MR", message_id)
    await alice.send(bob.user_id, "lost")
    await alice.call("FAR", bob.user_id)
    await alice.call("MRR", bob.user_id, 5)
    tab = await connect(WsClient, one, bob.login)
    await tab.call("UP", 1, "key", "value")
    await tab.send(alice.user_id, "from the other tab", local_id=0)
    one.login(bob.user_id, ended.login.client_id)
    await eventually(lambda: tab.pushed("MRN"))

    # It forgets the nodes too, which they do notice.
    shared_redis.client.delete(*shared_redis.client.keys(place.split(b"at:")[0] + b"[0-9]*"))
    assert (await bob.receives(4))[2:] == ["lost", "from the other tab"]
    await eventually(lambda: ended.closed.is_set() and len(app.pushed("RMN")) == 2)
    await bob.settle()
    assert sorted(kind for kind, _ in bob.pushes) == ["FRN", "MRN", "RMN", "RMN", "UN"]
    assert len(await bob.call("MRP", *bob.pushed("MRN"))) == 1
    await app.answer_notice(app.ignored_notices[0])
    assert "lost" in app.texts and "secret" not in app.texts
