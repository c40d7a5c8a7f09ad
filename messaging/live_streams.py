"""The answers being written now: who hears each, and how often.

A frame costs far more than its text. So a few deltas in each tick are written at once, and past
that, or when the event loop runs late, streams take turns and each turn is one frame. A stream's
first text and its end never wait.
"""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from time import monotonic

from messaging.feed import Feed
from messaging.streams import Stream
from protocol.markup import split_undecided

_TICK_SECONDS = 0.025
_FRAMES_A_TICK = 10
_TICKS_A_ROUND = 3


class LiveStreams:
    def __init__(self, feeds_of: Callable[[str], Sequence[Feed]]) -> None:
        self._feeds_of = feeds_of
        self._by_user: dict[str, list[Stream]] = {}
        self._waiting: dict[Stream, None] = {}
        """Those with unwritten text, longest waiting first."""
        self._frames_left = _FRAMES_A_TICK
        self._is_ticking = False

    def open(self, stream: Stream) -> None:
        """Follow with `close` and then `settle`, or with `withdraw`."""
        for user_id in stream.audience:
            self._by_user.setdefault(user_id, []).append(stream)
        for feed in self._feeds(stream.audience):
            feed.streams.open(stream, is_late=stream.lease > 1 or not feed.is_live)

    def join(self, feed: Feed) -> None:
        for stream in self._by_user.get(feed.login.user_id, ()):
            feed.streams.open(stream, is_late=True)

    def move(self, stream: Stream, turn: int, lease: int) -> None:
        """Make a stream that has no text yet that of a later question."""
        stream.turn, stream.lease = turn, lease
        self._write(stream)

    def extend(self, stream: Stream, text: str) -> None:
        # Markup is defused frame by frame, so no frame may end in the middle of some.
        decided, stream.undecided = split_undecided(stream.undecided + text)
        if not decided:
            return
        stream.parts.append(decided)
        if self._frames_left > 0 or len(stream.parts) == 1:
            self._frames_left -= len(stream.readers)
            self._write(stream)
        else:
            self._waiting[stream] = None
        self._keep_ticking()

    def close(self, stream: Stream) -> None:
        if stream.undecided:
            stream.parts.append(stream.undecided)
        stream.done = True
        self._write(stream)

    def settle(self, stream: Stream) -> None:
        """Its answer is stored."""
        for feed in self._feeds(stream.audience):
            feed.streams.expect_answer(stream, feed.head)
        self._forget(stream, stream.audience)

    def withdraw(self, stream: Stream, user_ids: Iterable[str]) -> None:
        """These users will get no stored answer. Does nothing after `settle`."""
        leaving = stream.audience.intersection(user_ids)
        for feed in self._feeds(leaving):
            feed.streams.withdraw(stream)
        self._forget(stream, leaving)

    def _feeds(self, user_ids: Iterable[str]) -> Iterator[Feed]:
        return (feed for user_id in user_ids for feed in self._feeds_of(user_id))

    def _forget(self, stream: Stream, user_ids: set[str]) -> None:
        for user_id in user_ids:
            self._by_user[user_id].remove(stream)
            if not self._by_user[user_id]:
                del self._by_user[user_id]
        stream.audience = stream.audience - user_ids

    def _write(self, stream: Stream) -> None:
        self._waiting.pop(stream, None)
        for reader in stream.readers:
            if not reader.write():
                self._waiting[stream] = None

    def _keep_ticking(self) -> None:
        if not self._is_ticking:
            self._is_ticking = True
            due = monotonic() + _TICK_SECONDS
            asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick, due)

    def _tick(self, due: float) -> None:
        self._is_ticking = False
        is_late = monotonic() - due > _TICK_SECONDS
        self._frames_left = 0 if is_late else _FRAMES_A_TICK
        # A share at a time, so that ordinary chat never waits behind a thousand streams.
        share = max(_FRAMES_A_TICK, len(self._waiting) // _TICKS_A_ROUND)
        for stream in list(islice(self._waiting, share)):
            self._frames_left -= len(stream.readers)
            self._write(stream)
        if self._waiting or self._frames_left < _FRAMES_A_TICK:
            self._keep_ticking()
