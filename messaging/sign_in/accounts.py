"""What the operator and admins do to people's accounts."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec import Struct
from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.clock import now_ms
from messaging.fields import as_email, as_mobile, check_account, check_name
from messaging.sign_in.codes import codes_of, make_code
from messaging.sign_in.links import void_links
from messaging.users import PEOPLE, Role, create_user, filter_ids, lock_users, with_account
from protocol.errors import Refused, Status
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.tables import logins, sign_in_codes, users

_HAS_PASSWORD = users.c.password_hash.is_not(None)
ACCOUNTS = select(
    users.c.id,
    users.c.role,
    users.c.display_name,
    users.c.mobile,
    users.c.email,
    users.c.is_disabled,
    _HAS_PASSWORD,
).where(users.c.role != Role.BOT.value)


class Account(Struct, rename="camel"):
    user_id: str
    role: str
    display_name: str
    mobile: str | None
    email: str | None
    disabled: bool
    has_password: bool


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def people(self) -> list[Account]:
        query = ACCOUNTS.where(users.c.role.in_([role.value for role in PEOPLE]))
        return [Account(*row) for row in await self._database.rows(query.order_by(users.c.id))]

    async def find(self, name: str) -> Account:
        """By id, phone number or e-mail address."""
        return await self._one(name, users.c.id.in_(filter_ids([name])) | with_account(name))

    async def by_id(self, user_id: str) -> Account:
        return await self._one(user_id, users.c.id.in_(filter_ids([user_id])))

    async def add(
        self, user_id: str, role: Role, name: str, mobile: str | None, email: str | None
    ) -> None:
        async with self._changing(role) as connection:
            await create_user(connection, user_id, role, name, **check_contacts(mobile, email))

    async def change(
        self,
        account: Account,
        role: Role | None,
        name: str | None,
        mobile: str | None,
        email: str | None,
    ) -> None:
        """None leaves a value as it is, and an empty contact removes it."""
        _check_is_person(account)
        values: dict[str, object] = {"updated_at": now_ms(), **check_contacts(mobile, email)}
        if name is not None:
            values["display_name"] = check_name(name)
        async with self._changing(role) as connection:
            if role and role != account.role:
                await _keep_an_admin(connection, account)
                # Whoever holds a member's token, a host site included, must not become staff by it.
                await revoke(connection, account, role=role.value)
            await connection.execute(
                update(users).where(users.c.id == account.user_id).values(values)
            )

    async def disable(self, account: Account) -> None:
        async with self._database.transaction() as connection:
            await _keep_an_admin(connection, account)
            await revoke(connection, account, is_disabled=True)

    async def enable(self, account: Account) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                update(users).where(users.c.id == account.user_id).values(is_disabled=False)
            )

    async def reset(self, account: Account) -> None:
        _check_can_sign_in(account)
        async with self._database.transaction() as connection:
            await revoke(connection, account, password_hash=None)

    async def make_code(self, contact: str) -> str:
        contact = check_account(contact)
        _check_can_sign_in(await self._one(contact, with_account(contact)))
        return await make_code(self._database, contact, by_hand=True)

    async def _one(self, name: str, matches: ColumnElement[bool]) -> Account:
        found = [Account(*row) for row in await self._database.rows(ACCOUNTS.where(matches))]
        if len(found) > 1:
            other = next(account.user_id for account in found if account.user_id != name)
            raise Refused(
                Status.INVALID_PARAMETER,
                f"{name!r} is one user's id, and the contact of {other!r}. Change that first.",
            )
        if not found:
            raise Refused(Status.NOT_FOUND, f"There is no user with {name!r}.")
        return found[0]

    @asynccontextmanager
    async def _changing(self, role: Role | None) -> AsyncIterator[AsyncConnection]:
        try:
            async with self._database.transaction() as connection:
                yield connection
                if role is Role.ADMIN:
                    await void_links(connection, None)
        except DATABASE_ERRORS as error:
            if is_conflict(error):
                raise Refused(
                    Status.INVALID_PARAMETER,
                    "Another user has that id, phone number or e-mail address.",
                ) from error
            raise


def check_contacts(mobile: str | None, email: str | None) -> dict[str, str | None]:
    """Columns of `users`, for those that are not None."""
    if mobile and not as_mobile(mobile):
        raise Refused(Status.INVALID_PARAMETER, f"{mobile!r} is not a phone number.")
    if email and not as_email(email):
        raise Refused(Status.INVALID_PARAMETER, f"{email!r} is not an e-mail address.")
    given = {"mobile": mobile, "email": email}
    return {
        name: check_account(text) if text else None
        for name, text in given.items()
        if text is not None
    }


def _check_is_person(account: Account) -> None:
    if account.role not in PEOPLE:
        raise Refused(Status.NO_PERMISSION, "A guest can only be disabled or enabled.")


def _check_can_sign_in(account: Account) -> None:
    _check_is_person(account)
    if account.disabled:
        raise Refused(
            Status.NO_PERMISSION, f"{account.user_id} is disabled. Enable the user first."
        )


async def _keep_an_admin(connection: AsyncConnection, leaving: Account) -> None:
    """Call first in a transaction. It locks the admins, so two cannot each remove the other."""
    query = select(users.c.id, _HAS_PASSWORD).filter_by(role=Role.ADMIN.value, is_disabled=False)
    has_password = dict((await connection.execute(query.with_for_update())).all())
    if (own := has_password.pop(leaving.user_id, None)) is None:
        return
    # An admin who has yet to use their link may never do so.
    if not (any(has_password.values()) if own else has_password):
        raise Refused(
            Status.ALREADY_REQUESTED,
            f"{leaving.user_id} is the last admin. Add another, and have them set a password.",
        )


async def revoke(connection: AsyncConnection, account: Account, **values: object) -> None:
    """Void every login, link and code. A running server then ends the user's connections."""
    user_id = account.user_id
    await lock_users(connection, user_id)
    of_user = logins.c.user_id == user_id
    newest = await connection.scalar(select(func.max(logins.c.created_at)).where(of_user))
    await connection.execute(
        update(users)
        .where(users.c.id == user_id)
        .values(revoked_at=max(now_ms(), newest or 0), **values)
    )
    await connection.execute(delete(logins).where(of_user))
    for contact in filter(None, [account.mobile, account.email]):
        await connection.execute(delete(sign_in_codes).where(codes_of(contact)))
    await void_links(connection, user_id)
