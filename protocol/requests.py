"""What a client can ask, whichever transport carried it."""

from msgspec import Struct

from protocol.errors import Status
from protocol.model import Content, Conversation


class Request(Struct, gc=False):
    pass


class Connect(Request):
    user_id: str
    client_id: str
    password: str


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


class GetFriends(Request):
    pass


class GetFriendRequests(Request):
    pass


class GetProfiles(Request):
    user_ids: list[str]


class Unusable(Request):
    """A sound frame whose request is unknown or does not parse."""

    status: Status


class Frame(Struct, gc=False):
    """A request, with the two values that its reply must echo."""

    request: Request
    id: int = 0
    sub: str | int = 0
