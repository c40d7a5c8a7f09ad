"""Erases a customer.

The first transaction ends their logins and writes a row in `erasures`. Every later step is short
and can be repeated, so after a crash any node finishes whatever that row still calls for. It does
so under a lease: the id is free afterwards, and a frozen node must not erase its next owner.
"""

import asyncio
import logging
from contextlib import suppress
from time import monotonic
from typing import Any

from msgspec import Struct
from sqlalchemy import Row, Update, delete, select, update

from agent.desk.tools import DeskTools
from agent.learning.votes_http import REFERENCE_DAYS
from agent.privacy.account import close_account, delete_accounts, unname_in_audit_log
from agent.privacy.chats import chats_of, erase_chat
from agent.privacy.copies import Copies, count_erasure
from agent.privacy.fence import person_of
from agent.privacy.files import IS_DISOWNED
from agent.privacy.groups import GroupEraser
from agent.privacy.holdings import NAMING, NAMING_IN_OTHERS, has_id
from agent.privacy.learned import Unlearning
from agent.service import Agent
from messaging.clock import now_ms
from messaging.media import Media
from messaging.periodic import rest
from messaging.records import conversation_of
from messaging.service import Messaging
from messaging.turns import TurnState
from protocol.model import MAX_INT64, Conversation
from protocol.people import setting_key
from protocol.replies import Changed, Topic
from storage.bulk import Bulk
from storage.cluster.bus import Unreachable
from storage.cluster.leases import LeaseLost, leased, takes_on
from storage.database import Database, driver_error
from storage.media_tables import uploads
from storage.paging import delete_in_pages
from storage.privacy_tables import erasures
from storage.tables import friendships, inboxes, messages, turns, user_settings, users

log = logging.getLogger(__name__)

_KEPT_MS = (REFERENCE_DAYS + 1) * 86_400_000
_RETRY_SECONDS = 30
_WAIT_FOR_NODES_SECONDS = 1
_ELSEWHERE_SECONDS = 0.25
_QUIET_WITHIN_SECONDS = 10
_LOOK_SECONDS = 0.05
_COUNT_SECONDS = 1  # The first count after an upgrade takes minutes, and an erasure will not wait.
_UNFINISHED = select(erasures).where(~erasures.c.is_finished)


class _WhatTime(Struct):
    pass


async def _tell_time(_question: _WhatTime) -> int:
    return now_ms()


