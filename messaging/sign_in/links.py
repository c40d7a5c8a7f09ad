"""One-time links. One sets a user's password, or creates an admin with a password."""

import secrets

from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.clock import now_ms
from messaging.secret import digest_of
from messaging.sign_in.passwords import hash_password
from messaging.users import Role, create_user
from protocol.errors import Refused, Status
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.tables import links, users

LINK_HOURS = 24
_DEAD = "This link has been used or has expired. Ask the operator for a new one."


def link_address(base_url: str, secret: str) -> str:
    # A fragment reaches no server log and no Referer.
    return f"{base_url}/#link={secret}"


async def void_links(connection: AsyncConnection, user_id: str | None) -> None:
    await connection.execute(delete(links).where(links.c.user_id == user_id))


class Links:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def make(self, user_id: str | None, *, replaces: bool = True) -> str:
        """Return a secret. With no user, it creates an admin."""
        secret = secrets.token_urlsafe(24)
        async with self._database.transaction() as connection:
            if replaces:
                await void_links(connection, user_id)
            row = (digest_of(secret), user_id, now_ms() + LINK_HOURS * 3_600_000)
            await connection.execute(insert(links).values(row))
        return secret

    async def make_for_first_admin(self, *, is_shared: bool) -> str | None:
        """Each node of a cluster prints its own. Whichever is used voids the others."""
        query = select(users.c.id).where(users.c.role == Role.ADMIN.value).limit(1)
        if await self._database.value(query):
            return None
        async with self._database.transaction() as connection:
            expired = select(links.c.digest).where(links.c.expires_at <= now_ms())
            for digest in await connection.scalars(expired):
                await connection.execute(delete(links).filter_by(digest=digest))
        return await self.make(None, replaces=not is_shared)

    async def owner(self, secret: str) -> str | None:
        for link in await self._database.rows(select(links).where(_is_live(secret))):
            user_id: str | None = link.user_id
            return user_id
        raise Refused(Status.NOT_FOUND, _DEAD)

    async def use(self, secret: str, password: str, admin_id: str, admin_name: str) -> str:
        """Return whose password is now set. A refusal leaves the link good."""
        owner = await self.owner(secret)
        password_hash = await hash_password(password)
        try:
            async with self._database.transaction() as connection:
                # All of the owner's, so that of two links used at once only one counts.
                theirs = select(links.c.digest).where(links.c.user_id == owner)
                if digest_of(secret) not in set(await connection.scalars(theirs.with_for_update())):
                    raise Refused(Status.NOT_FOUND, _DEAD)
                await void_links(connection, owner)
                if owner:
                    await connection.execute(
                        update(users).where(users.c.id == owner).values(password_hash=password_hash)
                    )
                else:
                    await create_user(
                        connection, admin_id, Role.ADMIN, admin_name, password_hash=password_hash
                    )
        except DATABASE_ERRORS as error:
            if is_conflict(error):
                raise Refused(Status.INVALID_PARAMETER, "That id is taken.") from error
            raise
        return owner or admin_id


def _is_live(secret: str) -> ColumnElement[bool]:
    return (links.c.digest == digest_of(secret)) & (links.c.expires_at > now_ms())
