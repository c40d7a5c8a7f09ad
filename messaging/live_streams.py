"""The answers being written now: who hears each, and how often.

A frame costs far more than its text. So a few deltas in each tick are written at once, and past
that, or when the event loop runs late, streams take turns and each turn is one frame. A stream's
first text and its end never wait.
"""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import inf
from time import monotonic
from typing import Protocol

from messaging.feed import Feed
from messaging.streams import Stream
from protocol.markup import split_undecided

_TICK_SECONDS = 0.025
_FRAMES_A_TICK = 10
_TICKS_A_ROUND = 3


class Relay(Protocol):
    """Whatever carries streams between nodes."""

    def note_opening(self, stream: Stream) -> None: ...

    def note_change(self, stream: Stream) -> None: ...

    def note_end(self, stream: Stream, *, is_stored: bool) -> None: ...


class LiveStreams:
    def __init__(self, feeds_of: Callable[[str], Sequence[Feed]]) -> None:
        self.relay: Relay | None = None
        self.sure_until = inf
        """After this, another node may have taken over the turns that are being answered here."""
        self._feeds_of = feeds_of
        self._by_first_turn: dict[int, Stream] = {}
        self._by_user: dict[str, list[Stream]] = {}
        self._waiting: dict[Stream, None] = {}
        """Those with unwritten text, longest waiting first."""
        self._frames_left = _FRAMES_A_TICK
        self._is_ticking = False

    @property
    def is_sure(self) -> bool:
        """Until it is, open and close no stream. Their text is held back meanwhile."""
        return monotonic() < self.sure_until

    def open(self, stream: Stream, *, is_late: bool = False) -> None:
        """Follow with `close` and then `settle`, or with `withdraw`."""
        if earlier := self._by_first_turn.get(stream.origin[0]):
            self.withdraw(earlier, earlier.audience)
        self._by_first_turn[stream.origin[0]] = stream
        for user_id in stream.audience:
            self._by_user.setdefault(user_id, []).append(stream)
        for feed in self._feeds(stream.audience):
            feed.streams.open(stream, is_late=is_late or stream.lease > 1 or not feed.is_live)
        if self.relay:
            self.relay.note_opening(stream)

    def join(self, feed: Feed) -> None:
        for stream in self._by_user.get(feed.login.user_id, ()):
            feed.streams.open(stream, is_late=True)

    def move(self, stream: Stream, turn: int, lease: int) -> None:
        """Make a stream that has no text yet that of a later question."""
        if (stream.turn, stream.lease) != (turn, lease):
            stream.turn, stream.lease = turn, lease
            self._write(stream)
            self._pass_on(stream)

    def extend(self, stream: Stream, text: str) -> None:
        if not (stream.is_mirror or self.is_sure):
            stream.undecided += text
            return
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
        self._pass_on(stream)

    def close(self, stream: Stream) -> None:
        if stream.undecided:
            stream.parts.append(stream.undecided)
        stream.done = True
        self._write(stream)
        self._pass_on(stream)

    def settle(self, stream: Stream) -> None:
        """Its answer is stored."""
        for feed in self._feeds(stream.audience):
            feed.streams.expect_answer(stream, feed.head)
        self._forget(stream, stream.audience, is_stored=True)

    def withdraw(self, stream: Stream, user_ids: Iterable[str]) -> None:
        """These users will get no stored answer. Does nothing after `settle`."""
        leaving = stream.audience.intersection(user_ids)
        for feed in self._feeds(leaving):
            feed.streams.withdraw(stream)
        self._forget(stream, leaving, is_stored=False)

    def _feeds(self, user_ids: Iterable[str]) -> Iterator[Feed]:
        return (feed for user_id in user_ids for feed in self._feeds_of(user_id))

    def _forget(self, stream: Stream, user_ids: set[str], *, is_stored: bool) -> None:
        for user_id in user_ids:
            self._by_user[user_id].remove(stream)
            if not self._by_user[user_id]:
                del self._by_user[user_id]
        stream.audience = stream.audience - user_ids
        if stream.audience:
            self._pass_on(stream)
        elif self._by_first_turn.get(stream.origin[0]) is stream:
            del self._by_first_turn[stream.origin[0]]
            if self.relay:
                self.relay.note_end(stream, is_stored=is_stored)

    def _pass_on(self, stream: Stream) -> None:
        if self.relay:
            self.relay.note_change(stream)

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
