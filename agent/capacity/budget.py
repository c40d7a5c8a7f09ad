"""Daily token budgets: counted in memory, and added to SQL each second to outlast a restart.

In a cluster, a node reads what the others have added when its own figure is over a second old.
Near the end of a budget, it reads before every answer and saves right after it.
"""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import NamedTuple

from cachetools import TTLCache
from msgspec import Struct
from sqlalchemy import bindparam, delete, select, update

from agent.answers import Asker
from agent.models import Usage
from messaging.periodic import repeat, rest
from storage.bulk import Bulk
from storage.cluster.membership import Cluster
from storage.database import DATABASE_ERRORS, Database
from storage.tables import token_use

log = logging.getLogger(__name__)

_SAVE_SECONDS = 1
_HURRIED_SECONDS = 0.01
_FORGET_SECONDS = 5
_MAX_FRESH = 100_000
_DAY_SECONDS = 86_400
# Held for each answer under way, or a burst could overshoot by all that it costs.
_RESERVED_TOKENS = 4000
_NEAR_TOKENS = 100_000  # For each node.
_GUESTS, _OTHERS = "*guests", "*others"


class DailyTokens(NamedTuple):
    others: float
    """For signed-in users and the API key, together."""
    per_user: float
    guests: float
    per_guest_address: float


class _ForgetSpender(Struct):
    spender: str


