"""Who exists, and in which role."""

from collections.abc import Callable, Collection
from enum import StrEnum

from msgspec import Struct
from sqlalchemy import ColumnElement, false, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.clock import now_ms
from messaging.fields import as_email, as_mobile, check_name, check_new_id, is_valid_id
from protocol.errors import Refused, Status
from storage.cluster.bus import Bus
from storage.database import DATABASE_ERRORS, Database, is_conflict
from storage.lookups import Lookup
from storage.tables import chat_groups, inboxes, private_chats, users

_MAX_CACHED_ROLES = 100_000

# An inbox starts at 1, so that a cursor of 0 always means an empty client.
FIRST_HEAD = 1


class Role(StrEnum):
    ADMIN = "admin"
    STAFF = "staff"
    MEMBER = "member"
    GUEST = "guest"
    BOT = "bot"


PEOPLE = (Role.ADMIN, Role.STAFF, Role.MEMBER)
"""Those who can find each other, be friends and share groups."""


def with_account(text: str) -> ColumnElement[bool]:
    """The user whose phone number or e-mail address this is."""
    if mobile := as_mobile(text):
        return users.c.mobile == mobile
    if email := as_email(text):
        return users.c.email == email
    return false()


def has_role(*roles: str) -> ColumnElement[bool]:
    """For users picked by id. SQLite would prefer the index of roles, and read all who have one."""
    return users.c.role.concat("").in_(list(map(str, roles)))


async def create_user(
    connection: AsyncConnection, user_id: str, role: Role, display_name: str = "", **columns: object
) -> None:
    """Raises Refused, or a conflict if a user has this id, phone number or e-mail address."""
    check_new_id(user_id)
    # Clients key a chat by its target alone.
    if await connection.scalar(select(chat_groups.c.id).where(chat_groups.c.id == user_id)):
        raise Refused(Status.NO_PERMISSION, "That id belongs to a group.")
    await connection.execute(
        insert(users).values(
            id=user_id,
            role=role.value,
            display_name=check_name(display_name, may_be_empty=True) or user_id,
            updated_at=now_ms(),
            is_disabled=False,
            revoked_at=0,
            **columns,
        )
    )
    if role is not Role.BOT:
        await connection.execute(insert(inboxes).values(user_id=user_id, head=FIRST_HEAD))


async def lock_users(connection: AsyncConnection, *user_ids: str) -> None:
    """Call first in a transaction that reads what these users own and then changes it."""
    await connection.execute(select(users.c.id).where(users.c.id.in_(user_ids)).with_for_update())


class _RoleChanged(Struct):
    user_id: str


class Users:
    def __init__(self, database: Database, bus: Bus | None = None) -> None:
        self._database = database
        self._roles: dict[str, Role] = {}
        self._stored_role = Lookup(self.roles)
        self._bus = bus or Bus()
        self._bus.on(_RoleChanged, lambda note, _: self.forget_role_here(note.user_id))
        self._bus.gap_watchers.append(self.forget_all_roles)
        self.serves: Callable[[str, bool], bool] = lambda bot_id, is_guest: True
        """Whether that bot is there for a guest, or for others. The server asks the agent."""

    async def role(self, user_id: str) -> Role | None:
        return self._roles.get(user_id) or await self._stored_role(user_id)

    async def roles(self, user_ids: Collection[str]) -> dict[str, Role]:
        """As stored now. Unknown ids are left out."""
        query = select(users.c.id, users.c.role).where(users.c.id.in_(filter_ids(user_ids)))
        found = {row.id: Role(row.role) for row in await self._database.rows(query)}
        if len(self._roles) >= _MAX_CACHED_ROLES:
            self._roles.clear()
        self._roles |= found
        return found

    async def has_chat(self, user_id: str, conversation_key: str) -> bool:
        query = select(private_chats).filter_by(user_id=user_id, conversation=conversation_key)
        return bool(await self._database.rows(query))

    def forget_role(self, user_id: str) -> None:
        self.forget_role_here(user_id)
        self._bus.broadcast(_RoleChanged(user_id))

    def forget_role_here(self, user_id: str) -> None:
        self._roles.pop(user_id, None)

    def forget_all_roles(self) -> None:
        self._roles.clear()

    async def ensure(self, user_id: str, role: Role, display_name: str = "") -> None:
        """Create the user, or rename them if a name is given. Refuses an id in another role."""
        name = check_name(display_name, may_be_empty=True)
        stored = (await self.roles([user_id])).get(user_id)
        if stored is None and await self.create(user_id, role, name):
            return
        if (stored or await self.role(user_id)) is not role:
            raise Refused(Status.NO_PERMISSION, "That id belongs to staff, a bot or a guest.")
        if name:
            async with self._database.transaction() as connection:
                await connection.execute(
                    update(users)
                    .where(users.c.id == user_id, users.c.display_name != name)
                    .values(display_name=name, updated_at=now_ms())
                )

    async def create(self, user_id: str, role: Role, display_name: str, **columns: object) -> bool:
        """False if the id, phone number or e-mail address is taken."""
        try:
            async with self._database.transaction() as connection:
                await create_user(connection, user_id, role, display_name, **columns)
        except DATABASE_ERRORS as error:
            if is_conflict(error):
                return False
            raise
        return True


def filter_ids(user_ids: Collection[str]) -> set[str]:
    """Only these may reach a query, where MySQL would take "bob " for "bob"."""
    return set(filter(is_valid_id, user_ids))
