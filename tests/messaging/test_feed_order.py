"""Any interleaving of commits, streams and pulls leaves a connection whole and in order."""

import asyncio
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from messaging.hub import Hub
from messaging.logins import Login
from messaging.streams import Stream
from messaging.users import Role
from protocol.model import Content, Conversation, Message
from protocol.replies import Notice, Pulled, StreamPiece
from protocol.requests import Pull
from storage.cluster.membership import Cluster

BOTS = ["one", "two"]


class World:
    """One user's inbox in memory, in pages of three, and one client that checks what it hears."""

    def __init__(self, is_mobile):
        self.is_mobile, self.is_native, self.is_slow = is_mobile, False, False
        self.stored, self.streams, self.turn = [], {}, asyncio.Lock()
        self.notices, self.received, self.bubbles = [], [], {}
        marks = SimpleNamespace(unsaved={}, of=lambda _: asyncio.sleep(0))
        self.hub = Hub(Cluster(), self, self, marks)

    def is_behind(self):
        return self.is_slow

    async def head_of(self, user_id):
        return len(self.stored) + 1

    async def is_long(self, user_id, after, through):
        return False

    async def entries(self, user_id, after, through):
        through = min(through, after + 3)
        return [(n, self.stored[n - 2]) for n in range(max(after + 1, 2), through + 1)], through

    def push(self, push):
        match push:
            case Notice():
                self.notices.append(push.first if self.is_mobile else push.last)
            case Pulled():
                for message in push.messages:
                    if bubble := self.bubbles.pop(str(message.turn), None):
                        assert bubble == [message.sender, message.content.text, "done"]
                    else:
                        assert self.is_mobile or not message.turn
                    self.received.append(message)
            case StreamPiece(done=True):
                self.bubbles[push.stream][2] = "done"
            case StreamPiece(text=""):
                assert not any(
                    self.is_mobile or bot == push.bot for bot, *_ in self.bubbles.values()
                )
                question = self.stored[int(push.stream) - 1]
                assert question.device == "this" or question in self.received
                self.bubbles[push.stream] = [push.bot, "", "open"]
            case StreamPiece():
                assert self.bubbles[push.stream][2] == "open"
                self.bubbles[push.stream][1] += push.text

    def commit(self, sender, text="", turn=0, origin=None, size=1):
        device = "this" if origin else "other"
        message = Message(sender, Conversation("x"), Content(1, text), device=device, turn=turn)
        self.stored.append(message)
        message.id = len(self.stored)
        self.feed.add(len(self.stored) + 1, message, size, origin)
        self.feed.announce()

    def advance(self, bot, finish, asks_here=True):
        stream = self.streams.get(bot)
        if stream is None:
            self.commit("me", origin=self.feed if asks_here else None)
            if not asks_here:
                self.feed.streams.await_question(len(self.stored), len(self.stored) + 1)
            self.streams[bot] = stream = Stream(len(self.stored), 1, bot, {"me"})
            self.hub.streams.open(stream)
        elif stream.done:
            self.commit(bot, "".join(self.streams.pop(bot).parts), stream.turn)
            self.hub.streams.settle(stream)
        elif finish:
            self.hub.streams.close(stream)
        else:
            self.hub.streams.extend(stream, f"({len(stream.parts)})")

    async def answer_notice(self):
        if self.notices:
            request = Pull(self.notices.pop(0) - 1, None if self.is_mobile else True)
            await self.feed.pull(request, self.push)

    async def play(self, steps):
        self.feed = await self.hub.join(Login("me", "this", Role.MEMBER), self)
        self.feed.is_live = True
        await self.feed.pull(Pull(0, None if self.is_mobile else False), self.push)
        for step in steps:
            match step:
                case "pull":
                    await self.answer_notice()
                case "slow":
                    self.is_slow = not self.is_slow
                case "mine":
                    self.commit("me", origin=self.feed)
                case "theirs":
                    self.commit("friend")
                case "too large to keep":
                    self.commit("friend", size=2**20)
                case (bot, finish, asks_here):
                    self.advance(bot, finish, asks_here)
        while self.streams:
            self.advance(next(iter(self.streams)), finish=True)
        while self.notices:
            await self.answer_notice()


steps = st.sampled_from(["pull", "slow", "mine", "theirs", "too large to keep"]) | st.tuples(
    st.sampled_from(BOTS), st.booleans(), st.booleans()
)


@settings(max_examples=400)
@given(st.booleans(), st.lists(steps, min_size=15, max_size=60))
def test_every_message_arrives_once_and_each_stream_is_whole(is_mobile, steps):
    async def play():
        await (world := World(is_mobile)).play(steps)
        return world

    world = asyncio.run(play())
    assert world.received == [message for message in world.stored if message.device != "this"]
    assert world.bubbles == {}
