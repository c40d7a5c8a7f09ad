"""Grouped commits: each transaction takes all that arrived during the last one."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from itertools import chain
from time import monotonic

from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.batch import Written, is_stored, write_batch
from messaging.clock import MessageIds
from messaging.commit_metrics import count_commit
from messaging.desk.ledger import Ledger
from messaging.feed import Feed
from messaging.hub import Hub
from messaging.posts import Post, PostQueue, Scope
from messaging.rosters import Rosters
from messaging.turns import Turn
from protocol.errors import Refused, Status
from protocol.replies import Sent
from storage.cluster.membership import Cluster
from storage.database import (
    DATABASE_ERRORS,
    Database,
    driver_error,
    is_conflict,
    is_disk_full,
    is_locked_out,
    is_unreachable,
)

log = logging.getLogger(__name__)

_MAX_KNOWN_CHATS = 100_000
_MAX_REPEATS = 5
_BUSY_SPACING_SECONDS = 0.005
_MAX_SPACING_SECONDS = 0.02
_LOOK_AGAIN_SECONDS = 0.25
_FAILURES = (*DATABASE_ERRORS, TimeoutError)


class _BadBatch(Exception):
    """A statement failed, so nothing was written, and one post may be to blame."""


class Committer:
    def __init__(
        self,
        database: Database,
        cluster: Cluster,
        ids: MessageIds,
        hub: Hub,
        rosters: Rosters,
        on_turn: Callable[[Turn], None],
        open_ledger: Callable[[AsyncConnection], Ledger],
        on_support: Callable[[Ledger], None],
    ) -> None:
        self._database = database
        self._cluster = cluster
        self._ids = ids
        self._hub = hub
        self._rosters = rosters
        self._on_turn = on_turn
        self._open_ledger = open_ledger
        self._on_support = on_support
        self._queue = PostQueue()
        self._batch: list[Post] = []
        self._batch_ended = asyncio.Event()
        self._known_chats: set[str] = set()
        self._worker: asyncio.Task[None] | None = None
        cluster.bus.gap_watchers.append(self.forget_all_chats)

    @property
    def backlog(self) -> int:
        return len(self._queue) + len(self._batch)

    def submit(self, post: Post) -> None:
        """A sender's posts commit in the order submitted. Raises Refused when the queue is full."""
        self._queue.put(post)
        if self._worker is None:
            self._worker = asyncio.create_task(self._work())

    def forget_chats(self, keys: Iterable[str]) -> None:
        self._known_chats.difference_update(keys)

    def forget_all_chats(self) -> None:
        self._known_chats.clear()

    async def finish_posts_of(self, origin: Feed) -> None:
        while any(post.origin is origin for post in chain(self._batch, self._queue)):
            await self._batch_ended.wait()

    async def drain(self) -> None:
        if self._worker is not None:
            await self._worker

    async def _work(self) -> None:
        try:
            while self._queue:
                started = monotonic()
                batch = self._batch = self._queue.take_batch()
                try:
                    await self._commit(batch)
                finally:
                    self._batch = []
                    self._batch_ended.set()
                    self._batch_ended.clear()
                # Under steady load, fewer and fuller commits cost less. A lone sender never waits.
                pause = started + self._spacing() - monotonic()
                if pause > 0 and (self._queue or len(batch) > 1) and not self._queue.is_behind:
                    await asyncio.sleep(pause)
        finally:
            self._worker = None

    def _spacing(self) -> float:
        """More nodes each get a smaller share of the same traffic, and so gather for longer."""
        return min(_BUSY_SPACING_SECONDS * len(self._cluster.nodes), _MAX_SPACING_SECONDS)

    async def _commit(self, posts: list[Post]) -> None:
        started = monotonic()
        try:
            written = await self._write(posts)
        except Exception as error:
            if isinstance(error, _BadBatch) and len(posts) > 1:
                middle = len(posts) // 2
                await self._commit(posts[:middle])
                await self._commit(posts[middle:])
                return
            cause = error.__cause__ if isinstance(error, _BadBatch) and error.__cause__ else error
            if isinstance(cause, Refused):
                posts[0].report(cause)
                return
            self._fail(posts, cause)
        else:
            count_commit(written, monotonic() - started)
            self._publish(written)

    def _fail(self, posts: list[Post], cause: BaseException) -> None:
        facts = len(posts), driver_error(cause)
        if is_disk_full(cause):
            reason = "the database's disk is full"
            log.error("Could not store %d messages. Free some space on the disk: %s", *facts)
        else:
            reason, is_fault = "the message could not be stored", not isinstance(cause, _FAILURES)
            log.error("Could not store %d messages: %s", *facts, exc_info=is_fault)
        for post in posts:
            post.report(Refused(Status.SERVER_ERROR, reason))

    async def _write(self, posts: list[Post]) -> Written:
        failures, is_shared = 0, self._cluster.is_shared
        while True:
            is_writing, written = False, None
            try:
                async with (
                    asyncio.timeout(self._database.patience),
                    self._database.transaction(
                        reads_latest=is_shared, holds_writes=True
                    ) as connection,
                ):
                    is_writing = True
                    written = await write_batch(
                        Scope(connection, self._rosters),
                        posts,
                        self._ids,
                        self._known_chats,
                        self._open_ledger,
                        look_for_resends=failures > 0,
                        is_shared=is_shared,
                    )
            except Exception as error:
                failures += 1
                if not is_writing or is_disk_full(error) or is_locked_out(error):
                    raise
                is_late = isinstance(error, TimeoutError)
                may_repeat = is_conflict(error) or is_unreachable(error)
                if written is not None and not is_conflict(error):
                    # The trip with the COMMIT failed. Only a message can tell if it took effect.
                    if not written.stored:
                        raise
                    if await self._is_stored(written):
                        return written
                    may_repeat |= is_late
                if may_repeat and failures <= _MAX_REPEATS:
                    continue
                if is_late:
                    raise
                raise _BadBatch from error
            else:
                return written

    async def _is_stored(self, written: Written) -> bool:
        """Waits a while for a database that is restarting."""
        async with asyncio.timeout(self._database.patience):
            while True:
                try:
                    async with self._database.engine.connect() as connection:
                        return await is_stored(connection, written)
                except DATABASE_ERRORS:
                    if self._database.is_sqlite:
                        raise
                await asyncio.sleep(_LOOK_AGAIN_SECONDS)

    def _publish(self, written: Written) -> None:
        if len(self._known_chats) > _MAX_KNOWN_CHATS:
            self._known_chats.clear()
        self._known_chats |= written.new_chats
        for post, result in written.results.items():
            post.report(result)
            if post.origin and isinstance(result, Sent):
                post.origin.repeat_recall(result)
        for post, sequences in zip(written.stored, written.sequences, strict=True):
            self._hub.deliver(
                post.message, len(post.body), sequences, post.origin, opens_turn=bool(post.opens)
            )
        self._hub.announce()
        for post in written.stored:
            if post.opens:
                self._on_turn(post.opens)
        if written.ledger:
            self._on_support(written.ledger)
