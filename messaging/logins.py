"""Logins: one random credential per user and device."""

import hashlib
import hmac
import secrets
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import ColumnElement, Row, Select, Table, bindparam, delete, func, select

from messaging.clock import now_ms
from messaging.fields import is_valid_id
from messaging.users import Role, Users
from protocol import cipher
from protocol.errors import Refused, Status
from protocol.model import MAX_INT64
from storage.bulk import Bulk
from storage.database import Database
from storage.lookups import Lookup
from storage.tables import CLIENT_ID_LENGTH, logins, sync_marks, users

# A multiple of four, or the web clients would pad it with zeros.
_CREDENTIAL_BYTES = 24
_VALID = (
    select(logins, users.c.role)
    .join(users, users.c.id == logins.c.user_id)
    .where(~users.c.is_disabled, logins.c.created_at > users.c.revoked_at)
)
# Longer than a revocation can take to commit.
_REVOCATION_WINDOW_MS = 120_000
RECENT_REVOCATIONS = select(users.c.id, users.c.revoked_at).where(
    users.c.revoked_at > bindparam(None, callable_=lambda: now_ms() - _REVOCATION_WINDOW_MS)
)
_WIDGET_LOGIN_MS = 24 * 3_600_000
_SWEPT_AT_ONCE = 20

DeviceKey: TypeAlias = tuple[str, str]
"""A user id and a client id."""


class Login(Struct, frozen=True):
    user_id: str
    client_id: str
    role: Role
    issued_at: int = 0
    only_bot: str = ""
    """Set on a widget's login, which reaches the chat with this bot and nothing else."""


class Confinement(Struct, frozen=True):
    """A widget login's columns."""

    bot_id: str | None = None
    vouched: str | None = None
    expires_at: int | None = None


_UNCONFINED = Confinement()


def of_devices(table: Table, devices: Sequence[DeviceKey]) -> ColumnElement[bool]:
    """Their rows, and perhaps a few more."""
    user_ids, client_ids = zip(*devices, strict=True)
    # As an expression, or the database would seek every pair of the two lists.
    return table.c.user_id.in_(user_ids) & table.c.client_id.concat("").in_(client_ids)


def check_client_id(client_id: str) -> None:
    if not is_valid_id(client_id, CLIENT_ID_LENGTH):
        raise Refused(
            Status.INVALID_PARAMETER,
            f"A client id is 1 to {CLIENT_ID_LENGTH} printable characters with no spaces.",
        )


