"""Decides which of a process's searches may use the encoder, when there is no time for all.

It counts whole searches, since meaning also doubles their cost outside the worker.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

_ROOM = 3
_BURST = 32
_BURST_SECONDS = 10


class Crowd:
    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._under_way = 0
        self._left, self._since = float(_BURST), clock()

    @property
    def is_pressed(self) -> bool:
        """It has lately been crowded, and has no time to spare now."""
        return bool(self._under_way) and self._patience < _BURST / 2

    @contextmanager
    def joining(self, wants_encoder: bool) -> Iterator[bool]:
        """For the length of a search. Gives whether it may use the encoder."""
        may_encode = wants_encoder and (self._under_way < _ROOM or self._squeeze_in())
        self._under_way += 1
        try:
            yield may_encode
        finally:
            self._under_way -= 1

    @property
    def _patience(self) -> float:
        """How many more may join when there is no room."""
        return min(self._left + (self._clock() - self._since) * _BURST / _BURST_SECONDS, _BURST)

    def _squeeze_in(self) -> bool:
        if (patience := self._patience) >= 1:
            self._left, self._since = patience - 1, self._clock()
        return patience >= 1
