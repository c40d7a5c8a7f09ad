"""Rate limits that hold for the whole cluster.

Each node also keeps its own count, which is all there is on one server or while Redis is away.
Redis sees only keyed digests of who is counted.
"""

import asyncio
import hmac
from functools import partial

from cachetools import LRUCache

from messaging.limits import MAX_KEYS, RateLimit
from storage.cluster.bus import Bus
from storage.cluster.debts import Debts

# Shares of a burst that `spend` has counted here and not yet in Redis.
_TELL_AT = 1 / 200
_LAG_AT = 1 / 20


class SharedLimits:
    def __init__(self, bus: Bus, secret: str, *, enabled: bool) -> None:
        self.enabled = enabled
        self.debts = Debts(bus)
        self._secret = secret.encode()

    def make(self, what: str, *, per_second: float, burst: int, kind: str = "") -> "SharedLimit":
        """`kind` tells apart limits that are otherwise alike."""
        name = f"{what} {kind} {per_second} {burst}".encode()
        salt = hmac.digest(self._secret, name, "sha256")
        return SharedLimit(what, per_second, burst, self, salt)


class SharedLimit(RateLimit):
    """`claim` is exact, and waits for Redis. `spend` does not wait, so nodes can run over together.

    What they run over by is owed, and puts off the next use.
    """

    def __init__(
        self, what: str, per_second: float, burst: int, limits: SharedLimits, salt: bytes
    ) -> None:
        super().__init__(what, per_second=per_second, burst=burst, enabled=limits.enabled)
        self._burst = burst
        self._debts = limits.debts
        self._salt = salt
        self._untold: LRUCache[str, int] = LRUCache(MAX_KEYS)
        self._telling: dict[str, asyncio.Future[int]] = {}

    async def claim(self, key: str) -> None:
        """Count one use, or raise Refused."""
        super().spend(key)
        if self._is_shared:
            most = self._ms(self._burst)
            if await self._debts.add(self._digest(key), self._ms(1), most) > most:
                self.refund(key)
                raise self._refusal()

    def give_back(self, key: str) -> None:
        """Undoes a `claim`."""
        self.refund(key)
        if self._is_shared:
            self._debts.add(self._digest(key), -self._ms(1))

    def spend(self, key: str, uses: int = 1) -> None:
        super().spend(key, uses)
        if self._is_shared:
            self._untold[key] = self._untold.get(key, 0) + uses
            self._tell(key)

    def lag_of(self, key: str) -> asyncio.Future[int] | None:
        """What to wait for before the next `spend`, if this key is outrunning Redis."""
        telling = self._telling.get(key)
        return telling if telling and self._untold.get(key, 0) >= self._burst * _LAG_AT else None

    @property
    def _is_shared(self) -> bool:
        return bool(self._cost) and self._debts.are_kept

    def _tell(self, key: str) -> None:
        if key not in self._telling and self._untold.get(key, 0) >= self._burst * _TELL_AT:
            self._telling[key] = self._debts.add(self._digest(key), self._ms(self._untold.pop(key)))
            self._telling[key].add_done_callback(partial(self._learn, key))

    def _learn(self, key: str, debt_ms: asyncio.Future[int]) -> None:
        del self._telling[key]
        self._owe_at_least(key, (debt_ms.result() + self._ms(self._untold.get(key, 0))) / 1000)
        self._tell(key)

    def _ms(self, uses: int) -> int:
        return round(uses * self._cost * 1000)

    def _digest(self, key: str) -> str:
        return hmac.digest(self._salt, key.encode(errors="replace"), "sha256").hex()[:32]
