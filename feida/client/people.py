"""The calls about users, friends and groups."""

from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec import Struct, convert, field

from feida.client.connection import Connection
from feida.client.errors import ClientError
from feida.client.messages import Chat, as_chat
from protocol.people import GroupField, MemberType, ProfileField, RequestStatus, UserType

T = TypeVar("T")


class User(Struct, frozen=True):
    id: str = field(name="uid")
    name: str = field(name="displayName")
    type: UserType
    portrait: str
    mobile: str
    email: str


class Friend(Struct, frozen=True):
    id: str = field(name="friendUid")
    alias: str


class FriendRequest(Struct, frozen=True):
    sender: str = field(name="from")
    reason: str
    status: RequestStatus


class Group(Struct, frozen=True):
    id: str = field(name="target")
    name: str
    owner: str
    portrait: str
    member_count: int = field(name="memberCount")


class Member(Struct, frozen=True):
    id: str = field(name="memberId")
    type: MemberType


def opened(part: T | None) -> T:
    if part is None:
        raise ClientError("The client is not open. Use it in `async with`.")
    return part


class PeopleCalls:
    _open_connection: Connection | None = None

    @property
    def _connection(self) -> Connection:
        return opened(self._open_connection)

    async def request(self, sub: str, content: object, *, repeatable: bool = False) -> Any:
        """Any sub-signal. A `repeatable` one is sent again if the connection drops under it."""
        return await self._connection.request(sub, content, is_repeatable=repeatable)

    async def users(self, *user_ids: str) -> list[User]:
        return await self._read("UPUI", user_ids, User)

    async def find_users(self, keyword: str) -> list[User]:
        return await self._read("US", {"keyword": keyword, "fuzzy": 0, "page": 0}, User)

    async def set_name(self, name: str) -> None:
        change = {"type": ProfileField.DISPLAY_NAME, "value": name}
        await self.request("MMI", change, repeatable=True)

    async def friends(self) -> list[Friend]:
        """The bots, then the friends."""
        return await self._read("FP", {"version": 0}, Friend)

    async def add_friend(self, user_id: str, reason: str = "") -> None:
        await self.request("FAR", {"targetUserId": user_id, "reason": reason})

    async def friend_requests(self) -> list[FriendRequest]:
        return await self._read("FRP", {"version": 0}, FriendRequest)

    async def answer_friend(self, user_id: str, *, accept: bool) -> None:
        status = RequestStatus.ACCEPTED if accept else RequestStatus.REJECTED
        await self.request("FHR", {"targetUid": user_id, "status": status})

    async def set_alias(self, user_id: str, alias: str) -> None:
        await self.request("FALS", {"targetUserId": user_id, "reason": alias}, repeatable=True)

    async def create_group(self, name: str, *user_ids: str) -> Chat:
        group = {"groupInfo": {"name": name}, "groupMembers": _members(user_ids)}
        return Chat((await self.request("GC", group))["groupId"], is_group=True)

    async def group(self, group: Chat | str) -> Group | None:
        return next(iter(await self._read("GPGI", [as_chat(group).id], Group)), None)

    async def members(self, group: Chat | str) -> list[Member]:
        return await self._read("GPGM", _about(group, version=0), Member)

    async def add_members(self, group: Chat | str, *user_ids: str) -> None:
        await self.request("GAM", _about(group, groupMembers=_members(user_ids)))

    async def remove_members(self, group: Chat | str, *user_ids: str) -> None:
        await self.request("GKM", _about(group, memberIds=user_ids))

    async def rename_group(self, group: Chat | str, name: str) -> None:
        await self.request("GMI", _about(group, type=GroupField.NAME, value=name))

    async def leave_group(self, group: Chat | str) -> None:
        await self.request("GQ", _about(group))

    async def dissolve_group(self, group: Chat | str) -> None:
        await self.request("GD", _about(group))

    async def _read(self, sub: str, content: object, shape: type[T]) -> list[T]:
        listed = await self.request(sub, content, repeatable=True)
        return [convert(item, shape) for item in listed or ()]


def _members(user_ids: Iterable[str]) -> list[dict[str, str]]:
    return [{"memberId": user_id} for user_id in user_ids]


def _about(group: Chat | str, **more: object) -> dict[str, object]:
    return {"groupId": as_chat(group).id, **more}
