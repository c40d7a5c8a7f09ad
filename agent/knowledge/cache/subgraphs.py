"""The subgraphs that searches found, for all bots: in memory, and in Redis too if there is one.

Nothing is invalidated. A key names all that its result rests on, so after a change nobody asks
for it again.
"""

from collections.abc import Callable, Hashable
from functools import cache
from hashlib import blake2b
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from cachetools import TLRUCache

from agent.knowledge.keys import digest
from agent.knowledge.keyword_index import FORMAT
from agent.knowledge.ranking.scorer import WEIGHTS
from agent.knowledge.search import Found

if TYPE_CHECKING:
    from agent.knowledge.cache.redis_store import RedisStore

SECONDS = 300
TURN_SECONDS = 600
_MAX_BYTES = 64 * 2**20
_MAX_ENTRY_BYTES = 2**18
_OVERHEAD_BYTES = 500


class Subgraph(NamedTuple):
    found: Found
    knowledge: tuple[int, ...]
    """Names the knowledge that it was found in."""


class _Held(NamedTuple):
    packed: bytes
    seconds: int


class _Memory(TLRUCache[str, _Held]):
    on_evict: Callable[[str], None] | None = None

    def popitem(self) -> tuple[str, _Held]:
        key, held = super().popitem()
        if self.on_evict:
            self.on_evict(key)
        return key, held


_decode = msgspec.msgpack.Decoder(Subgraph).decode


def key_of(bot_id: str, *parts: Hashable) -> str:
    """`parts` are plain values, which every process writes alike."""
    named = repr((_release(), parts)).encode()
    return _prefix(bot_id) + blake2b(named, digest_size=16).hexdigest()


class Subgraphs:
    def __init__(
        self,
        redis: "RedisStore | None" = None,
        max_bytes: int = _MAX_BYTES,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self._redis = redis
        self._memory = _Memory(
            max_bytes,
            lambda _, held, now: now + held.seconds,
            clock,
            lambda held: len(held.packed) + _OVERHEAD_BYTES,
        )
        if redis:  # So that a process's share of Redis has the same bound.
            self._memory.on_evict = redis.delete

    async def get(self, key: str) -> Subgraph | None:
        if held := self._memory.get(key):
            return _decode(held.packed)
        if self._redis is None or (packed := await self._redis.get(key)) is None:
            return None
        try:
            return _decode(packed)
        except ValueError:
            return None

    def put(self, key: str, subgraph: Subgraph, seconds: int = SECONDS) -> None:
        if len(packed := msgspec.msgpack.encode(subgraph)) <= _MAX_ENTRY_BYTES:
            self._memory[key] = _Held(packed, seconds)
            if self._redis:
                self._redis.put(key, packed, seconds)

    def forget(self, bot_id: str) -> None:
        """In this process."""
        prefix = _prefix(bot_id)
        for key in [key for key in self._memory if key.startswith(prefix)]:
            self._memory.pop(key, None)

    async def erase(self, bot_id: str) -> None:
        self.forget(bot_id)
        if self._redis:
            await self._redis.erase(_prefix(bot_id))

    async def close(self) -> None:
        if self._redis:
            await self._redis.close()


def _prefix(bot_id: str) -> str:
    return f"feida:subgraph:{bot_id}:"


@cache
def _release() -> int:
    """Redis outlasts an upgrade, and what the old code found must not."""
    return digest((FORMAT, Found._fields, WEIGHTS.read_bytes()))
