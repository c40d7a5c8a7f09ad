"""Logins: one random credential per user and device."""

import hashlib
import hmac
import secrets
from collections.abc import Callable

from msgspec import Struct
from sqlalchemy import delete, select

from messaging.clock import now_ms
from messaging.fields import is_valid_id
from messaging.users import Role, Users
from protocol import cipher
from protocol.errors import Refused, Status
from protocol.model import MAX_INT64
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import CLIENT_ID_LENGTH, logins, users

# A multiple of four, or the web clients would pad it with zeros.
_CREDENTIAL_BYTES = 24
_VALID = (
    select(logins, users.c.role)
    .join(users, users.c.id == logins.c.user_id)
    .where(~users.c.is_disabled, logins.c.created_at > users.c.revoked_at)
)
# Longer than a revocation can take to commit.
_REVOCATION_WINDOW_MS = 120_000


class Login(Struct, frozen=True):
    user_id: str
    client_id: str
    role: Role
    issued_at: int = 0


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
        self._valid = _VALID if admits_guests else _VALID.where(users.c.role != Role.GUEST.value)
        self._on_end = on_end
        self._database = database
        self._users = directory

    async def issue(
        self, user_id: str, client_id: str, *, unless_revoked_after: int = MAX_INT64
    ) -> str:
        """Return a token that replaces the device's last one.

        A caller that checked a secret passes the `revoked_at` it saw with it, so that a reset
        in between is not undone.
        """
        check_client_id(client_id)
        credential, secret = secrets.token_bytes(_CREDENTIAL_BYTES), secrets.token_urlsafe(12)
        async with self._database.transaction() as connection:
            query = select(users).where(users.c.id == user_id)
            user = (await connection.execute(query.with_for_update())).one()
            if user.is_disabled or user.revoked_at > unless_revoked_after:
                raise Refused(Status.NO_PERMISSION, "This account is disabled.")
            issued_at = max(now_ms(), user.revoked_at + 1)
            row = (user_id, client_id, secret, _digest(credential), issued_at)
            await Bulk(connection).insert(logins, [row], replace=True)
        self._on_end(Login(user_id, client_id, Role(user.role)))
        return cipher.make_token(credential, secret)

    async def issue_to_member(self, user_id: str, client_id: str, display_name: str) -> str:
        """Creates the user if new."""
        check_client_id(client_id)
        await self._users.ensure(user_id, Role.MEMBER, display_name)
        return await self.issue(user_id, client_id)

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
        since = now_ms() - _REVOCATION_WINDOW_MS
        query = select(users.c.id, users.c.revoked_at).where(users.c.revoked_at > since)
        return {row.id: row.revoked_at for row in await self._database.rows(query)}

    async def by_password(self, user_id: str, client_id: str, password: str) -> Login | None:
        if not (is_valid_id(user_id) and is_valid_id(client_id, CLIENT_ID_LENGTH)):
            return None
        query = self._valid.where(logins.c.user_id == user_id, logins.c.client_id == client_id)
        for row in await self._database.rows(query):
            try:
                credential = cipher.read_password(password, row.secret)
            except ValueError:
                return None
            if hmac.compare_digest(_digest(credential), row.credential_digest):
                return Login(user_id, client_id, Role(row.role), row.created_at)
        return None

    async def by_token(self, token: str) -> Login | None:
        try:
            credential, _ = cipher.read_token(token)
        except ValueError:
            return None
        query = self._valid.where(logins.c.credential_digest == _digest(credential))
        for row in await self._database.rows(query):
            return Login(row.user_id, row.client_id, Role(row.role), row.created_at)
        return None

    async def revoke(self, login: Login) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(logins).where(
                    logins.c.user_id == login.user_id, logins.c.client_id == login.client_id
                )
            )
        self._on_end(login)


def _digest(credential: bytes) -> str:
    return hashlib.sha256(credential).hexdigest()
