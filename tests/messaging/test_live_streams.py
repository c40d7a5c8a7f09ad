"""Deltas are merged under load, and the first never waits."""

from messaging.streams import Stream
from protocol.replies import StreamPiece
from tests.support.clients import eventually
from tests.support.databases import on_sqlite
from tests.support.inside import node, online


def texts(feed):
    return [push.text for push in feed.device if isinstance(push, StreamPiece) and push.text]


@on_sqlite
async def test_a_flood_is_merged_and_so_is_what_a_slow_reader_missed(database):
    messaging = await node(database)
    live = messaging.hub.streams
    quick, slow, other = [await online(messaging, name) for name in ("ann", "ann", "bob")]
    quick.device.is_behind = other.device.is_behind = lambda: False
    slow.device.is_behind = lambda: True
    flood, later = Stream(1, 1, "bot", {"ann"}), Stream(2, 1, "bot", {"bob"})
    live.open(flood)
    live.open(later)

    deltas = [f"{number} " for number in range(500)]
    for delta in deltas:
        live.extend(flood, delta)
    live.extend(later, "first")
    assert (texts(slow), texts(other)) == (["0 "], ["first"])

    await eventually(lambda: "".join(texts(quick)) == "".join(deltas))
    assert len(texts(quick)) < 20 and texts(slow) == ["0 "]
    slow.device.is_behind = lambda: False
    await eventually(lambda: texts(slow) == ["0 ", "".join(deltas[1:])])