class Logins:
    def __init__(
        self,
        database: Database,
        directory: Users,
        on_end: Callable[[Login], None],
        *,
        admits_guests: bool = True,
    ) -> None:
        """`on_end` is told of a device whose login was replaced or logged out."""
        self.admits_guests = admits_guests
        self._admitted = _VALID if admits_guests else _VALID.where(users.c.role != Role.GUEST.value)
        self._on_end = on_end
        self._database = database
        self._users = directory
        self._row_of = Lookup(self._read_rows)

    async def issue(
        self,
        user_id: str,
        client_id: str,
        *,
        unless_revoked_after: int = MAX_INT64,
        password_hash: str | None = None,
        confinement: Confinement = _UNCONFINED,
    ) -> str:
        """Return a token that replaces the device's last one.

        A caller that checked a secret passes the `revoked_at` it saw with it, so that a reset
        in between is not undone. One that checked a password also passes its hash.
        """
        check_client_id(client_id)
        credential, secret = secrets.token_bytes(_CREDENTIAL_BYTES), secrets.token_urlsafe(12)
        async with self._database.transaction() as connection:
            query = select(users).where(users.c.id == user_id)
            user = (await connection.execute(query.with_for_update())).one()
            if user.is_disabled or user.revoked_at > unless_revoked_after:
                raise Refused(Status.NO_PERMISSION, "This account is disabled.")
            if password_hash not in (None, user.password_hash):
                raise Refused(Status.BAD_CREDENTIALS, "The password has just been changed.")
            issued_at = max(now_ms(), user.revoked_at + 1)
            row = (
                user_id,
                client_id,
                secret,
                _digest(credential),
                issued_at,
                *astuple(confinement),
            )
            await Bulk(connection).insert(logins, [row], replace=True)
        self._on_end(Login(user_id, client_id, Role(user.role)))
        return cipher.make_token(credential, secret)

    async def issue_to_member(self, user_id: str, client_id: str, display_name: str) -> str:
        """Creates the user if new."""
        check_client_id(client_id)
        await self._users.ensure(user_id, Role.MEMBER, display_name)
        return await self.issue(user_id, client_id)

    async def issue_for_widget(
        self, user_id: str, display_name: str, bot_id: str, vouched: str
    ) -> tuple[str, int]:
        """Return a token and when it expires. Each is a new device, so no tab logs out another."""
        await self._users.ensure(user_id, Role.MEMBER, display_name)
        await self.sweep_expired()
        client_id, expires_at = f"widget-{secrets.token_hex(12)}", now_ms() + _WIDGET_LOGIN_MS
        confinement = Confinement(bot_id, vouched, expires_at)
        return await self.issue(user_id, client_id, confinement=confinement), expires_at

    async def issue_to_guest(self, client_id: str) -> tuple[str, str]:
        """Return a new guest's id and token."""
        if not self.admits_guests:
            raise Refused(Status.NO_PERMISSION, "This server does not admit guests.")
        check_client_id(client_id)
        tag = secrets.token_hex(8)
        await self._users.ensure(user_id := f"guest-{tag}", Role.GUEST, f"Guest {tag[:4]}")
        return user_id, await self.issue(user_id, client_id)

    async def recent_revocations(self) -> dict[str, int]:
        """For each such user, the time up to which their logins are void."""
        return {row.id: row.revoked_at for row in await self._database.rows(RECENT_REVOCATIONS)}

    async def standing(self, user_ids: Sequence[str]) -> dict[DeviceKey, int]:
        """When the login of each of their devices was issued, unless it has been ended."""
        query = self._admitted.with_only_columns(
            logins.c.user_id, logins.c.client_id, logins.c.created_at
        )
        rows = await self._database.rows(query.where(logins.c.user_id.in_(user_ids)))
        return {(user_id, client_id): issued_at for user_id, client_id, issued_at in rows}

    async def by_password(self, user_id: str, client_id: str, password: str) -> Login | None:
        if not (is_valid_id(user_id) and is_valid_id(client_id, CLIENT_ID_LENGTH)):
            return None
        if (row := await self._row_of((user_id, client_id))) is None:
            return None
        try:
            credential = cipher.read_password(password, row.secret)
        except ValueError:
            return None
        return (
            _login(row) if hmac.compare_digest(_digest(credential), row.credential_digest) else None
        )

    async def by_token(self, token: str, *, or_widgets: bool = False) -> Login | None:
        """A widget's login counts only for a caller that will keep it to its bot."""
        try:
            credential, _ = cipher.read_token(token)
        except ValueError:
            return None
        query = self._valid().where(logins.c.credential_digest == _digest(credential))
        for row in await self._database.rows(query):
            return _login(row) if or_widgets or not row.bot_id else None
        return None

    async def revoke(self, login: Login) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(logins).where(
                    logins.c.user_id == login.user_id, logins.c.client_id == login.client_id
                )
            )
        self._on_end(login)

    async def revoke_others(self, kept: Login) -> None:
        query = select(logins.c.client_id).filter_by(user_id=kept.user_id)
        for (client_id,) in await self._database.rows(query):
            if client_id != kept.client_id:
                await self.revoke(Login(kept.user_id, client_id, kept.role))

    async def revoke_for_widget(self, user_id: str, bot_id: str) -> None:
        """Every page view may have had its own, and Back can bring such a page up again."""
        query = select(logins.c.client_id).filter_by(user_id=user_id, bot_id=bot_id)
        ended = [(user_id, client_id) for (client_id,) in await self._database.rows(query)]
        await self._forget(ended)
        for device in ended:
            self._on_end(Login(*device, Role.MEMBER))

    async def sweep_expired(self) -> bool:
        """A few, or False if there are none. Each new widget login does, so they cannot pile up."""
        query = select(logins.c.user_id, logins.c.client_id).where(logins.c.expires_at < now_ms())
        await self._forget(expired := await self._database.rows(query.limit(_SWEPT_AT_ONCE)))
        return bool(expired)

    async def _read_rows(self, devices: list[DeviceKey]) -> dict[DeviceKey, Row[*tuple[Any, ...]]]:
        rows = await self._database.rows(self._valid().where(of_devices(logins, devices)))
        return {(row.user_id, row.client_id): row for row in rows}

    def _valid(self) -> Select[*tuple[Any, ...]]:
        return self._admitted.where(func.coalesce(logins.c.expires_at, MAX_INT64) > now_ms())

    async def _forget(self, devices: Sequence[Sequence[str]]) -> None:
        """Widgets' devices, which never come back."""
        if not devices:
            return
        async with self._database.transaction() as connection:
            for table in (logins, sync_marks):
                for user_id, client_id in sorted(map(tuple, devices)):
                    await connection.execute(
                        delete(table).filter_by(user_id=user_id, client_id=client_id)
                    )


def _login(row: Row[*tuple[Any, ...]]) -> Login:
    return Login(row.user_id, row.client_id, Role(row.role), row.created_at, row.bot_id or "")


def _digest(credential: bytes) -> str:
    return hashlib.sha256(credential).hexdigest()
