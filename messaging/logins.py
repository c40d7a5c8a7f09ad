"""Logins: one random credential per user and device."""

import hashlib
import hmac
import secrets

from msgspec import Struct
from sqlalchemy import delete, select

from messaging.clock import now_ms
from messaging.users import Role, Users, is_valid_id
from protocol import cipher
from protocol.errors import Refused, Status
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import CLIENT_ID_LENGTH, logins, users

# A multiple of four, or the web clients would pad it with zeros.
_CREDENTIAL_BYTES = 24
_WITH_ROLE = select(logins, users.c.role).join(users, users.c.id == logins.c.user_id)


class Login(Struct, frozen=True):
    user_id: str
    client_id: str
    role: Role


class Logins:
    def __init__(self, database: Database, directory: Users) -> None:
        self._database = database
        self._users = directory

    async def issue(self, login: Login, display_name: str = "") -> str:
        """Return a token that replaces the device's last one. Creates the user if new."""
        if not is_valid_id(login.client_id, CLIENT_ID_LENGTH):
            raise Refused(
                Status.INVALID_PARAMETER,
                f"A client id is 1 to {CLIENT_ID_LENGTH} printable characters with no spaces.",
            )
        await self._users.ensure(login.user_id, login.role, display_name)
        credential, secret = secrets.token_bytes(_CREDENTIAL_BYTES), secrets.token_urlsafe(12)
        row = (login.user_id, login.client_id, secret, _digest(credential), now_ms())
        async with self._database.transaction() as connection:
            await Bulk(connection).insert(logins, [row], replace=True)
        return cipher.make_token(credential, secret)

    async def issue_to_guest(self, client_id: str) -> tuple[str, str]:
        """Return a new guest's id and token."""
        tag = secrets.token_hex(8)
        login = Login(f"guest-{tag}", client_id, Role.GUEST)
        return login.user_id, await self.issue(login, f"Guest {tag[:4]}")

    async def by_password(self, user_id: str, client_id: str, password: str) -> Login | None:
        if not (is_valid_id(user_id) and is_valid_id(client_id, CLIENT_ID_LENGTH)):
            return None
        query = _WITH_ROLE.where(logins.c.user_id == user_id, logins.c.client_id == client_id)
        for row in await self._database.rows(query):
            try:
                credential = cipher.read_password(password, row.secret)
            except ValueError:
                return None
            if hmac.compare_digest(_digest(credential), row.credential_digest):
                return Login(user_id, client_id, Role(row.role))
        return None

    async def by_token(self, token: str) -> Login | None:
        try:
            credential, _ = cipher.read_token(token)
        except ValueError:
            return None
        query = _WITH_ROLE.where(logins.c.credential_digest == _digest(credential))
        for row in await self._database.rows(query):
            return Login(row.user_id, row.client_id, Role(row.role))
        return None

    async def revoke(self, login: Login) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(logins).where(
                    logins.c.user_id == login.user_id, logins.c.client_id == login.client_id
                )
            )


def _digest(credential: bytes) -> str:
    return hashlib.sha256(credential).hexdigest()
