"""What a client can ask, whichever transport carried it."""

from msgspec import Struct

from protocol.errors import Status
from protocol.hand_off import Language
from protocol.model import Content, Conversation, Thumb
from protocol.people import ReportType


class Request(Struct, gc=False):
    pass


class Connect(Request):
    user_id: str
    client_id: str
    password: str
    is_native: bool = False
    """The client was written for Feida, and needs no protection from FshareIM's faults."""


class Ping(Request):
    wants_reply: bool = True


class Disconnect(Request):
    log_out: bool


class Send(Request):
    conversation: Conversation
    content: Content
    tos: tuple[str, ...] = ()
    local_id: int = 0
    clock_id: int = 0
    """The old web client's name for its own message: the time on its clock."""


class Pull(Request):
    after: int
    answers_notice: bool | None = None
    """Whether an MN prompted it. TCP does not say."""


class LoadHistory(Request):
    conversation: Conversation
    before: int
    count: int


class Recall(Request):
    message_id: int


class StopAnswer(Request):
    turn: int


class CastVote(Request):
    answer_id: int
    thumb: Thumb | None
    """None withdraws it."""


class GetVotes(Request):
    pass


class AboutHandOff(Request):
    bot: str


class GetHandOff(AboutHandOff):
    pass


class AskForPerson(AboutHandOff):
    language: Language | None = None
    """For the notices, if the customer has written nothing to tell it by."""


class CancelHandOff(AboutHandOff):
    pass


class LeaveMessage(AboutHandOff):
    text: str
    contact: str
    local_id: int = 0


class RateHandOff(AboutHandOff):
    rating: int
    comment: str


class GetProfiles(Request):
    user_ids: list[str]


class SearchUsers(Request):
    keyword: str
    page: int = 0


class EditProfile(Request):
    changes: dict[int, str]
    """By ProfileField."""


class GetFriends(Request):
    pass


class RequestFriend(Request):
    user_id: str
    reason: str


class GetFriendRequests(Request):
    after: int = 0
    with_outgoing: bool = False


class MarkFriendRequestsRead(Request):
    through: int


class AnswerFriendRequest(Request):
    user_id: str
    status: int


class SetAlias(Request):
    user_id: str
    alias: str


class CreateGroup(Request):
    name: str
    member_ids: list[str]
    type: int = 0
    portrait: str = ""
    extra: str = ""


class GetGroups(Request):
    group_ids: list[str]


class GetMembers(Request):
    group_id: str
    with_former: bool = False


class AddMembers(Request):
    group_id: str
    member_ids: list[str]


class RemoveMembers(Request):
    group_id: str
    member_ids: list[str]


class EditGroup(Request):
    group_id: str
    field: int
    value: str


class LeaveGroup(Request):
    group_id: str


class DissolveGroup(Request):
    group_id: str


class FileReport(Request):
    type: ReportType
    conversation: Conversation
    date: int
    senders: tuple[str, ...] = ()
    """In a group, whose messages were read."""


class GetReports(Request):
    since: int


class GetSettings(Request):
    after: int


class PutSetting(Request):
    scope: int
    key: str
    value: str


class GetUploadUrl(Request):
    media_type: int
    key: str


class Unusable(Request):
    """A sound frame whose request is unknown or does not parse."""

    status: Status


class Frame(Struct, gc=False):
    """A request, with the two values that its reply must echo."""

    request: Request
    id: int = 0
    sub: str | int = 0