class Budget:
    def __init__(self, database: Database, cluster: Cluster, limits: DailyTokens) -> None:
        self._database = database
        self._cluster = cluster
        self._limits = limits
        self._day = 0
        self._spent: Counter[str] = Counter()
        self._unsaved: Counter[str] = Counter()
        self._reserved: Counter[str] = Counter()
        self._warned: set[str] = set()
        self._erased: set[str] = set()
        """Spenders whose answers under way must not name them again."""
        self._using_sql = asyncio.Lock()
        self._saver: asyncio.Task[None] | None = None
        self._fresh: TTLCache[str, None] = TTLCache(_MAX_FRESH, _SAVE_SECONDS)
        self._wanted: set[str] = set()
        self._reading = asyncio.Lock()
        self._must_hurry = asyncio.Event()
        cluster.bus.answer(_ForgetSpender, self._forget)

    async def has_room(self, asker: Asker) -> bool:
        if self._day != _today():
            await self._begin_day()
        limits = self._limits_of(asker)
        if self._cluster.is_shared:
            await self._read([spender for spender in limits if self._is_stale(spender, limits)])
        # The others may have as many answers under way, which this node cannot see.
        nodes = len(self._cluster.nodes)
        for spender, limit in limits.items():
            if self._spent[spender] >= limit and spender in (_GUESTS, _OTHERS):
                self._warn_once(spender)
            if self._spent[spender] + self._reserved[spender] * nodes >= limit:
                return False
        return True

    @contextmanager
    def charging(self, asker: Asker, usage: Usage, more_tokens: int = 0) -> Iterator[None]:
        spenders, reserved = self._limits_of(asker), _RESERVED_TOKENS + more_tokens
        self._reserved.update(dict.fromkeys(spenders, reserved))
        try:
            yield
        finally:
            cost = dict.fromkeys(
                spenders.keys() - self._erased, usage.input_tokens + usage.output_tokens
            )
            for spender in spenders:
                self._reserved[spender] -= reserved
                if not self._reserved[spender]:
                    del self._reserved[spender]
                    self._erased.discard(spender)
            self._spent.update(cost)
            self._unsaved.update(cost)
            if self._cluster.is_shared and any(self._is_near(each, spenders) for each in cost):
                self._must_hurry.set()

    async def forget(self, user_id: str) -> None:
        """Their row is not written again, so the caller can delete it."""
        await self._forget(question := _ForgetSpender(spender_of(user_id)))
        await self._cluster.ask_others(question, bool, _FORGET_SECONDS)

    async def close(self) -> None:
        if self._saver is not None:
            with suppress(*DATABASE_ERRORS):
                await self._save()
            self._saver.cancel()
            await asyncio.wait([self._saver])

    async def _forget(self, question: _ForgetSpender) -> bool:
        async with self._using_sql:
            if (spender := question.spender) in self._reserved:
                self._erased.add(spender)
            del self._spent[spender], self._unsaved[spender]
        return True

    def _is_near(self, spender: str, limits: dict[str, float]) -> bool:
        return limits[spender] - self._spent[spender] < _NEAR_TOKENS * len(self._cluster.nodes)

    def _is_stale(self, spender: str, limits: dict[str, float]) -> bool:
        if not self._spent[spender] < limits[spender] < math.inf:
            return False
        return spender not in self._fresh or self._is_near(spender, limits)

    async def _read(self, stale: list[str]) -> None:
        """Those who ask together share a query. It does not wait for a save, which takes locks."""
        if not stale:
            return
        self._wanted.update(stale)
        async with self._reading:
            wanted, self._wanted, day = self._wanted, set(), self._day
            if not wanted:
                return
            query = select(token_use).filter_by(day=day).where(token_use.c.spender.in_(wanted))
            with suppress(*DATABASE_ERRORS):  # This node's own count still holds.
                for row in await self._database.rows(query):
                    if day == self._day:
                        self._spent[row.spender] = max(self._spent[row.spender], row.tokens)
            self._fresh.update(dict.fromkeys(wanted))

    def _limits_of(self, asker: Asker) -> dict[str, float]:
        limits = self._limits
        own = {_GUESTS: limits.guests} if asker.is_guest else {_OTHERS: limits.others}
        if asker.id:
            own[spender_of(asker.id)] = limits.per_user
        if asker.is_guest and asker.address:
            own[f"a{sha256(asker.address.encode()).hexdigest()}"] = limits.per_guest_address
        return own

    async def _begin_day(self) -> None:
        await self._save()
        async with self._using_sql:
            if self._day == (day := _today()):
                return
            async with self._database.transaction() as connection:
                is_personal = token_use.c.spender.not_in((_GUESTS, _OTHERS))
                await connection.execute(
                    delete(token_use).where(token_use.c.day < day, is_personal)
                )
                rows = await connection.execute(select(token_use).where(token_use.c.day == day))
            self._spent = Counter({row.spender: row.tokens for row in rows}) + self._unsaved
            self._day, self._warned = day, set()
            if self._saver is None:
                self._saver = asyncio.create_task(repeat(self._save_soon, _HURRIED_SECONDS))

    async def _save_soon(self) -> None:
        await rest(self._must_hurry, _SAVE_SECONDS)
        await self._save()

    async def _save(self) -> None:
        async with self._using_sql:
            if not (saving := +self._unsaved):
                return
            of_day = token_use.c.day == self._day
            async with self._database.transaction() as connection:
                await Bulk(connection).merge(token_use, [(self._day, s, 0) for s in sorted(saving)])
                await connection.execute(
                    update(token_use)
                    .where(of_day, token_use.c.spender == bindparam("who"))
                    .values(tokens=token_use.c.tokens + bindparam("more")),
                    [{"who": spender, "more": saving[spender]} for spender in sorted(saving)],
                )
                # Other processes spend too.
                rows = await connection.execute(
                    select(token_use).where(of_day, token_use.c.spender.in_(saving))
                )
            self._unsaved -= saving
            for row in rows:
                self._spent[row.spender] = row.tokens + self._unsaved[row.spender]

    def _warn_once(self, spender: str) -> None:
        if spender not in self._warned:
            self._warned.add(spender)
            setting = "FEIDA_GUEST_DAILY_TOKENS" if spender == _GUESTS else "FEIDA_DAILY_TOKENS"
            log.warning("%s is spent. Answers are quoted, with no model, until 00:00 UTC.", setting)


def spender_of(user_id: str) -> str:
    return f"u{user_id}"


def _today() -> int:
    return int(time.time()) // _DAY_SECONDS
