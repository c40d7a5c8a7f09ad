"""Profiles: reading, searching and editing them."""

from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, or_, select, update

from messaging.clock import now_ms
from messaging.feed import Feed
from messaging.fields import check_name, check_text, check_web_address
from messaging.users import PEOPLE, Role, Users, filter_ids, with_account
from protocol import replies, requests
from protocol.errors import Refused, Status
from protocol.markup import defuse
from protocol.people import Profile, ProfileField, UserType
from storage.database import Database
from storage.tables import ACCOUNT_LENGTH, friendships, users

MAX_PROFILES = 5000
_MAX_FOUND = 20
_MAX_DETAIL_LENGTH = 2000
_FRIENDS_ONLY = {"mobile": "", "email": "", "address": ""}
_LISTED = [role.value for role in (*PEOPLE, Role.BOT)]
_decode_details = msgspec.json.Decoder(dict[str, Any]).decode


class Profiles:
    def __init__(self, database: Database, directory: Users) -> None:
        self._database = database
        self._users = directory

    async def read(self, origin: Feed, request: requests.GetProfiles) -> replies.Profiles:
        """An unknown or hidden user gets a placeholder, or clients keep asking."""
        if len(request.user_ids) > MAX_PROFILES:
            raise Refused(Status.INVALID_PARAMETER, "too many ids")
        found = await self._visible(
            origin, users.c.id.in_(filter_ids(request.user_ids)), MAX_PROFILES
        )
        known = {profile.id: profile for profile in found}
        portrait = _default_portrait(origin, UserType.PERSON)
        return replies.Profiles(
            [
                known.get(user_id)
                or Profile(user_id, defuse(user_id), portrait=portrait, found=False)
                for user_id in dict.fromkeys(request.user_ids)
            ]
        )

    async def search(self, origin: Feed, request: requests.SearchUsers) -> replies.FoundUsers:
        """Exact matches only, and one page of them, so that nobody can list the users."""
        keyword = request.keyword.strip()
        if request.page or not 0 < len(keyword) <= ACCOUNT_LENGTH:
            return replies.FoundUsers([])
        # Anyone can take another's id or number as a display name, so those come first.
        is_exact = or_(users.c.id == keyword, with_account(keyword))
        for matches in (is_exact, users.c.display_name == _as_stored(keyword)):
            if found := await self._visible(origin, matches & ~users.c.is_disabled, _MAX_FOUND):
                break
        return replies.FoundUsers(found)

    async def edit(self, origin: Feed, request: requests.EditProfile) -> None:
        changes = dict(check_field(field, value) for field, value in request.changes.items())
        mine = users.c.id == origin.login.user_id
        async with self._database.transaction() as connection:
            user = (await connection.execute(select(users).where(mine).with_for_update())).one()
            name = changes.pop("display_name", user.display_name)
            details = msgspec.json.encode(_decode_details(user.details or "{}") | changes).decode()
            await connection.execute(
                update(users)
                .where(mine)
                .values(
                    display_name=name,
                    details=details,
                    updated_at=max(now_ms(), user.updated_at + 1),
                )
            )

    async def _visible(
        self, origin: Feed, matches: ColumnElement[bool], limit: int
    ) -> list[Profile]:
        viewer = origin.login.user_id
        is_guest = origin.login.role is Role.GUEST
        is_friend = (friendships.c.user_id == viewer) & (friendships.c.friend_id == users.c.id)
        rows = await self._database.rows(
            select(users, friendships.c.friend_id)
            .outerjoin(friendships, is_friend)
            .where(matches)
            .limit(limit)
        )
        return [
            _profile(origin, row, is_close=row.id in (viewer, row.friend_id))
            for row in rows
            if row.id == viewer or self._is_listed(row.id, row.role, is_guest)
        ]

    def _is_listed(self, user_id: str, role: str, is_guest: bool) -> bool:
        if is_guest:
            return role == Role.BOT and self._users.serves(user_id, is_guest)
        return role in _LISTED


def check_field(field: int, value: str) -> tuple[str, str | int]:
    """The field's name in a Profile, and the value to store."""
    match field:
        case ProfileField.DISPLAY_NAME:
            return "display_name", check_name(value)
        case ProfileField.PORTRAIT:
            return "portrait", check_web_address(value)
        case ProfileField.GENDER if value in ("0", "1", "2"):
            return "gender", int(value)
        case ProfileField.MOBILE | ProfileField.EMAIL:
            raise Refused(Status.NO_PERMISSION, "only the operator changes what signs a user in")
        case ProfileField.ADDRESS | ProfileField.COMPANY | ProfileField.SOCIAL | ProfileField.EXTRA:
            return ProfileField(field).name.lower(), check_text(value, _MAX_DETAIL_LENGTH)
    raise Refused(Status.INVALID_PARAMETER, "no such field or value")


def _as_stored(name: str) -> str:
    return defuse(" ".join(name.split()))


def _profile(origin: Feed, row: Row[*tuple[Any, ...]], *, is_close: bool) -> Profile:
    kind = UserType.BOT if row.role == Role.BOT else UserType.PERSON
    details = _decode_details(row.details or "{}")
    details |= {"mobile": row.mobile or "", "email": row.email or ""} if is_close else _FRIENDS_ONLY
    details["portrait"] = details.get("portrait") or _default_portrait(origin, kind)
    return Profile(row.id, row.display_name, kind, row.updated_at, **details)


def _default_portrait(origin: Feed, kind: UserType) -> str:
    # The newer web clients ask again after every pull for whoever has none.
    return f"{origin.device.base_url}/portraits/{kind.name.lower()}.png"
