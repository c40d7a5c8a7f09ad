"""The desk's stream at its limits."""

import asyncio

import pytest

from messaging.desk import board
from messaging.logins import Login
from messaging.users import Role
from tests.support.databases import on_sqlite
from tests.support.inside import node


@on_sqlite
async def test_a_flood_resets_a_stream_and_its_end_leaves_one_online(database, monkeypatch):
    desk = (messaging := await node(database)).desk
    await messaging.users.ensure("ann", Role.STAFF)
    monkeypatch.setattr(board, "_MAX_CHANGES", 3)
    events = desk.board.watch(Login("ann", "laptop", Role.STAFF), lambda: False)

    async def next_event():
        return (await asyncio.gather(anext(events), desk.board.publish()))[0]

    assert (await next_event()).reset
    desk.forget("bot", "erased")
    event = await next_event()
    assert not event.reset and [name.customer for name in event.gone] == ["erased"]
    desk.board.note(("bot", str(n)) for n in range(4))
    event = await next_event()
    assert event.reset and not event.gone

    monkeypatch.setattr(board, "monotonic", lambda: float("inf"))
    await desk.board.publish()
    with pytest.raises(StopAsyncIteration):
        await anext(events)
    assert [member.presence for member in (await desk.reading.team()).staff] == ["online"]
