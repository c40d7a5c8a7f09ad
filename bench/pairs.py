"""The load that every chat server gets: pairs that send 100-byte texts, one in flight in each.

A message counts when its receiver holds the text, and the stored rows are counted afterwards.
"""

import asyncio
import random
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import NamedTuple, Protocol

from bench.measure import cpu_seconds, percentile_ms

_WARM_UP_SECONDS = 2
_CONNECTING_AT_ONCE = 50
_MOST_SECONDS_TO_SETTLE = 20
_IDLE_SHARE = 0.15


class Chatter(Protocol):
    on_text: Callable[[str], None]
    transport: asyncio.Transport

    @property
    def user_id(self) -> str: ...

    def say(self, user_id: str, text: str) -> None: ...


class System(Protocol):
    """A running chat server, with whatever it stores in."""

    @property
    def processes(self) -> Mapping[str, Sequence[int]]:
        """Whose CPU counts, by the name of each part."""

    async def connect(self, transport: str, number: int) -> Chatter:
        """As the user of this number, who is made if new."""

    def count_stored(self) -> int: ...


class Figures(NamedTuple):
    micros: dict[str, float]
    """CPU per message, by part."""
    per_second: float
    p99_ms: float

    @property
    def cpu(self) -> float:
        return sum(self.micros.values())


class Pair:
    """Starts at once, and sends at most once in each `beat`."""

    def __init__(self, sender: Chatter, receiver: Chatter, waits: list[float], beat: float) -> None:
        self.is_running = True
        self.delivered = 0
        self.finished: asyncio.Future[None] = asyncio.Future()
        self._sender, self._receiver = sender, receiver
        self._waits, self._beat = waits, beat
        self._due = perf_counter() + random.Random(sender.user_id).random() * beat
        receiver.on_text = self._received
        self._send_when_due()

    def _send_when_due(self) -> None:
        if (early := self._due - perf_counter()) > 0:
            asyncio.get_running_loop().call_later(early, self._send)
        else:
            self._send()

    def _send(self) -> None:
        self._text = f"{self.delivered:08} ".ljust(100, "x")
        self._sent_at = perf_counter()
        self._due = max(self._due + self._beat, self._sent_at)
        self._sender.say(self._receiver.user_id, self._text)

    def _received(self, text: str) -> None:
        if self.finished.done():
            return
        if text != self._text:
            self.finished.set_exception(RuntimeError("a message came twice or out of order"))
            return
        self._waits.append(perf_counter() - self._sent_at)
        self.delivered += 1
        if self.is_running:
            self._send_when_due()
        else:
            self.finished.set_result(None)


async def stop(pairs: Sequence[Pair]) -> None:
    """Returns once their last messages have arrived."""
    for pair in pairs:
        pair.is_running = False
    await asyncio.wait_for(asyncio.gather(*(pair.finished for pair in pairs)), 60)


async def connect_all(system: System, transport: str, users: range) -> list[Chatter]:
    room = asyncio.Semaphore(_CONNECTING_AT_ONCE)

    async def connect(number: int) -> Chatter:
        async with room:
            return await system.connect(transport, number)

    return await asyncio.gather(*map(connect, users))


def _used(system: System) -> dict[str, float]:
    return {part: sum(map(cpu_seconds, pids)) for part, pids in system.processes.items()}


async def settle(system: System) -> None:
    """Waits a while for what a start, or the last measurement, left it to do."""
    for _ in range(_MOST_SECONDS_TO_SETTLE):
        before = _used(system)
        await asyncio.sleep(1)
        if all(now - before[part] < _IDLE_SHARE for part, now in _used(system).items()):
            return


async def measure(
    system: System, transport: str, users: range, seconds: float, rate: float = 0
) -> Figures:
    """Each user of the first half writes to one of the second. With no `rate`, without a pause."""
    chatters = await connect_all(system, transport, users)
    stored_before, count = system.count_stored(), len(chatters) // 2
    await settle(system)
    waits: list[float] = []
    beat = count / rate if rate else 0
    pairs = [Pair(chatters[n], chatters[count + n], waits, beat) for n in range(count)]

    await asyncio.sleep(_WARM_UP_SECONDS)
    waits.clear()
    started, before = perf_counter(), _used(system)
    await asyncio.sleep(seconds)
    elapsed, after, timed = perf_counter() - started, _used(system), waits.copy()
    await stop(pairs)
    for chatter in chatters:
        chatter.transport.close()
    delivered, stored = sum(pair.delivered for pair in pairs), system.count_stored() - stored_before
    if stored != delivered:
        raise RuntimeError(f"{delivered} messages were delivered, but {stored} are stored")
    return Figures(
        {part: (after[part] - before[part]) / len(timed) * 1e6 for part in before},
        len(timed) / elapsed,
        percentile_ms(timed, 0.99),
    )
