"""Named API keys. SQL holds their digests, and memory follows it."""

import asyncio
import logging
import math
import secrets
from contextlib import suppress
from enum import StrEnum
from time import monotonic
from typing import Any

from msgspec import Struct
from sqlalchemy import Row, func, select, update

from messaging.clock import now_ms
from messaging.fields import check_name
from messaging.secret import digest_of
from protocol.errors import Refused, Status
from storage.access_tables import api_keys
from storage.bulk import Bulk
from storage.database import DATABASE_ERRORS, Database, driver_error, is_conflict

log = logging.getLogger(__name__)

PREFIX = "feida_"  # No login's token has an underscore.
MAX_KEYS = 100
_FRESH_SECONDS = 1
_MONITOR_SECONDS = 2
_NOTE_USE_MS = 60_000
_IS_LIVE = api_keys.c.digest.is_not(None)


class KeyScope(StrEnum):
    """`ask` asks and searches, `site` also signs members in, `desk` does what staff do, and
    `full` what admins do. `monitor` only reads metrics and lists nodes."""

    ASK = "ask"
    SITE = "site"
    DESK = "desk"
    FULL = "full"
    MONITOR = "monitor"


class ApiKey(Struct, rename="camel"):
    """`ending` is the secret's last characters. `usedAt` may be a minute behind."""

    id: str
    name: str
    scope: KeyScope
    ending: str
    made_by: str
    made_at: int
    used_at: int | None


class ApiKeys:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._by_digest: dict[str, ApiKey] = {}
        self._read_at = -math.inf
        self._reading = asyncio.Lock()

    async def by_secret(self, secret: str) -> ApiKey | None:
        """One query a second serves every call, so a change made elsewhere can take that long."""
        digest = digest_of(secret)
        if (known := self._by_digest.get(digest)) and known.scope is KeyScope.MONITOR:
            # Metrics are wanted most while the database is failing.
            with suppress(*DATABASE_ERRORS, TimeoutError):
                async with asyncio.timeout(_MONITOR_SECONDS):
                    return await self._by_fresh_digest(digest)
            return known
        return await self._by_fresh_digest(digest)

    async def _by_fresh_digest(self, digest: str) -> ApiKey | None:
        if self._is_stale:
            async with self._reading:
                if self._is_stale:
                    began = monotonic()
                    rows = await self._database.rows(select(api_keys).where(_IS_LIVE))
                    self._by_digest = {row.digest: _from_row(row) for row in rows}
                    self._read_at = began
        key = self._by_digest.get(digest)
        if key and now_ms() - (key.used_at or 0) > _NOTE_USE_MS:
            await self._note_use(key)
        return key

    async def live(self) -> list[ApiKey]:
        query = select(api_keys).where(_IS_LIVE).order_by(api_keys.c.made_at.desc())
        return list(map(_from_row, await self._database.rows(query)))

    async def make(self, name: str, scope: KeyScope, made_by: str) -> tuple[ApiKey, str]:
        """Returns it with its secret. It takes over the id of a revoked key of that name."""
        name, secret = check_name(name), PREFIX + secrets.token_hex(24)
        key = ApiKey(digest_of(name)[:12], name, scope, secret[-4:], made_by, now_ms(), None)
        row = (key.id, name, scope.value, digest_of(secret), key.ending, made_by, key.made_at, None)
        try:
            async with self._database.transaction() as connection:
                if (await connection.scalar(select(func.count()).where(_IS_LIVE)) or 0) >= MAX_KEYS:
                    reason = f"There are {MAX_KEYS} keys already. Revoke one first."
                    raise Refused(Status.INVALID_PARAMETER, reason)
                await connection.execute(api_keys.delete().where(~_IS_LIVE).filter_by(id=key.id))
                await Bulk(connection).insert(api_keys, [row])
        except DATABASE_ERRORS as error:
            if is_conflict(error):
                raise Refused(Status.ALREADY_REQUESTED, "A key has that name already.") from error
            raise
        await self.forget()
        return key, secret

    async def revoke(self, key_id: str) -> ApiKey:
        async with self._database.transaction() as connection:
            query = select(api_keys).where(_IS_LIVE).filter_by(id=key_id).with_for_update()
            if (row := (await connection.execute(query)).first()) is None:
                raise Refused(Status.NOT_FOUND, "There is no such key.")
            await connection.execute(update(api_keys).filter_by(id=key_id).values(digest=None))
        await self.forget()
        return _from_row(row)

    async def forget(self) -> None:
        async with self._reading:  # A read under way may have missed the change.
            self._read_at = -math.inf

    @property
    def _is_stale(self) -> bool:
        return monotonic() - self._read_at > _FRESH_SECONDS

    async def _note_use(self, key: ApiKey) -> None:
        key.used_at = now_ms()
        change = update(api_keys).filter_by(id=key.id, made_at=key.made_at)
        try:
            async with self._database.transaction() as connection:
                await connection.execute(change.values(used_at=key.used_at))
        except DATABASE_ERRORS as error:
            log.warning("A key's use could not be noted: %s", driver_error(error))


def _from_row(row: Row[*tuple[Any, ...]]) -> ApiKey:
    scope = KeyScope(row.scope)
    return ApiKey(row.id, row.name, scope, row.ending, row.made_by, row.made_at, row.used_at)
