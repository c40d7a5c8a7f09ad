"""The bus's wire: Redis's pub/sub, with a channel for each node and one for all.

Each user who is online has a key, with a bit set for each node that they are on. What was queued
during one round goes out in the next, as one lookup and one bundle for each node. The link is
either whole or started over: subscribe, register every user, then report the gap.
"""

import asyncio
import logging
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from time import monotonic
from typing import Any, TypeAlias

from msgspec import Raw
from msgspec.msgpack import encode
from redis.asyncio import Redis
from redis.asyncio.client import PubSub
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from storage.errors import PlainError

log = logging.getLogger(__name__)

Target: TypeAlias = int | tuple[str, ...] | None
"""A node's number, the nodes of some users, or every node."""

_BEAT_SECONDS = 1
_SILENT_SECONDS = 5
_RETRY_SECONDS = 0.25
_SCRIPT_SECONDS = 1
_QUIET_SECONDS = 60
_REGISTER_SECONDS = 600
_KEY_SECONDS = 3 * _REGISTER_SECONDS
_USERS_A_ROUND = 1000
_MAX_MOVED = 100_000
_MAX_QUEUED_BYTES = 64 * 2**20
_FAILURES = (RedisError, OSError)
# A key names its user, so it goes with their last connection.
_LEAVE = """for _, key in ipairs(KEYS) do
  redis.call('SETBIT', key, ARGV[1], 0)
  if redis.call('BITCOUNT', key) == 0 then redis.call('DEL', key) end
end"""


class _StartOver(PlainError, ConnectionError):
    pass


def client_of(url: str) -> Redis:
    # RESP2 is what every version of Redis and Valkey speaks.
    return Redis.from_url(url, retry=Retry(NoBackoff(), 0), protocol=2)


def prefix_of(redis: Redis, database_name: str) -> str:
    """Channels, unlike keys, are shared by all of a server's databases."""
    return f"feida:{redis.connection_pool.connection_kwargs.get('db', 0)}:{database_name}:"


