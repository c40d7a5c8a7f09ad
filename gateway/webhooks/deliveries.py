"""The queue of deliveries, which is also their log.

A lease raises a delivery's `attempts` and moves its `due_at` ahead. Only the holder of that number
can record the result, and if the holder dies the delivery simply falls due again.
"""

import logging
import random
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from msgspec.json import Decoder
from sqlalchemy import ColumnElement, Row, Update, bindparam, func, select, update

from gateway.webhooks.attempts import Attempt
from gateway.webhooks.groups import PACES
from gateway.webhooks.hooks import Hook, hook_of
from gateway.webhooks.poster import TIMEOUT_SECONDS
from messaging.clock import now_ms
from messaging.outbox import DUE_FROM_THE_START, Event, Trial, delivery_rows
from storage.bulk import Bulk
from storage.database import Database
from storage.paging import delete_in_pages, pages
from storage.webhook_tables import webhook_deliveries as deliveries
from storage.webhook_tables import webhooks

log = logging.getLogger(__name__)

State: TypeAlias = Literal["pending", "delivered", "failed", "skipped"]

RETRY_SECONDS = (5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600)
MAX_KEPT: dict[State, int] = {
    "pending": 100_000,
    "failed": 10_000,
    "delivered": 1000,
    "skipped": 1000,
}
LEASE_MS = (TIMEOUT_SECONDS + 10) * 1000
_AT_ONCE = 16
_LOOK_AHEAD = 200
_REST_AFTER_FAILURES_SECONDS = 2

_ROW = deliveries.c
_IS_PENDING = _ROW.state == "pending"
_SETTLE = update(deliveries).filter_by(
    id=bindparam("row"), event_id=bindparam("name"), attempts=bindparam("lease")
)
read_event = Decoder(Event).decode


class Leased(NamedTuple):
    id: int
    event_id: str
    event: Event
    created_at: int
    attempts: int


HOOKS = select(webhooks.c.id, webhooks.c.settings)
# For MIN or EXISTS here, MariaDB would read the whole backlog.
_FIRST_DUE = (
    select(_ROW.due_at)
    .where(_ROW.hook_id == webhooks.c.id, _IS_PENDING)
    .order_by(_ROW.due_at)
    .limit(1)
    .scalar_subquery()
)
HOOKS_WITH_WORK = HOOKS.where(_FIRST_DUE.is_not(None))


