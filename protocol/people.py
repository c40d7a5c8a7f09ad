"""Users, friends, groups, and what a user keeps beside messages."""

from enum import IntEnum
from typing import Final

from msgspec import Struct

from protocol.model import Conversation


class UserType(IntEnum):
    PERSON = 0
    BOT = 1


class Profile(Struct):
    id: str
    display_name: str
    type: UserType = UserType.PERSON
    updated_at: int = 0
    portrait: str = ""
    gender: int = 0
    mobile: str = ""
    email: str = ""
    address: str = ""
    company: str = ""
    social: str = ""
    extra: str = ""
    found: bool = True


class ProfileField(IntEnum):
    DISPLAY_NAME = 0
    PORTRAIT = 1
    GENDER = 2
    MOBILE = 3
    EMAIL = 4
    ADDRESS = 5
    COMPANY = 6
    SOCIAL = 7
    EXTRA = 8


class Friend(Struct):
    id: str
    alias: str
    updated_at: int


class RequestStatus(IntEnum):
    PENDING = 0
    ACCEPTED = 1
    REJECTED = 2


class FriendRequest(Struct):
    from_id: str
    to_id: str
    reason: str
    status: int
    is_read: bool
    updated_at: int


class GroupType(IntEnum):
    NORMAL = 0
    """Members add and edit, and the owner removes."""
    FREE = 1
    """Nobody removes."""
    RESTRICTED = 2
    """Only the owner adds, edits and removes."""


class GroupField(IntEnum):
    NAME = 0
    PORTRAIT = 1
    EXTRA = 2


class Group(Struct):
    id: str
    name: str
    portrait: str = ""
    owner: str = ""
    type: int = GroupType.NORMAL
    extra: str = ""
    member_count: int = 0
    updated_at: int = 0


class MemberType(IntEnum):
    MEMBER = 0
    MANAGER = 1
    OWNER = 2
    MUTED = 3
    REMOVED = 4


class Member(Struct, gc=False):
    id: str
    type: int
    updated_at: int


class ReportType(IntEnum):
    DELIVERED = 1
    READ = 2


class Report(Struct):
    """The reporter has received, or read, a chat up to a time."""

    type: int
    reporter: str
    chat: str
    """As the user who is told names it: the reporter, or the group."""
    date: int


class Setting(Struct):
    scope: int
    key: str
    value: str
    updated_at: int


READ_MARK_SCOPE: Final = 1000
"""Of the settings in which Feida's web client keeps the last message read in each chat."""


def setting_key(chat: Conversation) -> str:
    """How a setting names a chat."""
    return f"{chat.type}-{chat.line}-{chat.target}"
