"""Grouped commits: each transaction takes all that arrived during the last one."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from itertools import chain
from time import monotonic

from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.batch import Written, write_batch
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
from storage.database import DATABASE_ERRORS, Database, driver_error, is_conflict

log = logging.getLogger(__name__)

_MAX_KNOWN_CHATS = 100_000
_MAX_CONFLICTS = 5
_BUSY_SPACING_SECONDS = 0.005


class _BadBatch(Exception):
    """A statement failed, so nothing was written, and one post may be to blame."""


class Committer:
    def __init__(
        self,
        database: Database,
        ids: MessageIds,
        hub: Hub,
        rosters: Rosters,
        on_turn: Callable[[Turn], None],
        open_ledger: Callable[[AsyncConnection], Ledger],
        on_support: Callable[[Ledger], None],
    ) -> None:
        self._database = database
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
                self._batch = self._queue.take_batch()
                try:
                    await self._commit(self._batch)
                finally:
                    self._batch = []
                    self._batch_ended.set()
                    self._batch_ended.clear()
                # Under steady load, fewer and fuller commits cost less. A lone sender never waits.
                pause = started + _BUSY_SPACING_SECONDS - monotonic()
                if pause > 0 and self._queue and not self._queue.is_behind:
                    await asyncio.sleep(pause)
        finally:
            self._worker = None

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
            log.error(
                "Could not store %d messages: %s",
                len(posts),
                driver_error(cause),
                exc_info=not isinstance(cause, DATABASE_ERRORS),
            )
            for post in posts:
                post.report(Refused(Status.SERVER_ERROR, "the message could not be stored"))
        else:
            count_commit(written, monotonic() - started)
            self._publish(written)

    async def _write(self, posts: list[Post]) -> Written:
        conflicts = 0
        while True:
            is_writing = False
            try:
                async with self._database.transaction() as connection:
                    is_writing = True
                    written = await write_batch(
                        Scope(connection, self._rosters),
                        posts,
                        self._ids,
                        self._known_chats,
                        self._open_ledger,
                        look_for_resends=conflicts > 0,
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
