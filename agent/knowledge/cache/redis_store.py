"""Entries in Redis. Nothing here raises or waits long: when Redis is away, it holds nothing."""

import asyncio
import logging
from contextlib import suppress

from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

log = logging.getLogger(__name__)

_READ_SECONDS = 0.05
_WRITE_SECONDS = 1.0
_ERASE_SECONDS = 5.0
_PROBE_SECONDS = 0.5
_CONNECTIONS = 16
_MAX_UNSENT = 1000
_FAILURES = (RedisError, OSError)


class RedisStore:
    def __init__(self, url: str) -> None:
        # RESP2 is what every version of Redis and Valkey speaks.
        pool = BlockingConnectionPool.from_url(
            url, max_connections=_CONNECTIONS, retry=Retry(NoBackoff(), 0), protocol=2
        )
        self._redis = Redis.from_pool(pool)
        self._unsent: dict[str, tuple[bytes, int] | None] = {}
        """With their seconds to live. None is for one to delete."""
        self._has_work = asyncio.Event()
        self._is_away = False
        self._is_warned = False
        self._writer = asyncio.create_task(self._keep_writing())

    async def get(self, key: str) -> bytes | None:
        if self._is_away:
            return None
        try:
            async with asyncio.timeout(_READ_SECONDS):
                value = await self._redis.get(key)
        except _FAILURES:
            # The writer's longer wait tells a slow Redis from a busy event loop.
            self._is_away = True
            self._has_work.set()
            return None
        return value if isinstance(value, bytes) else None

    def put(self, key: str, value: bytes, seconds: int) -> None:
        self._send(key, (value, seconds))

    def delete(self, key: str) -> None:
        self._send(key, None)

    async def erase(self, prefix: str) -> None:
        """What it cannot reach now expires by itself."""
        self._unsent = {k: v for k, v in self._unsent.items() if not k.startswith(prefix)}
        with suppress(*_FAILURES):
            async with asyncio.timeout(_ERASE_SECONDS):
                if keys := [key async for key in self._redis.scan_iter(f"{prefix}*", 1000)]:
                    await self._redis.unlink(*keys)

    async def close(self) -> None:
        self._writer.cancel()
        await asyncio.wait([self._writer])
        with suppress(*_FAILURES):
            if self._unsent and not self._is_away:
                await self._write()
        with suppress(*_FAILURES):
            await self._redis.aclose()

    def _send(self, key: str, entry: tuple[bytes, int] | None) -> None:
        if len(self._unsent) < _MAX_UNSENT:
            self._unsent[key] = entry
            self._has_work.set()

    async def _keep_writing(self) -> None:
        while True:
            try:
                if self._is_away:
                    await asyncio.sleep(_PROBE_SECONDS)
                await self._write()
            except _FAILURES as error:
                if not self._is_warned:
                    log.warning("Searches are cached in memory alone. Redis failed: %s", error)
                self._is_away = self._is_warned = True
                continue
            if self._is_warned:
                log.info("Redis is back.")
            self._is_away = self._is_warned = False
            if not self._unsent:
                self._has_work.clear()
                await self._has_work.wait()

    async def _write(self) -> None:
        unsent, self._unsent = self._unsent, {}
        async with asyncio.timeout(_WRITE_SECONDS), self._redis.pipeline(False) as pipeline:
            pipeline.ping()
            for key, entry in unsent.items():
                if entry:
                    pipeline.set(key, entry[0], ex=entry[1])
                else:
                    pipeline.unlink(key)
            await pipeline.execute()
