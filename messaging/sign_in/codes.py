"""Signing in with a code sent to a phone number or an e-mail address.

An account that does not exist takes the same steps and gives the same replies, but is sent nothing.
"""

import hashlib
import secrets
from collections.abc import Callable
from typing import Any
from unicodedata import normalize

from sqlalchemy import ColumnElement, Row, delete, select, update

from messaging.clock import now_ms
from messaging.fields import check_account
from messaging.logins import Logins, check_client_id
from messaging.shared_limits import SharedLimits
from messaging.users import Role, Users, with_account
from protocol.errors import Refused, Status
from storage.bulk import Bulk
from storage.database import Database
from storage.tables import sign_in_codes, users

CODE_MINUTES = 5
_GUESSES_A_CODE = 5


def codes_of(account: str) -> ColumnElement[bool]:
    return sign_in_codes.c.account.in_([account, _operators_slot(account)])


def _operators_slot(account: str) -> str:
    """A code passed on by hand is kept apart, so that pressing "send code" does not replace it."""
    return f"by hand {_digest(account, '')}"


async def make_code(database: Database, account: str, *, by_hand: bool = False) -> str:
    """It replaces the account's last one of its kind."""
    slot = _operators_slot(account) if by_hand else account
    code, now = f"{secrets.randbelow(10**6):06}", now_ms()
    row = (slot, _digest(account, code), _GUESSES_A_CODE, now + CODE_MINUTES * 60_000)
    async with database.transaction() as connection:
        await Bulk(connection).insert(sign_in_codes, [row], replace=True)
    return code


class Codes:
    def __init__(
        self,
        database: Database,
        directory: Users,
        logins: Logins,
        deliver: Callable[[str, str], None],
        limits: SharedLimits,
        *,
        sign_up: bool,
    ) -> None:
        self.sign_up = sign_up
        self._database = database
        self._users = directory
        self._logins = logins
        self._deliver = deliver
        limit = limits.make
        self._sends_by_account = limit("codes for this account", per_second=1 / 600, burst=5)
        self._sends_by_address = limit("codes from this address", per_second=1 / 30, burst=100)
        self._guesses_by_account = limit("wrong codes", per_second=1 / 1800, burst=15)
        self._guesses_by_address = limit("wrong codes", per_second=1 / 30, burst=100)

    async def send(self, typed: str, address: str) -> None:
        account = check_account(typed)
        await self._sends_by_address.claim(address)
        await self._sends_by_account.claim(account)
        user = await self._owner(account)
        code = await make_code(self._database, account)
        if not user.is_disabled if user else self.sign_up:
            self._deliver(account, code)

    async def sign_in(self, typed: str, code: str, client_id: str, address: str) -> tuple[str, str]:
        """Return the user's id and a token."""
        account = check_account(typed)
        check_client_id(client_id)
        await self._guesses_by_address.claim(address)
        await self._guesses_by_account.claim(account)
        user = await self._owner(account)
        is_right = await self._use(account, normalize("NFKC", code[:64]).strip())
        if is_right and user is None and self.sign_up:
            tag = secrets.token_hex(8)
            contact = {"email" if "@" in account else "mobile": account}
            await self._users.create(f"user-{tag}", Role.MEMBER, f"User {tag[:4]}", **contact)
            user = await self._owner(account)
        if not is_right or user is None or user.is_disabled:
            raise Refused(Status.BAD_CREDENTIALS, "The code is wrong or has expired.")
        self._guesses_by_address.give_back(address)
        self._guesses_by_account.give_back(account)
        return user.id, await self._logins.issue(
            user.id, client_id, unless_revoked_after=user.revoked_at
        )

    async def forget_expired(self) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                delete(sign_in_codes).where(sign_in_codes.c.expires_at < now_ms())
            )

    async def _owner(self, account: str) -> Row[*tuple[Any, ...]] | None:
        return next(
            iter(await self._database.rows(select(users).where(with_account(account)))), None
        )

    async def _use(self, account: str, code: str) -> bool:
        columns = sign_in_codes.c
        is_live = codes_of(account) & (columns.guesses_left > 0) & (columns.expires_at > now_ms())
        async with self._database.transaction() as connection:
            used = await connection.execute(
                delete(sign_in_codes).where(is_live, columns.digest == _digest(account, code))
            )
            await connection.execute(
                update(sign_in_codes).where(is_live).values(guesses_left=columns.guesses_left - 1)
            )
        return used.rowcount > 0


def _digest(account: str, code: str) -> str:
    return hashlib.sha256(f"{account} {code}".encode()).hexdigest()