class CustomerEraser:
    def __init__(
        self,
        database: Database,
        messaging: Messaging,
        media: Media,
        agent: Agent,
        desk_tools: DeskTools,
        unlearning: Unlearning,
        copies: Copies,
    ) -> None:
        self._database = database
        self._messaging = messaging
        self._media = media
        self._agent = agent
        self._desk_tools = desk_tools
        self._unlearning = unlearning
        self._copies = copies
        self._is_held_up = False
        self._rest_seconds: float = _RETRY_SECONDS
        self._has_work = asyncio.Event()
        self._has_work.set()
        self._progress = asyncio.Event()
        messaging.cluster.watchers.append(self._has_work.set)
        messaging.cluster.bus.answer(_WhatTime, _tell_time)

    async def begin(self, customer_id: str) -> None:
        taught = await self._unlearning.bots_taught_by(customer_id)
        person = person_of(customer_id)
        async with self._database.transaction() as connection:
            await close_account(connection, customer_id)
            earlier = select(erasures.c.taught).filter_by(person=person).with_for_update()
            taught.update((await connection.scalar(earlier) or "").split())
            row = (person, now_ms(), customer_id, " ".join(taught), False)
            await Bulk(connection).insert(erasures, [row], replace=True)
        self._has_work.set()
        await self._messaging.end_revoked_logins()

    async def is_erasing(self, customer_id: str) -> bool:
        own = select(erasures.c.began_at).filter_by(person=person_of(customer_id))
        return bool(await self._database.value(own.where(~erasures.c.is_finished)))

    async def wait_for(self, customer_id: str, seconds: float) -> bool:
        """Whether it has finished by then."""
        deadline = monotonic() + seconds
        while True:
            progress = self._progress
            if not await self.is_erasing(customer_id):
                return True
            if (left := deadline - monotonic()) <= 0:
                return False
            with suppress(TimeoutError):  # Another node may be the one that does it.
                async with asyncio.timeout(min(left, _ELSEWHERE_SECONDS)):
                    await progress.wait()

    async def finish_erasures(self) -> None:
        """A server repeats this."""
        database, cluster = self._database, self._messaging.cluster
        await rest(self._has_work, self._rest_seconds)
        self._rest_seconds = _RETRY_SECONDS
        if await database.rows(_UNFINISHED.limit(1)):
            async with leased(database, cluster, "erasures") as lease:
                if lease:
                    self._is_held_up = not await self._finish_all()
                if self._is_held_up or not lease:
                    self._rest_seconds = _WAIT_FOR_NODES_SECONDS
        if takes_on(cluster, "erasures"):
            is_old = erasures.c.is_finished & (erasures.c.began_at < now_ms() - _KEPT_MS)
            await delete_in_pages(database, erasures.c.person, is_old)

    async def _finish_all(self) -> bool:
        """False if a live node did not answer. It soon will, or else lose its lease."""
        for row in await self._database.rows(_UNFINISHED):
            try:
                await self._finish(row)
            except Unreachable:
                if not self._is_held_up:
                    log.warning("An erasure is waiting for Redis, or for a node that is silent.")
                return False
            except LeaseLost:
                raise
            except Exception as error:  # It must not hold up the others.
                cause = driver_error(error)
                log.error("An erasure will be tried again: %s", cause, exc_info=cause is error)
            self._progress.set()
            self._progress = asyncio.Event()
        return True

    async def _finish(self, row: Row[*tuple[Any, ...]]) -> None:
        same = update(erasures).filter_by(person=row.person, began_at=row.began_at)
        if row.customer_id:
            # An answer is kept out by the time at which it began, on whichever node's clock.
            if clocks := await self._messaging.cluster.ask_all(_WhatTime(), int):
                began_at = max(row.began_at, now_ms(), *clocks)
                await self._write(same.values(began_at=began_at))
                same = update(erasures).filter_by(person=row.person, began_at=began_at)
            await self._erase(row.customer_id, row.person)
        await self._unlearning.prune_weights()
        async with self._database.transaction() as connection:
            await count_erasure(connection, row.taught.split())
            await connection.execute(same.values(taught=""))
        if await self._drop_copies():
            await self._write(same.values(is_finished=True))

    async def _write(self, change: Update) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(change)

    async def _erase(self, customer_id: str, person: str) -> None:
        # An account that was never closed is newer than the erasure of a `userid` that had none.
        closed = select(users.c.id).where(has_id(users.c.id, customer_id), users.c.revoked_at > 0)
        if has_account := await self._database.value(closed):
            await self._wait_for_quiet(customer_id)
            await self._erase_messages(customer_id)
            await self._unlearning.forget_lessons(customer_id)
            await self._delete_rows(customer_id)
        await self._unlearning.forget_votes_and_memory(customer_id)
        await self._agent.forget(customer_id)
        async with self._database.transaction() as connection:
            if has_account:
                await delete_accounts(connection, [customer_id])
            await unname_in_audit_log(connection, customer_id)
            await connection.execute(
                update(erasures).filter_by(person=person).values(customer_id="")
            )
        self._messaging.users.forget_role(customer_id)

    async def _wait_for_quiet(self, user_id: str) -> None:
        """Stops their answers, and saves what their last connections left in memory."""
        pending = (
            select(turns.c.id)
            .join(messages, messages.c.id == turns.c.id)
            .where(turns.c.state == TurnState.PENDING.value, messages.c.author == user_id)
        )
        hub = self._messaging.hub
        hub.revoke(user_id, MAX_INT64)  # Also a login that a node with a fast clock made.
        deadline = monotonic() + _QUIET_WITHIN_SECONDS
        while monotonic() < deadline:
            for (turn_id,) in (rows := await self._database.rows(pending)):
                self._messaging.sending.turn_taker.stop(turn_id, user_id)
            if not (rows or await hub.online([user_id])):
                break
            await asyncio.sleep(_LOOK_SECONDS)
        await self._messaging.flush_everywhere()
        await self._messaging.cluster.bus.forget(user_id)

    async def _erase_messages(self, user_id: str) -> None:
        database, messaging = self._database, self._messaging
        others = await GroupEraser(database, messaging.rosters, user_id).erase()
        # Nothing can be stored for a user with no inbox, so their chats now stay as listed.
        async with database.transaction() as connection:
            await connection.execute(delete(inboxes).filter_by(user_id=user_id))
        await self._unlearning.count_first(_COUNT_SECONDS)
        for key in await chats_of(database, user_id):
            await erase_chat(database, key)
            others.add(other := conversation_of(user_id, key).target)
            messaging.desk.forget(other, user_id)
        messaging.hub.forget_fresh(others)

    async def _delete_rows(self, user_id: str) -> None:
        database, now = self._database, now_ms()
        friends = await database.rows(select(friendships.c.user_id).filter_by(friend_id=user_id))
        for column, key in (NAMING | NAMING_IN_OTHERS).items():
            await delete_in_pages(database, key, column == user_id)
        named = [user_id, setting_key(Conversation(user_id))]
        await delete_in_pages(database, user_settings.c.user_id, user_settings.c.name.in_(named))
        for (friend,) in friends:
            self._messaging.hub.push(friend, Changed(Topic.FRIENDS, now))

    async def _drop_copies(self) -> bool:
        """False if a file store or a long read is in the way."""
        await self._desk_tools.lessons.unlearn_withdrawn()
        await self._copies.drop_everywhere()
        await self._media.sweep()
        if await self._database.value(select(uploads.c.id).where(IS_DISOWNED).limit(1)):
            return False
        return await self._database.scrub()
