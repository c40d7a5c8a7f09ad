"""Whatever notes are lost or late, and whoever takes over, a reader's streams stay whole."""

import asyncio
from types import SimpleNamespace
from unittest import mock

from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.msgpack import decode, encode

from messaging import stream_relay
from messaging.lanes import StreamLanes
from messaging.live_streams import LiveStreams
from messaging.logins import Login
from messaging.stream_relay import StreamRelay
from messaging.streams import Stream
from messaging.users import Role
from protocol.model import Content, Conversation, Message
from protocol.replies import Notice, Pulled, StreamPiece
from protocol.requests import Pull
from tests.messaging.test_feed_order import World
from tests.support.inside import Recorder

READER = 0


class Wire:
    """One node's bus. Its notes wait in `out` until the test delivers or loses them."""

    is_open = True

    def __init__(self):
        self.handlers, self.out = {}, []

    def on(self, kind, handler):
        self.handlers[kind] = handler

    def send(self, number, note):
        self.out.append((number, decode(encode(note), type=type(note))))

    def send_to_users(self, user_ids, note):
        self.send(READER, note)


class Reading(World):
    """One device on node 0. Nodes 1 and 2 write, and one that lost a turn does not know it."""

    def __init__(self, kind):
        super().__init__(is_mobile=kind == "app")
        self.is_native = kind == "native"
        self.wires = [Wire() for _ in range(3)]
        hubs = [self.hub, *(SimpleNamespace(streams=LiveStreams(lambda _: ())) for _ in range(2))]
        self.nodes = [hub.streams for hub in hubs]
        self.relays = [StreamRelay(*each, self) for each in zip(self.wires, hubs, strict=True)]
        self.writers, self.shown, self.written, self.ended = {}, {}, {}, set()
        self.holder = 0

    async def heads(self, user_ids):
        return {"me": await self.head_of("me")}

    async def endings(self, turn_ids):
        return {each.turn: True for each in self.stored if each.turn in turn_ids}

    def push(self, push):
        match push:
            case Notice():
                super().push(push)
            case Pulled():
                assert not (self.shown and any(m.turn in self.turns_shown for m in push.messages))
                self.received += push.messages
            case StreamPiece(done=True):
                self.shown.pop(push.stream, None)
                self.ended.add(push.stream)
            case StreamPiece(text=""):
                assert self.shown.keys() <= {push.stream}
                assert turn_of(push.stream) not in [message.turn for message in self.received]
                assert self.is_native or push.stream not in self.ended
                self.shown[push.stream] = ""
            case StreamPiece():
                self.shown[push.stream] += push.text
                assert whole_text(push.stream, self).startswith(self.shown[push.stream])

    @property
    def turns_shown(self):
        return set(map(turn_of, self.shown))

    def begin(self, node):
        if node in self.writers:
            return
        if self.holder:
            turn, lease = self.writers[self.holder].turn, self.writers[self.holder].lease + 1
        else:
            self.commit("me", origin=self.feed)
            turn, lease = len(self.stored), 1
        self.holder, self.writers[node] = node, Stream(turn, lease, "bot", {"me"})
        self.nodes[node].open(self.writers[node])

    def write(self, node):
        if stream := self.writers.get(node):
            self.nodes[node].extend(stream, f"({stream.lease}.{len(stream.parts)})")
            self.written[stream.turn, stream.lease] = "".join(stream.parts)
            self.relays[node]._send_all_news()

    def end(self, node):
        if not (stream := self.writers.pop(node, None)):
            return
        self.nodes[node].close(stream)
        if node == self.holder:
            self.holder, content = 0, Content(1, "".join(stream.parts))
            self.stored.append(Message("bot", Conversation("me"), content, turn=stream.turn))
            self.nodes[node].settle(stream)
        self.nodes[node].withdraw(stream, stream.audience)

    def deliver(self, node):
        if self.wires[node].out:
            number, note = self.wires[node].out.pop(0)
            self.wires[number].handlers[type(note)](note, node)

    def lose(self, node):
        del self.wires[node].out[:1]

    async def play(self, steps):
        self.feed = await self.hub.join(Login("me", "this", Role.MEMBER), self)
        self.feed.is_live = True
        await self.feed.pull(Pull(0, None if self.is_mobile else False), self.push)
        for act, node in steps:
            if act == "beat":
                await self.relays[node]._beat()
            elif act == "pull":
                await self.catch_up()
            elif node != READER or act in ("deliver", "lose"):
                getattr(self, act)(node)
        for node in list(self.writers):
            self.end(node)
        await self.catch_up()
        await self.relays[READER].end_silent_mirrors()

    async def catch_up(self):
        await self.hub.recheck_heads()
        while self.notices:
            await self.answer_notice()


def turn_of(stream_id):
    return int(stream_id.partition(".")[0])


def whole_text(stream_id, world):
    """A bubble that has no text yet may be filled from the answer of a later lease."""
    turn, _, lease = stream_id.partition(".")
    stored = [message.content.text for message in world.stored if message.turn == int(turn)]
    if stored == [world.shown[stream_id]]:
        return stored[0]
    return world.written[int(turn), int(lease or 1)]


acts = st.sampled_from(["begin", "write", "write", "end", "beat", "pull", "lose", *["deliver"] * 5])
FOLLOWED = [("begin", 1), ("deliver", 1), ("deliver", READER), ("deliver", 1)]
HOLE = [("write", 1), ("lose", 1), ("write", 1), ("deliver", 1)]


@example("web", [*FOLLOWED, *HOLE, ("deliver", READER), ("deliver", 1)])
@settings(max_examples=150)
@given(
    st.sampled_from(["native", "web", "app"]),
    st.lists(st.tuples(acts, st.integers(0, 2)), min_size=40, max_size=100),
)
def test_no_hole_no_open_bubble_and_no_mirror_is_left(kind, steps):
    async def play():
        await (world := Reading(kind)).play(steps)
        return world

    with mock.patch.object(stream_relay, "_SILENT_SECONDS", -1):
        world = asyncio.run(play())
    assert [m for m in world.received if m.turn] == [m for m in world.stored if m.turn]
    assert not (world.shown or world.feed.streams.streams)
    assert not any(relay._mirrors or relay._written for relay in world.relays)


async def test_a_late_devices_bubble_is_known_on_the_other_node_before_any_beat():
    """Or the device, if it moved there at once, would be sent the same text again."""
    world = Reading("native")
    world.feed = await world.hub.join(Login("me", "this", Role.MEMBER), world)
    for act, node in [*FOLLOWED, ("write", 1), ("deliver", 1)]:
        getattr(world, act)(node)
    written, (mirror,) = world.writers[1], world.feed.streams.streams
    for node, stream in ((READER, mirror), (1, written)):
        lanes = StreamLanes(Recorder(), key := ("me", f"on {node}"))
        lanes.open(stream, is_late=True)
        lanes.after_pull([], 0, is_caught_up=True)
        for sender in (READER, 1):
            world.deliver(sender)
        assert key in written.bubbles and key in mirror.bubbles