class Deliveries:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def hooks(self) -> list[tuple[Hook, bool]]:
        """Every webhook, and whether something should be sent to it now."""
        rows = await self._database.rows(select(webhooks, _FIRST_DUE.label("due_at")))
        now = now_ms()
        return [
            (hook_of(row), row.due_at is not None and max(row.due_at, row.rests_until) <= now)
            for row in rows
        ]

    async def lease(self, hook_id: str) -> tuple[Hook, list[Leased]] | None:
        """At most one for each customer, so that a conversation's events go in order."""
        async with self._database.transaction() as connection:
            locked = select(webhooks).filter_by(id=hook_id).with_for_update()
            stored, now = (await connection.execute(locked)).first(), now_ms()
            if stored is None or stored.rests_until > now or not (hook := hook_of(stored)).is_on:
                return None
            oldest = select(deliveries).where(_ROW.hook_id == hook_id, _IS_PENDING)
            oldest = oldest.order_by(_ROW.due_at, _ROW.id).limit(_LOOK_AHEAD)
            is_new = _ROW.due_at == DUE_FROM_THE_START
            # Those that are tried again are the older.
            due = [*await connection.execute(oldest.where(_ROW.due_at.between(1, now)))]
            due += await connection.execute(oldest.where(is_new).limit(_LOOK_AHEAD - len(due)))
            firsts: dict[str, Row[*tuple[Any, ...]]] = {}
            for row in due:
                firsts.setdefault(row.customer_id, row)
            if not (rows := list(firsts.values())[:_AT_ONCE]):
                return None
            await connection.execute(
                update(deliveries)
                .where(_ROW.id.in_([row.id for row in rows]))
                .values(attempts=_ROW.attempts + 1, due_at=now + LEASE_MS)
            )
            if seconds := PACES[hook.format].seconds_apart:
                await connection.execute(_rest(hook_id, seconds))
        return hook, [_leased(row) for row in rows]

    async def take_back(self, hook_id: str) -> None:
        """What a lost node was sending goes first. A retry that is nearly due looks the same."""
        may_be_leased = _ROW.due_at.between(now := now_ms(), now + LEASE_MS) & (_ROW.attempts > 0)
        own = update(deliveries).where(_among(hook_id, "pending"), may_be_leased)
        async with self._database.transaction(reads_latest=True) as connection:
            await connection.execute(own.values(due_at=now))

    async def lease_trial(self, hook: Hook) -> Leased:
        async with self._database.transaction() as connection:
            await Bulk(connection).insert(
                deliveries, new := delivery_rows(Trial("", ""), [hook.id])
            )
            is_it = (_ROW.customer_id == "") & (_ROW.event_id == new[0][2])
            row = (await connection.execute(select(deliveries).where(is_it))).one()
            await connection.execute(
                update(deliveries)
                .filter_by(id=row.id)
                .values(attempts=1, due_at=now_ms() + LEASE_MS)
            )
            await connection.execute(_rest(hook.id, PACES[hook.format].seconds_apart))
        return _leased(row)

    async def settle(self, hook_id: str, results: Mapping[Leased, Attempt | None]) -> None:
        """None stands for one that had nothing left to say."""
        tried = [attempt for attempt in results.values() if attempt]
        seconds = max((attempt.rest_seconds for attempt in tried), default=0)
        if tried and all(attempt.problem for attempt in tried):
            seconds = max(seconds, _REST_AFTER_FAILURES_SECONDS)
        async with self._database.transaction() as connection:
            if seconds:
                await connection.execute(_rest(hook_id, seconds))
            await connection.execute(_SETTLE, [_result(*each) for each in results.items()])

    async def retry(self, hook: Hook, delivery_id: int | None = None) -> int:
        """Makes one due now, or else all that are failing. Returns how many."""
        is_failing = _ROW.state.in_(("pending", "failed")) & (_ROW.problem != "")
        chosen = is_failing if delivery_id is None else _ROW.id == delivery_id
        rows = await self._database.rows(select(_ROW.id).where(_ROW.hook_id == hook.id, chosen))
        for page in pages([row.id for row in rows]):
            async with self._database.brief_transaction() as connection:
                if not hook.is_group:
                    await connection.execute(
                        update(webhooks).filter_by(id=hook.id).values(rests_until=0)
                    )
                await connection.execute(
                    update(deliveries)
                    .where(_ROW.id.in_(page), chosen)
                    .values(state="pending", due_at=_ROW.created_at)
                )
        return len(rows)

    async def newest(
        self, hook_id: str, states: Sequence[State], before: int, count: int
    ) -> list[Row[*tuple[Any, ...]]]:
        """One state at a time, so that the index gives the order."""
        found: list[Row[*tuple[Any, ...]]] = []
        for state in states:
            older = select(deliveries).where(_among(hook_id, state), _ROW.id < before)
            found += await self._database.rows(older.order_by(_ROW.id.desc()).limit(count))
        return sorted({row.id: row for row in found}.values(), key=lambda row: -row.id)[:count]

    async def last_tried(self, hook_id: str) -> Row[*tuple[Any, ...]] | None:
        """One of the last to be tried: `due_at` has an index, and moves with each try."""
        tried: list[Row[*tuple[Any, ...]]] = []
        for state in ("pending", "delivered", "failed"):
            query = select(deliveries).where(_among(hook_id, state), _ROW.tried_at > 0)
            tried += await self._database.rows(query.order_by(_ROW.due_at.desc()).limit(1))
        return max(tried, key=lambda row: row.tried_at, default=None)

    async def counts(self) -> dict[tuple[str, str], int]:
        """By webhook and state."""
        query = select(_ROW.hook_id, _ROW.state, func.count()).group_by(_ROW.hook_id, _ROW.state)
        return {(hook_id, state): n for hook_id, state, n in await self._database.rows(query)}

    async def trim(self) -> None:
        """The oldest go first, and all of a webhook that was removed."""
        if not (counts := await self.counts()):
            return
        known = {row.id for row in await self._database.rows(select(webhooks.c.id))}
        for hook_id in {hook_id for hook_id, _ in counts} - known:
            await delete_in_pages(self._database, _ROW.id, _ROW.hook_id == hook_id)
        for hook_id in known:
            for state, most in MAX_KEPT.items():
                if counts.get((hook_id, state), 0) > most:
                    await self._keep_newest(hook_id, state, most)

    async def _keep_newest(self, hook_id: str, state: State, most: int) -> None:
        among = _among(hook_id, state)
        newest_first = select(_ROW.id).where(among).order_by(_ROW.id.desc())
        last = await self._database.value(newest_first.offset(most).limit(1))
        count = await delete_in_pages(self._database, _ROW.id, among & (_ROW.id <= (last or 0)))
        if count and state == "pending":
            log.warning("Webhook %s is too far behind, and lost %d events.", hook_id, count)
            async with self._database.transaction() as connection:
                await connection.execute(
                    update(webhooks)
                    .filter_by(id=hook_id)
                    .values(dropped=webhooks.c.dropped + count)
                )


def _among(hook_id: str, state: State) -> ColumnElement[bool]:
    return (_ROW.hook_id == hook_id) & (_ROW.state == state)


def _rest(hook_id: str, seconds: float) -> Update:
    until = now_ms() + int(seconds * 1000)
    is_sooner = (webhooks.c.id == hook_id) & (webhooks.c.rests_until < until)
    return update(webhooks).where(is_sooner).values(rests_until=until)


def _leased(row: Row[*tuple[Any, ...]]) -> Leased:
    return Leased(row.id, row.event_id, read_event(row.event), row.created_at, row.attempts + 1)


def _result(leased: Leased, attempt: Attempt | None) -> dict[str, object]:
    state: State = "delivered" if attempt else "skipped"
    due_at = now = now_ms()
    attempt = attempt or Attempt()
    if attempt.problem:
        state = "failed"
        if leased.attempts <= len(RETRY_SECONDS) and not isinstance(leased.event, Trial):
            state = "pending"
            due_at += int(RETRY_SECONDS[leased.attempts - 1] * random.uniform(900, 1100))
    return {
        "row": leased.id,
        "name": leased.event_id,
        "lease": leased.attempts,
        "state": state,
        "due_at": due_at,
        "tried_at": now,
        "status": attempt.status,
        "problem": attempt.problem,
        "code": attempt.code,
    }
