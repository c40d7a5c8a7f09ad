"""What each spender owes to a rate limit, kept in Redis for all the nodes.

A debt is the time until it is paid off, stored as the life of an empty key. So it falls by itself,
and no node's clock is read. All that is added during one round trip goes out in the next.
"""

import asyncio
from itertools import chain

from storage.cluster.bus import Bus

_ANY = 2**50
_MAX_WAITING = 10_000
_ADD = """
local debts = {}
for i, key in ipairs(KEYS) do
    local debt = math.max(redis.call('PTTL', key), 0) + ARGV[2 * i - 1]
    if debt <= 0 then
        redis.call('DEL', key)
    elseif debt <= tonumber(ARGV[2 * i]) then
        redis.call('SET', key, '', 'PX', string.format('%d', debt))
    end
    debts[i] = debt
end
return debts
"""


class Debts:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._waiting: list[tuple[str, tuple[int, int], asyncio.Future[int]]] = []
        self._worker: asyncio.Task[None] | None = None

    @property
    def are_kept(self) -> bool:
        return self._bus.is_open and not self._bus.is_down

    def add(self, key: str, ms: int, most_ms: int = _ANY) -> asyncio.Future[int]:
        """Gives the sum, which is kept unless it is over `most_ms`. 0 if Redis does not answer."""
        total = asyncio.Future[int]()
        if len(self._waiting) < _MAX_WAITING:
            self._waiting.append((f"owes:{key}", (ms, most_ms), total))
            self._worker = self._worker or asyncio.create_task(self._work())
        else:
            total.set_result(0)
        return total

    async def _work(self) -> None:
        try:
            while self._waiting:
                keys, amounts, totals = zip(*self._waiting, strict=True)
                self._waiting = []
                debts = await self._bus.evaluate(_ADD, keys, list(chain(*amounts)))
                for total, debt in zip(totals, debts or [0] * len(keys), strict=True):
                    if not total.done():
                        total.set_result(debt)
        finally:
            self._worker = None
