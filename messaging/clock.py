"""Time, and the message ids that are made from it."""

import time

from protocol.model import EPOCH_MS
from storage.cluster.membership import Cluster
from storage.cluster.seats import MAX_NODES

_TIME_SHIFT = 21


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def first_id_at(ms: int) -> int:
    return max(ms - EPOCH_MS, 0) << _TIME_SHIFT


def time_of(message_id: int) -> int:
    return EPOCH_MS + (message_id >> _TIME_SHIFT)


def maker_of(message_id: int) -> int:
    """The number of the node that made this id."""
    return message_id % MAX_NODES


class MessageIds:
    """Milliseconds as in FshareIM's ids, then a counter, then the node's number.

    They keep rising when the clock steps back.
    """

    def __init__(self, last: int, cluster: Cluster) -> None:
        self._last = last
        self._cluster = cluster

    def rise_above(self, message_id: int) -> None:
        self._last = max(self._last, message_id)

    def reserve(self, count: int, ms: int) -> range:
        first = max(first_id_at(ms), self._last + 1)
        first += (self._cluster.node.number - first) % MAX_NODES
        ids = range(first, first + count * MAX_NODES, MAX_NODES)
        self._last = ids[-1]
        return ids
