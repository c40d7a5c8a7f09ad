"""The retention period: deletes what support conversations have held for longer than that."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Annotated, Any

from msgspec import Meta, Struct
from sqlalchemy import Column, ColumnElement, Row, Select, delete, exists, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.privacy.account import delete_accounts
from agent.privacy.chats import empty_chats
from agent.privacy.fence import person_of
from agent.privacy.learned import Unlearning
from messaging.clock import first_id_at, now_ms
from messaging.media import Media
from messaging.periodic import rest
from messaging.service import Messaging
from messaging.users import Role, has_role, lock_users
from protocol.hand_off import State
from storage.cluster.bus import Unreachable
from storage.cluster.leases import leased, takes_on
from storage.database import Database
from storage.desk_tables import desk_chats, hand_offs
from storage.media_tables import uploads
from storage.paging import delete_in_pages
from storage.report_tables import report_hand_offs
from storage.tables import api_rounds, logins, messages, sync_marks, turns, users
from storage.team_settings import TeamSetting
from storage.vote_tables import votes
from storage.webhook_tables import webhook_deliveries
from storage.widget_tables import widget_visitors

Days = Annotated[int, Meta(ge=1, le=3650)]

_DAY_MS = 86_400_000
_EVERY_SECONDS = 3600
_WAIT_FOR_NODES_SECONDS = 2
_AT_ONCE = 100
_CHAT = desk_chats.c
_OPEN = (State.QUEUED.value, State.FOLLOW_UP.value, State.WITH_PERSON.value)
_IS_OPEN = _CHAT.state.in_(_OPEN)
_IN_CHAT = messages.c.conversation == _CHAT.conversation
_NEVER_HANDED_OFF = {"state": State.BOT.value, "hand_off_id": 0, "closed_id": 0, "expects": ""}


class RetentionPeriod(Struct, forbid_unknown_fields=True):
    days: Days | None = None
    """None keeps everything."""


class Expiring(Struct, rename="camel"):
    """What a period would delete now."""

    before: int
    conversations: int
    messages: int
    votes: int
    guests: int
    open_hand_offs: int
    """Conversations with messages as old, which stay until they are closed."""


PERIOD = TeamSetting("retention", RetentionPeriod)


class Retention:
    def __init__(
        self, database: Database, messaging: Messaging, media: Media, unlearning: Unlearning
    ) -> None:
        self._database = database
        self._messaging = messaging
        self._media = media
        self._unlearning = unlearning
        self._transaction = database.brief_transaction
        self._is_due = asyncio.Event()
        self._is_due.set()
        self._is_chosen_here = False
        self._rest_seconds: float = _EVERY_SECONDS
        messaging.cluster.watchers.append(self._is_due.set)  # One may have died halfway.

    async def choose(self, period: RetentionPeriod) -> None:
        await PERIOD.write(self._database, period)
        self._is_chosen_here = True
        self._is_due.set()

    async def preview(self, days: int) -> Expiring:
        before = now_ms() - days * _DAY_MS
        old = _has_messages(before)
        is_old = _IN_CHAT & _is_old(before)
        staying = select(_CHAT.customer_id).where(
            _IS_OPEN | exists().where(_IN_CHAT, ~_is_old(before))
        )
        queries: list[Select[*tuple[Any, ...]]] = [
            select(func.count()).select_from(desk_chats).where(old, ~_IS_OPEN),
            select(func.count()).select_from(desk_chats).join(messages, is_old).where(~_IS_OPEN),
            select(func.count()).where(votes.c.voter != "", votes.c.cast_at < before),
            select(func.count()).where(_is_idle_guest(before), users.c.id.not_in(staying)),
            select(func.count()).select_from(desk_chats).where(old, _IS_OPEN),
        ]
        return Expiring(before, *[await self._database.value(query) for query in queries])

    async def enforce(self) -> None:
        """A server repeats this."""
        await rest(self._is_due, self._rest_seconds)
        is_chosen_here, self._is_chosen_here = self._is_chosen_here, False
        self._rest_seconds, cluster = _EVERY_SECONDS, self._messaging.cluster
        if not (is_chosen_here or takes_on(cluster, "retention")):
            return
        if not (days := (await PERIOD.read(self._database)).days):
            return
        with suppress(Unreachable):
            async with leased(self._database, cluster, "retention") as lease:
                if lease:
                    await self._delete_before(await self._now() - days * _DAY_MS, days)
                    return
        self._is_chosen_here |= is_chosen_here
        self._rest_seconds = _WAIT_FOR_NODES_SECONDS

    async def _now(self) -> int:
        """So that one node whose clock is fast cannot delete what is not yet old."""
        if not self._messaging.cluster.is_shared:
            return now_ms()
        return min(now_ms(), 1000 * int(await self._database.value(select(func.unix_timestamp()))))

    async def _delete_before(self, before: int, days: int) -> None:
        database = self._database
        await self._unlearning.count_first()
        expiring = select(desk_chats).where(
            ~_IS_OPEN, _has_messages(before) | _has_leftovers(before)
        )
        async for chats in self._pages(days, expiring, _CHAT.conversation):
            await self._trim_chats([chat.conversation for chat in chats], before)
            for chat in chats:
                self._messaging.desk.forget(chat.bot_id, chat.customer_id)
            self._messaging.hub.forget_fresh([chat.customer_id for chat in chats])
        has_a_chat = exists().where(_CHAT.customer_id == users.c.id)
        idle = select(users.c.id).where(_is_idle_guest(before), ~has_a_chat)
        async for guests in self._pages(days, idle, users.c.id):
            await self._delete_guests([guest.id for guest in guests], idle, before)
        if await self._is_set(days):
            await self._unlearning.forget_votes_and_memory_before(before)
            deliveries, visitor = webhook_deliveries.c, widget_visitors.c
            await delete_in_pages(database, deliveries.id, deliveries.created_at < before)
            is_chatting = exists().where(_CHAT.customer_id == visitor.user_id)
            await delete_in_pages(
                database, visitor.user_id, (visitor.seen_at < before) & ~is_chatting
            )
            counted = report_hand_offs.c.id
            await delete_in_pages(database, counted, ~exists().where(hand_offs.c.id == counted))
            while await self._messaging.logins.sweep_expired():
                pass  # They hold the host site's fields too.
        await self._media.sweep()

    async def _pages(
        self, days: int, query: Select[*tuple[Any, ...]], key: Column[str]
    ) -> AsyncIterator[Sequence[Row[*tuple[Any, ...]]]]:
        """Until an admin changes their mind."""
        page = query = query.order_by(key).limit(_AT_ONCE)
        while (rows := await self._database.rows(page)) and await self._is_set(days):
            yield rows
            page = query.where(key > getattr(rows[-1], key.name))

    async def _is_set(self, days: int) -> bool:
        return (await PERIOD.read(self._database)).days == days

    async def _trim_chats(self, keys: list[str], before: int) -> None:
        trimmed: list[str] = []
        for cut, own in (await self._by_cut(keys, first_id_at(before))).items():
            trimmed += await empty_chats(self._database, own, cut, _settled)
        async with self._transaction() as connection:
            trimmed = await _settled(connection, trimmed)
            is_trimmed, of_chat = _CHAT.conversation.in_(trimmed), hand_offs.c.conversation
            is_empty = is_trimmed & ~exists().where(_IN_CHAT)
            empty = (await connection.scalars(select(_CHAT.conversation).where(is_empty))).all()
            is_over = of_chat.in_(empty) | (hand_offs.c.closed_at < before)
            await connection.execute(delete(hand_offs).where(of_chat.in_(trimmed), is_over))
            await connection.execute(delete(desk_chats).where(_CHAT.conversation.in_(empty)))
            is_gone = ~exists().where(hand_offs.c.id == _CHAT.hand_off_id)
            await connection.execute(
                update(desk_chats).where(is_trimmed, is_gone).values(_NEVER_HANDED_OFF)
            )

    async def _by_cut(self, keys: list[str], cut: int) -> dict[int, list[str]]:
        """The chats, by the first message id that stays. An answer goes with its question."""
        chat, last_answer = messages.c.conversation, func.max(turns.c.answer_id)
        cuts: dict[int, list[str]] = defaultdict(list)
        unsure = [(cut, keys)]
        while unsure:
            cut, keys = unsure.pop()
            crossing = await self._database.rows(
                select(chat, last_answer)
                .join_from(messages, turns, turns.c.id == messages.c.id)
                .where(chat.in_(keys), messages.c.id < cut)
                .group_by(chat)
                .having(last_answer >= cut)
            )
            unsure += [(answer_id + 1, [key]) for key, answer_id in crossing]
            for key in set(keys).difference(key for key, _ in crossing):
                cuts[cut].append(key)
        return cuts

    async def _delete_guests(self, ids: list[str], idle: Select[str], before: int) -> None:
        is_asking = api_rounds.c.person.in_(map(person_of, ids)) & (api_rounds.c.asked_at >= before)
        asking = {
            row[0]
            for row in await self._database.rows(select(api_rounds.c.person).where(is_asking))
        }
        hub = self._messaging.hub
        online = await hub.online(ids)
        ids = [each for each in ids if each not in online and person_of(each) not in asking]
        await self._messaging.flush_everywhere()
        await self._unlearning.forget_idle(ids)
        online = await hub.online(ids)
        async with self._transaction() as connection:
            await lock_users(connection, *ids)
            still_idle = await connection.scalars(idle.where(users.c.id.in_(ids)))
            ids = [each for each in still_idle if each not in online and not hub.feeds_of(each)]
            await delete_accounts(connection, ids)
        for user_id in ids:
            self._messaging.users.forget_role(user_id)
            hub.revoke(user_id, now_ms())


async def _settled(connection: AsyncConnection, keys: Sequence[str]) -> list[str]:
    """Those with no hand-off under way, and they stay so until the transaction ends."""
    locked = select(_CHAT.conversation, _CHAT.state).where(_CHAT.conversation.in_(keys))
    rows = await connection.execute(locked.order_by(_CHAT.conversation).with_for_update())
    open_keys = {key for key, state in rows if state in _OPEN}
    return [key for key in keys if key not in open_keys]


def _is_old(before: int) -> ColumnElement[bool]:
    return messages.c.id < first_id_at(before)


def _has_messages(before: int) -> ColumnElement[bool]:
    return exists().where(_IN_CHAT, _is_old(before))


def _has_leftovers(before: int) -> ColumnElement[bool]:
    """An old hand-off, or an empty chat that a run which was cut short left."""
    has_closed = exists().where(
        hand_offs.c.conversation == _CHAT.conversation, hand_offs.c.closed_at < before
    )
    return has_closed | ~exists().where(_IN_CHAT)


def _is_idle_guest(before: int) -> ColumnElement[bool]:
    signs = [
        exists().where(who == users.c.id, when >= before)
        for who, when in (
            (logins.c.user_id, logins.c.created_at),
            (sync_marks.c.user_id, sync_marks.c.heard_at),
            (widget_visitors.c.user_id, widget_visitors.c.seen_at),
            (uploads.c.owner, uploads.c.started_at),
            (votes.c.voter, votes.c.cast_at),
        )
    ]
    return has_role(Role.GUEST) & (users.c.updated_at < before) & ~or_(*signs)
