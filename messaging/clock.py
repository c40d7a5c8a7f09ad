"""Time, and the message ids that are made from it."""

import time

from protocol.model import EPOCH_MS

_TIME_SHIFT = 21


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def first_id_at(ms: int) -> int:
    return max(ms - EPOCH_MS, 0) << _TIME_SHIFT


class MessageIds:
    """Ids in FshareIM's layout. They keep rising when the clock steps back."""

    def __init__(self, last: int) -> None:
        self._last = last

    def reserve(self, count: int, ms: int) -> range:
        first = max(first_id_at(ms), self._last + 1)
        self._last = first + count - 1
        return range(first, first + count)