class RedisLink:
    def __init__(
        self,
        url: str,
        database_name: str,
        number: int,
        hear: Callable[[bytes, bool], None],
        on_return: Callable[[], None],
    ) -> None:
        self._redis = client_of(url)
        self._prefix = prefix_of(self._redis, database_name)
        self._number = number
        self._former_numbers: set[int] = set()
        self._hear = hear
        self._on_return = on_return
        self.is_up = False
        self.first_try = asyncio.Event()
        self._users: set[str] = set()
        self._moved: set[str] = set()
        self._queue: list[tuple[Target, Raw]] = []
        self._queued_bytes = 0
        self._has_work = asyncio.Event()
        self._next_round = asyncio.Event()
        """Set when what is queued now has gone out, or has been given up."""
        self._must_restart = self._is_closed = False
        self._quiet_until = 0.0
        self._task = asyncio.create_task(self._keep_up())

    def put(self, target: Target, note: Raw) -> None:
        if not self.is_up or self._must_restart:
            return
        self._queued_bytes += len(note)
        self._must_restart = self._queued_bytes > _MAX_QUEUED_BYTES
        self._queue.append((target, note))
        self._has_work.set()

    async def evaluate(self, script: str, keys: Sequence[str], numbers: Sequence[int]) -> Any:
        if not self.is_up:
            return None
        arguments: list[str | int] = [*(self._prefix + key for key in keys), *numbers]
        try:
            async with asyncio.timeout(_SCRIPT_SECONDS):
                return await self._redis.eval(script, len(keys), *arguments)
        except Exception as error:  # Whoever waits for the result would wait for good.
            if monotonic() > self._quiet_until:
                log.warning("Redis failed, so this node counts limits alone: %s", error)
                self._quiet_until = monotonic() + _QUIET_SECONDS
            return None

    async def attach(self, user_id: str) -> None:
        self._users.add(user_id)
        self._moved.add(user_id)
        self._has_work.set()
        if self.is_up:
            await self._next_round.wait()

    def detach(self, user_id: str) -> None:
        self._users.discard(user_id)
        self._moved.add(user_id)
        self._has_work.set()

    async def forget(self, user_id: str) -> None:
        with suppress(*_FAILURES):
            async with asyncio.timeout(_SILENT_SECONDS):
                await self._redis.delete(self._key(user_id))

    def renumber(self, number: int) -> None:
        if number != self._number:
            self._former_numbers.add(self._number)
            self._number, self._must_restart = number, True
            self._has_work.set()

    async def close(self) -> None:
        if self.is_up:
            self._has_work.set()
            await self._next_round.wait()
        self._is_closed = True
        self._task.cancel()
        await asyncio.wait([self._task])
        self._former_numbers.add(self._number)
        with suppress(*_FAILURES):
            if self.is_up:
                await self._give_back_numbers()
        with suppress(*_FAILURES):
            await self._redis.aclose()

    async def _keep_up(self) -> None:
        is_warned = False
        while not self._is_closed:
            try:
                # This fails too, if it has to say goodbye over TLS to a Redis that is hung.
                await self._redis.connection_pool.disconnect()
                async with self._redis.pubsub() as inbox:
                    await self._start_over(inbox)
                    if is_warned:
                        log.warning("Redis is back, and this node is in touch with the others.")
                    is_warned = False
                    await self._listen_and_send(inbox)
            except Exception as error:
                if not (is_warned or self._is_closed):
                    fault = None if isinstance(error, _FAILURES) else error
                    log.warning("Redis failed, so pushes are late: %s", error, exc_info=fault)
                is_warned = True
            self.is_up = False
            self._take_round()[1].set()
            if len(self._moved) > _MAX_MOVED:
                self._moved.clear()  # Those here are registered anyway, and other keys expire.
            self.first_try.set()
            await asyncio.sleep(_RETRY_SECONDS)

    async def _listen_and_send(self, inbox: PubSub) -> None:
        """Until one fails. After a failed TaskGroup, Python 3.11.2's timeouts end the task."""
        both = [asyncio.create_task(self._listen(inbox)), asyncio.create_task(self._keep_sending())]
        try:
            ended, _ = await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            # redis-py's `wait_for` can swallow a cancellation, which would leave this node deaf.
            self._must_restart = True
            self._has_work.set()
            for task in both:
                task.cancel()
            await asyncio.gather(*both, return_exceptions=True)

    async def _start_over(self, inbox: PubSub) -> None:
        self._must_restart = False
        await self._give_back_numbers()
        async with asyncio.timeout(_SILENT_SECONDS):
            await inbox.subscribe(self._channel(self._number), self._channel(None))
            for _ in inbox.channels:
                await inbox.get_message(timeout=None)
            await self._redis.set(self._channel(self._number), b"", ex=_KEY_SECONDS)
        self._moved |= self._users
        while self._moved:
            await self._send([], self._take_moved(_USERS_A_ROUND))
        self.is_up = True
        if self.first_try.is_set():
            self._on_return()
        self.first_try.set()

    async def _give_back_numbers(self) -> None:
        """One may have gone to another node meanwhile, whose users' bits this one then cleared.

        That node finds its key gone, and registers them again.
        """
        if former := set(self._former_numbers):
            async with asyncio.timeout(_SILENT_SECONDS):
                await self._redis.delete(*map(self._channel, former))
            self._former_numbers -= former

    async def _listen(self, inbox: PubSub) -> None:
        to_all = self._channel(None).encode()
        while True:
            async with asyncio.timeout(_SILENT_SECONDS):
                message = await inbox.get_message(timeout=None)
            if message and message["type"] == "message" and message["data"]:
                self._hear(message["data"], message["channel"] == to_all)

    async def _keep_sending(self) -> None:
        beat_at, registered_at = 0.0, monotonic()
        stale: list[str] = []
        while not (self._must_restart or self._is_closed):
            if monotonic() - registered_at > _REGISTER_SECONDS:
                stale, registered_at = list(self._users), monotonic()
            if monotonic() - beat_at > _BEAT_SECONDS:
                await self._beat()
                beat_at = monotonic()
                self._moved.update(stale[-_USERS_A_ROUND:])
                del stale[-_USERS_A_ROUND:]
            self._has_work.clear()
            queue, sent = self._take_round()
            try:
                await self._send(queue, self._take_moved(len(self._moved)))
            finally:
                sent.set()
            with suppress(TimeoutError):
                async with asyncio.timeout(_BEAT_SECONDS):
                    await self._has_work.wait()
        raise _StartOver("this node fell behind, or was given another number")

    async def _beat(self) -> None:
        """Gives the listener something to hear, and notices a Redis that was emptied."""
        own = self._channel(self._number)
        async with asyncio.timeout(_SILENT_SECONDS), self._redis.pipeline(False) as pipeline:
            pipeline.publish(own, b"")
            pipeline.expire(own, _KEY_SECONDS)
            _, is_known = await pipeline.execute()
        if not is_known:
            raise _StartOver("it was emptied, or another node has used this one's number")

    def _take_round(self) -> tuple[list[tuple[Target, Raw]], asyncio.Event]:
        taken = self._queue, self._next_round
        self._queue, self._queued_bytes, self._next_round = [], 0, asyncio.Event()
        return taken

    def _take_moved(self, most: int) -> list[str]:
        return [self._moved.pop() for _ in range(min(most, len(self._moved)))]

    async def _send(self, queue: list[tuple[Target, Raw]], moved: list[str]) -> None:
        wanted = {*chain.from_iterable(to for to, _ in queue if isinstance(to, tuple))}
        async with asyncio.timeout(_SILENT_SECONDS), self._redis.pipeline(False) as pipeline:
            for user_id in moved:
                if user_id in self._users:
                    pipeline.setbit(self._key(user_id), self._number, 1)
                    pipeline.expire(self._key(user_id), _KEY_SECONDS)
            if left := [self._key(each) for each in moved if each not in self._users]:
                pipeline.eval(_LEAVE, len(left), *left, self._number)
            if wanted:
                pipeline.mget(list(map(self._key, wanted)))
            found = await pipeline.execute()
            places = dict(zip(wanted, found[-1] if wanted else (), strict=True))
            for number, notes in self._bundles(queue, places).items():
                pipeline.publish(self._channel(number), encode((self._number, notes)))
            await pipeline.execute()

    def _bundles(
        self, queue: list[tuple[Target, Raw]], places: dict[str, bytes | None]
    ) -> dict[int | None, list[Raw]]:
        bundles: dict[int | None, list[Raw]] = {}
        for target, note in queue:
            numbers: Iterable[int | None]
            if isinstance(target, tuple):
                numbers = {n for each in target for n in _numbers_in(places[each])} - {self._number}
            else:
                numbers = (target,)
            for number in numbers:
                bundles.setdefault(number, []).append(note)
        return bundles

    def _channel(self, number: int | None) -> str:
        return f"{self._prefix}{'all' if number is None else number}"

    def _key(self, user_id: str) -> str:
        return f"{self._prefix}at:{user_id}"


@lru_cache(maxsize=4096)
def _numbers_in(bits: bytes | None) -> tuple[int, ...]:
    flags = "".join(f"{byte:08b}" for byte in bits or b"")
    return tuple(number for number, flag in enumerate(flags) if flag == "1")
