"""Rate limits, as token buckets."""

from time import monotonic

from protocol.errors import Refused, Status

_MAX_KEYS = 100_000


class RateLimit:
    def __init__(self, what: str, *, per_second: float, burst: int, enabled: bool) -> None:
        self._what = what
        self._cost = 1 / per_second if enabled else 0
        self._credit = burst * self._cost
        self._paid_until: dict[str, float] = {}

    def spend(self, key: str) -> None:
        """Count one use, or raise Refused."""
        if not self._cost:
            return
        now = monotonic()
        paid_until = max(self._paid_until.get(key, now), now) + self._cost
        if paid_until - now > self._credit:
            raise Refused(Status.RATE_LIMITED, f"Too many {self._what}. Try again shortly.")
        if len(self._paid_until) >= _MAX_KEYS:
            self._paid_until.clear()
        self._paid_until[key] = paid_until
