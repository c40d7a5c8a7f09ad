"""Signing in with a password, and changing it."""

import asyncio
import secrets
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from unicodedata import normalize

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import select, update

from messaging.fields import as_email, as_mobile
from messaging.logins import Login, Logins, check_client_id
from messaging.shared_limits import SharedLimits
from messaging.users import filter_ids, with_account
from protocol.errors import Refused, Status
from storage.database import Database
from storage.tables import ACCOUNT_LENGTH, users

MIN_LENGTH, MAX_LENGTH = 10, 256
_HASHER = PasswordHasher()
# A hash takes 64 MB and most of a core, so they run one at a time.
_HASHING = ThreadPoolExecutor(1, "passwords")
_MAX_WAITING = 50


async def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Refused(
            Status.INVALID_PARAMETER, f"A password is {MIN_LENGTH} to {MAX_LENGTH} characters long."
        )
    return await asyncio.wrap_future(_HASHING.submit(_HASHER.hash, _as_typed_anywhere(password)))


class Passwords:
    def __init__(self, database: Database, logins: Logins, limits: SharedLimits) -> None:
        self._database = database
        self._logins = logins
        self._waiting = asyncio.Semaphore(_MAX_WAITING)
        limit = partial(limits.make, "wrong passwords")
        self._guesses_by_account = limit(per_second=1 / 60, burst=10)
        self._guesses_by_address = limit(per_second=1 / 10, burst=50)

    async def sign_in(
        self, typed: str, password: str, client_id: str, address: str
    ) -> tuple[str, str]:
        """`typed` is a user id, a phone number or an e-mail address. Returns the id and a token."""
        check_client_id(client_id)
        typed = typed.strip()[: ACCOUNT_LENGTH + 1]
        account = as_mobile(typed) or as_email(typed) or typed
        await self._guesses_by_address.claim(address)
        await self._guesses_by_account.claim(account)
        found = await self._database.rows(
            select(users)
            .where(users.c.id.in_(filter_ids([typed])) | with_account(typed))
            .where(users.c.password_hash.is_not(None), ~users.c.is_disabled)
        )
        user = min(found, key=lambda row: row.id != typed, default=None)
        is_right = await self._verify(user.password_hash if user else None, password)
        if not is_right or user is None:
            raise Refused(Status.BAD_CREDENTIALS, "The account or the password is wrong.")
        self._guesses_by_address.give_back(address)
        self._guesses_by_account.give_back(account)
        return user.id, await self._logins.issue(
            user.id,
            client_id,
            unless_revoked_after=user.revoked_at,
            password_hash=user.password_hash,
        )

    async def change(self, login: Login, current: str, new: str) -> None:
        """Ends the user's other logins, since whoever knew the old one may hold some."""
        user_id = login.user_id
        await self._guesses_by_account.claim(user_id)
        stored = await self._database.value(select(users.c.password_hash).filter_by(id=user_id))
        if not await self._verify(stored, current):
            raise Refused(Status.NO_PERMISSION, "The current password is wrong.")
        self._guesses_by_account.give_back(user_id)
        change = update(users).filter_by(id=user_id, password_hash=stored)
        change = change.values(password_hash=await hash_password(new))
        async with self._database.transaction() as connection:
            if not (await connection.execute(change)).rowcount:
                raise Refused(Status.NO_PERMISSION, "The password has just been changed.")
        await self._logins.revoke_others(login)

    async def _verify(self, stored: str | None, password: str) -> bool:
        if self._waiting.locked():
            raise Refused(Status.RATE_LIMITED, "The server is busy. Try again later.")
        async with self._waiting:
            return await asyncio.wrap_future(_HASHING.submit(_matches, stored, password))


def _matches(stored: str | None, password: str) -> bool:
    try:
        return _HASHER.verify(stored or _decoy(), _as_typed_anywhere(password))
    except VerificationError:
        return False


def _as_typed_anywhere(password: str) -> str:
    """Keyboards differ in how they compose accents, and an IME may type full-width forms."""
    return normalize("NFKC", password[: 4 * MAX_LENGTH])


@cache
def _decoy() -> str:
    """Checked for an unknown account, which must take as long as a known one."""
    return _HASHER.hash(secrets.token_hex())
