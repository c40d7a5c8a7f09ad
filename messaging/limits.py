"""Rate limits, as token buckets that one node keeps for itself."""

from collections import OrderedDict
from time import monotonic

from protocol.errors import Refused, Status

MAX_KEYS = 100_000


class RateLimit:
    def __init__(self, what: str, *, per_second: float, burst: int, enabled: bool) -> None:
        self._what = what
        self._cost = 1 / per_second if enabled else 0
        self._credit = burst * self._cost
        self._paid_until: OrderedDict[str, float] = OrderedDict()

    def spend(self, key: str, uses: int = 1) -> None:
        """Count the uses, or raise Refused."""
        if self.borrow(key, uses):
            self.refund(key, uses)
            raise self._refusal()

    def borrow(self, key: str, uses: int = 1) -> float:
        """Count the uses whatever the limit, and return the seconds to wait for them."""
        if not self._cost:
            return 0
        now, buckets = monotonic(), self._paid_until
        buckets[key] = paid_until = max(buckets.get(key, now), now) + uses * self._cost
        buckets.move_to_end(key)
        if len(buckets) > MAX_KEYS:
            buckets.popitem(last=False)
        # Rounded, or the last use of a burst could fail by a float's error.
        return max(round(paid_until - now - self._credit, 6), 0)

    def refund(self, key: str, uses: int = 1) -> None:
        if key in self._paid_until:
            self._paid_until[key] -= uses * self._cost

    def _owe_at_least(self, key: str, seconds: float) -> None:
        if key in self._paid_until:
            self._paid_until[key] = max(self._paid_until[key], monotonic() + seconds)

    def _refusal(self) -> Refused:
        return Refused(Status.RATE_LIMITED, f"Too many {self._what}. Try again later.")
