"""The JSON that web and desktop clients send. Keys that the server never trusts are left out."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Raw, Struct

from protocol.hand_off import MAX_COMMENT_LENGTH, MAX_CONTACT_LENGTH, Language, Stars
from protocol.model import Thumb

# Whatever one transport accepts, the other must be able to deliver.
Int32: TypeAlias = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
Id: TypeAlias = int | str | None


class Envelope(Struct, rename="camel", gc=False):
    signal: str
    sub_signal: str = "NONE"
    message_id: int = 0
    content: Raw = Raw(b"{}")


class Content(Struct, rename="camel", gc=False):
    type: Int32
    searchable_content: str | None = None
    push_content: str | None = None
    content: str | int | None = None
    binary_content: str | None = None
    media_type: Int32 | None = None
    remote_media_url: str | None = None
    mentioned_type: Int32 | None = None
    mentioned_targets: tuple[str, ...] | None = None


class Send(Struct, rename="camel", gc=False):
    target: str
    content: Content
    conversation_type: Int32 = 0
    line: Int32 = 0
    tos: tuple[str, ...] | str | None = None
    message_id: Id = None
    local_message_id: Id = None


class Pull(Struct, rename="camel", gc=False):
    message_id: Id = None
    pull_type: int = 0


class Chat(Struct, rename="camel"):
    target: str
    type: Int32 = 0
    conversation_type: Int32 = 0
    line: Int32 = 0


class History(Struct, rename="camel"):
    conversation: Chat
    before_uid: Id = None
    count: int = 20


class Disconnect(Struct, rename="camel"):
    clear_session: int = 0


class Recall(Struct, rename="camel"):
    message_uid: Id


class StopAnswer(Struct):
    turn: Id


class Vote(Struct, rename="camel"):
    message_uid: Id
    vote: Thumb | None


class HandOff(Struct, rename="camel"):
    target: str
    language: Language | None = None


class LeftMessage(HandOff):
    text: str = ""
    contact: Annotated[str, Meta(max_length=MAX_CONTACT_LENGTH)] = ""
    local_message_id: Id = None


class Rating(HandOff, kw_only=True):
    rating: Stars
    comment: Annotated[str, Meta(max_length=MAX_COMMENT_LENGTH)] = ""


class Search(Struct):
    keyword: str
    page: Int32 = 0


class ProfileChange(Struct):
    type: Int32
    value: str


class AboutFriend(Struct, rename="camel"):
    target_user_id: str
    reason: str | None = None


class FriendAnswer(Struct, rename="camel"):
    target_uid: str
    status: Int32


class Member(Struct, rename="camel"):
    member_id: str


class GroupInfo(Struct):
    name: str | None = None
    portrait: str | None = None
    type: Int32 | None = None
    extra: str | None = None


class NewGroup(Struct, rename="camel"):
    group_info: GroupInfo
    group_members: list[Member] = []


class AboutGroup(Struct, rename="camel"):
    group_id: str


class NewMembers(AboutGroup):
    group_members: list[Member]


class RemovedMembers(AboutGroup):
    member_ids: list[str]


class GroupChange(AboutGroup):
    type: Int32
    value: str


class Report(Struct):
    target: str
    date: Id
    type: Int32 = 0
    tos: tuple[str, ...] | str | None = None


class ReportPull(Struct):
    id: Id = None


class Version(Struct):
    version: Id = None


class Setting(Struct):
    scope: Int32
    value: str
    key: str = ""


class Upload(Struct, rename="camel"):
    key: str
    media_type: Int32 = 0
