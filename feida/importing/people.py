"""Users and their friends."""

from collections import Counter
from typing import Any

from msgspec import Struct
from msgspec.json import encode
from sqlalchemy import Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from feida.importing.report import BadLine, BadReference, Place, Progress, Report
from feida.importing.shapes import FriendLine, Id, UserLine
from feida.importing.source import Source
from messaging.clock import now_ms
from messaging.fields import check_name, check_new_id
from messaging.friends import MAX_FRIENDS
from messaging.profiles import check_field
from messaging.sign_in.accounts import check_contacts
from messaging.users import FIRST_HEAD, PEOPLE, Role
from protocol.errors import Refused
from protocol.people import ProfileField
from storage.bulk import Bulk
from storage.database import Database
from storage.paging import pages
from storage.tables import chat_groups, friendships, inboxes, users

# As `revoked_at` it voids no login, and lets a second run know a user who has no contacts.
_IMPORTED = 1
_DETAILS = ("portrait", "gender", "address", "company", "social", "extra")
_CONTACTS = {"mobile": "phone number", "email": "e-mail address"}


class _NewUser(Struct, gc=False):
    id: str
    name: str
    columns: dict[str, str | None]
    is_disabled: bool

    def row(self, now: int) -> tuple[object, ...]:
        values = self.columns | {
            "id": self.id,
            "role": Role.MEMBER.value,
            "display_name": self.name or self.id,
            "updated_at": now,
            "is_disabled": self.is_disabled,
            "revoked_at": _IMPORTED,
        }
        return tuple(map(values.get, users.columns.keys()))


class People:
    def __init__(self, report: Report) -> None:
        self.places: dict[str, Place] = {}
        """The source's users who are new, or known to be Feida's user of the same id."""
        self.stored: dict[str, Row[*tuple[Any, ...]]] = {}
        self._report = report
        self._group_ids: set[str] = set()
        self._holders: dict[str, str] = {}
        self._refused: set[str] = set()
        self._new_users: list[_NewUser] = []
        self._friendships: set[tuple[str, str]] = set()
        self._friend_counts: Counter[str] = Counter()
        self._new_friends: list[tuple[str, str, str, int]] = []

    async def check(self, source: Source, database: Database) -> None:
        known = users.c["id", "role", "display_name", "mobile", "email", "revoked_at"]
        self.stored = {row.id: row for row in await database.rows(select(*known))}
        for row in self.stored.values():
            self._holders |= dict.fromkeys(filter(None, (row.mobile, row.email)), row.id)
        self._group_ids = {row.id for row in await database.rows(select(chat_groups.c.id))}
        await source.read("users", UserLine, self._take_user)
        pairs = await database.rows(select(friendships.c.user_id, friendships.c.friend_id))
        self._friendships = {(row.user_id, row.friend_id) for row in pairs}
        self._friend_counts.update(row.user_id for row in pairs)
        await source.read("friends", FriendLine, self._take_friend)

    def named(self, given: Id) -> str:
        """Being in Feida is not enough: there, the id may be another person's."""
        if (user_id := str(given)) in self.places:
            return user_id
        state = "was refused in" if user_id in self._refused else "is not in"
        raise BadReference(f"the user {user_id!r:.80} {state} users.jsonl")

    async def write(self, connection: AsyncConnection) -> None:
        progress = Progress("Writing users", len(self._new_users))
        bulk, now, done = Bulk(connection), now_ms(), 0
        for page in pages(self._new_users):
            await bulk.insert(users, [user.row(now) for user in page])
            await bulk.insert(inboxes, [(user.id, FIRST_HEAD) for user in page])
            progress.reach(done := done + len(page))
        await bulk.insert(friendships, self._new_friends)

    def _take_user(self, line: UserLine, place: Place) -> None:
        user_id = str(line.id)
        if user_id in self.places:
            raise BadLine(f"the id {user_id!r} is also at {self.places[user_id]}")
        self._refused.add(user_id)
        check_new_id(user_id)
        name = _checked("name", ProfileField.DISPLAY_NAME, str(line.name).strip() or user_id)
        contacts = check_contacts(str(line.mobile).strip(), line.email.strip())
        if stored := self.stored.get(user_id):
            _check_same_person(stored, line, str(name), contacts)
            self._report.users.present += 1
        else:
            self._add_user(user_id, str(name), contacts, line)
        self._refused.remove(user_id)
        self.places[user_id] = place

    def _add_user(
        self, user_id: str, name: str, contacts: dict[str, str | None], line: UserLine
    ) -> None:
        if user_id in self._group_ids:
            raise BadLine(f"the id {user_id!r} belongs to a group in Feida")
        for column, contact in contacts.items():
            if holder := self._holders.get(contact or ""):
                where = self.places.get(holder, "in Feida")
                raise BadLine(f"the {_CONTACTS[column]} {contact} belongs to {holder!r} ({where})")
        details = {
            key: _checked(key, ProfileField[key.upper()], str(value))
            for key in _DETAILS
            if (value := getattr(line, key))
        }
        self._holders |= dict.fromkeys(filter(None, contacts.values()), user_id)
        columns = contacts | {"details": encode(details).decode()}
        self._new_users.append(_NewUser(user_id, name, columns, line.disabled))
        self._report.users.new += 1

    def _take_friend(self, line: FriendLine, _: Place) -> None:
        user_id, friend_id = pair = self.named(line.user), self.named(line.friend)
        alias = check_name(line.alias, may_be_empty=True)
        if user_id == friend_id:
            self._report.friends.left_out += 1
        elif pair in self._friendships:
            self._report.friends.present += 1
        elif self._friend_counts[user_id] >= MAX_FRIENDS:
            raise BadLine(f"a user has at most {MAX_FRIENDS} friends")
        else:
            self._friendships.add(pair)
            self._friend_counts[user_id] += 1
            self._new_friends.append((*pair, alias, now_ms()))
            self._report.friends.new += 1


def _checked(key: str, field: ProfileField, value: str) -> str | int:
    try:
        return check_field(field, value)[1]
    except Refused as refusal:
        raise BadLine(f"`{key}`: {refusal}") from None


def _check_same_person(
    stored: Row[*tuple[Any, ...]], line: UserLine, name: str, contacts: dict[str, str | None]
) -> None:
    if stored.role not in PEOPLE:
        raise BadLine(f"the id {stored.id!r} belongs to a {stored.role} in Feida")
    given = set(filter(None, contacts.values()))
    if given:
        is_same = bool(given & {stored.mobile, stored.email})
    else:
        is_same = stored.revoked_at == _IMPORTED and stored.display_name == name
    if not is_same and not line.existing:
        raise BadLine(
            f"Feida has a user {stored.id!r} who shares no phone number or e-mail address with this"
            ' one; if they are the same person, add "existing": true'
        )
