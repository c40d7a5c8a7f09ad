"""Who exists, in which role and under which name."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from sqlalchemy import Row, insert, select, update

from messaging.clock import now_ms
from protocol.errors import Refused, Status
from protocol.model import Profile, UserType
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.tables import ID_LENGTH, inboxes, users

_MAX_CACHED_ROLES = 100_000
_NO_SPACES = re.compile(r"\S+")


class Role(StrEnum):
    MEMBER = "member"
    GUEST = "guest"
    BOT = "bot"


def is_valid_id(text: str, max_length: int = ID_LENGTH) -> bool:
    """Ids hold no spaces: MySQL ignores trailing ones, and conversation keys are joined by one."""
    return len(text) <= max_length and text.isprintable() and bool(_NO_SPACES.fullmatch(text))


class Users:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._roles: dict[str, Role] = {}

    async def role(self, user_id: str) -> Role | None:
        if known := self._roles.get(user_id):
            return known
        if not is_valid_id(user_id):
            return None
        stored = await self._database.value(select(users.c.role).where(users.c.id == user_id))
        if stored is None:
            return None
        if len(self._roles) >= _MAX_CACHED_ROLES:
            self._roles.clear()
        self._roles[user_id] = role = Role(stored)
        return role

    async def ensure(self, user_id: str, role: Role, display_name: str = "") -> None:
        """Create the user, or rename them if a name is given. Refuses an id in another role."""
        # The web clients' contact list reserves "new".
        if not is_valid_id(user_id) or user_id == "new":
            raise Refused(
                Status.INVALID_PARAMETER,
                f'A user id is 1 to {ID_LENGTH} printable characters, no spaces, and not "new".',
            )
        if await self.role(user_id) is None and await self._create(user_id, role, display_name):
            return
        if await self.role(user_id) is not role:
            raise Refused(Status.NO_PERMISSION, "That id belongs to a bot or a guest.")
        if display_name:
            async with self._database.transaction() as connection:
                await connection.execute(
                    update(users)
                    .where(users.c.id == user_id, users.c.display_name != display_name)
                    .values(display_name=display_name, updated_at=now_ms())
                )

    async def _create(self, user_id: str, role: Role, display_name: str) -> bool:
        try:
            async with self._database.transaction() as connection:
                row = (user_id, role.value, display_name or user_id, now_ms())
                await connection.execute(insert(users).values(row))
                if role is not Role.BOT:
                    # An inbox starts at 1, so that a cursor of 0 always means an empty client.
                    await connection.execute(insert(inboxes).values(user_id=user_id, head=1))
        except DATABASE_ERRORS as error:
            if is_conflict(error):
                return False
            raise
        return True

    async def bots(self) -> list[Profile]:
        query = select(users).where(users.c.role == Role.BOT.value).order_by(users.c.id)
        return [_profile(row) for row in await self._database.rows(query)]

    async def profiles(self, user_ids: Sequence[str]) -> dict[str, Profile]:
        query = select(users).where(users.c.id.in_(set(filter(is_valid_id, user_ids))))
        return {row.id: _profile(row) for row in await self._database.rows(query)}


def _profile(row: Row[*tuple[Any, ...]]) -> Profile:
    kind = UserType.BOT if row.role == Role.BOT else UserType.PERSON
    return Profile(row.id, row.display_name, kind, row.updated_at)
