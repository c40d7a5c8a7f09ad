"""Grouped commits: each transaction takes all that arrived during the last one."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from time import monotonic

from messaging.batch import Post, Written, write_batch
from messaging.clock import MessageIds
from messaging.feed import Feed
from messaging.hub import Hub
from messaging.turns import Turn
from protocol.errors import Refused, Status
from storage.database import DATABASE_ERRORS, Database, driver_error, is_conflict

log = logging.getLogger(__name__)

_MAX_BATCH_POSTS = 500
_MAX_BATCH_BYTES = 2 * 2**20
_MAX_QUEUED_POSTS = 50_000
_MAX_QUEUED_BYTES = 128 * 2**20
_MAX_CONFLICTS = 5
_BUSY_SPACING_SECONDS = 0.005


class _BadBatch(Exception):
    """A statement failed, so nothing was written, and one post may be to blame."""


class Committer:
    def __init__(
        self, database: Database, ids: MessageIds, hub: Hub, on_turn: Callable[[Turn], None]
    ) -> None:
        self._database = database
        self._ids = ids
        self._hub = hub
        self._on_turn = on_turn
        self._queue: deque[Post] = deque()
        self._queued_bytes = 0
        self._worker: asyncio.Task[None] | None = None

    def submit(self, post: Post) -> None:
        """Posts commit in the order submitted. Raises Refused when the queue is full."""
        if len(self._queue) >= _MAX_QUEUED_POSTS or self._queued_bytes >= _MAX_QUEUED_BYTES:
            raise Refused(Status.RATE_LIMITED, "the database is behind")
        self._queue.append(post)
        self._queued_bytes += len(post.body)
        if self._worker is None:
            self._worker = asyncio.create_task(self._work())

    async def drain(self) -> None:
        if self._worker is not None:
            await self._worker

    async def _work(self) -> None:
        try:
            while self._queue:
                started = monotonic()
                await self._commit(self._next_batch())
                # Under steady load, fewer and fuller commits cost less. A lone sender never waits.
                pause = started + _BUSY_SPACING_SECONDS - monotonic()
                if pause > 0 and 0 < len(self._queue) < _MAX_BATCH_POSTS:
                    await asyncio.sleep(pause)
        finally:
            self._worker = None

    def _next_batch(self) -> list[Post]:
        batch: list[Post] = []
        size = 0
        while self._queue and len(batch) < _MAX_BATCH_POSTS and size < _MAX_BATCH_BYTES:
            batch.append(post := self._queue.popleft())
            size += len(post.body)
        self._queued_bytes -= size
        return batch

    async def _commit(self, posts: list[Post]) -> None:
        try:
            written = await self._write(posts)
        except Exception as error:
            if isinstance(error, _BadBatch) and len(posts) > 1:
                middle = len(posts) // 2
                await self._commit(posts[:middle])
                await self._commit(posts[middle:])
                return
            cause = error.__cause__ if isinstance(error, _BadBatch) and error.__cause__ else error
            log.error(
                "Could not store %d messages: %s",
                len(posts),
                driver_error(cause),
                exc_info=not isinstance(cause, DATABASE_ERRORS),
            )
            for post in posts:
                post.report(Refused(Status.SERVER_ERROR, "the message could not be stored"))
        else:
            self._publish(written)

    async def _write(self, posts: list[Post]) -> Written:
        conflicts = 0
        while True:
            is_writing = False
            try:
                async with self._database.transaction() as connection:
                    is_writing = True
                    written = await write_batch(
                        connection, posts, self._ids, look_for_resends=conflicts > 0
                    )
                    is_writing = False
                return written
            except Exception as error:
                # A failed COMMIT may have taken effect, so it is never repeated.
                if not is_writing:
                    raise
                conflicts += 1
                if not is_conflict(error) or conflicts > _MAX_CONFLICTS:
                    raise _BadBatch from error

    def _publish(self, written: Written) -> None:
        for post, result in written.results.items():
            post.report(result)
        sequences = written.heads
        touched: set[Feed] = set()
        for post in written.stored:
            for user_id in post.recipients:
                sequences[user_id] = sequence = sequences[user_id] + 1
                for feed in self._hub.feeds_of(user_id):
                    feed.add(sequence, post.message, len(post.body), post.origin)
                    touched.add(feed)
        for feed in touched:
            feed.announce()
        for post in written.stored:
            if post.opens:
                self._on_turn(post.opens)
