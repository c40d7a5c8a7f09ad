"""One line of each file. An unknown key is refused, or a misspelt one would lose its values."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from protocol.json_shapes import Int32
from protocol.model import PRIVATE, TEXT
from protocol.people import GroupType, MemberType

Id: TypeAlias = str | int
# Milliseconds from 1973 to 2109, which tells them from seconds and microseconds.
Time: TypeAlias = Annotated[int, Meta(ge=10**11, lt=2**42)]


class Line(Struct, rename="camel", forbid_unknown_fields=True, gc=False):
    pass


class UserLine(Line):
    id: Id
    name: str | int = ""
    mobile: str | int = ""
    email: str = ""
    portrait: str = ""
    gender: int = 0
    address: str = ""
    company: str = ""
    social: str = ""
    extra: str = ""
    disabled: bool = False
    existing: bool = False


class FriendLine(Line):
    user: Id
    friend: Id
    alias: str = ""


class GroupLine(Line):
    id: Id
    name: str | int = ""
    owner: Id = ""
    type: GroupType = GroupType.NORMAL
    portrait: str = ""
    extra: str = ""


class MemberLine(Line):
    group: Id
    user: Id
    type: MemberType = MemberType.MEMBER
    joined_at: Time | None = None
    left_at: Time | None = None


class MessageLine(Line):
    id: int
    sender: Id
    target: Id
    conversation_type: Int32 = PRIVATE
    line: Int32 = 0
    sent_at: Time | None = None
    protobuf: str = ""
    type: Int32 = TEXT
    text: str = ""
    detail: str | int = ""
    data: bytes = b""
    media_type: Int32 = 0
    media_url: str = ""
    mention_type: Int32 = 0
    mentions: tuple[str, ...] = ()
