"""The reading half of the WebSocket codec: JSON text to typed requests."""

from base64 import b64decode
from collections.abc import Callable
from typing import Annotated, TypeAlias, TypeVar

from msgspec import Meta, Raw, Struct
from msgspec.json import Decoder

from protocol import requests
from protocol.connect_body import decode_connect
from protocol.errors import MalformedFrame, Status
from protocol.model import MAX_INT64, TRANSPARENT_FLAG, TRANSPARENT_TYPES, Content, Conversation
from protocol.requests import Frame, Request

T = TypeVar("T")

# Whatever one transport accepts, the other must be able to deliver.
Int32: TypeAlias = Annotated[int, Meta(ge=-(2**31), lt=2**31)]

_HEARTBEATS = {"PING": requests.Ping(), "心跳内容": requests.Ping(wants_reply=False)}
_NOT_JSON = (ValueError, RecursionError)


class _Envelope(Struct, rename="camel", gc=False):
    signal: str
    sub_signal: str = "NONE"
    message_id: int = 0
    content: Raw = Raw(b"{}")


class _Content(Struct, rename="camel", gc=False):
    type: Int32
    searchable_content: str | None = None
    push_content: str | None = None
    content: str | int | None = None
    binary_content: str | None = None
    media_type: Int32 | None = None
    remote_media_url: str | None = None
    mentioned_type: Int32 | None = None
    mentioned_targets: tuple[str, ...] | None = None


class _Send(Struct, rename="camel", gc=False):
    target: str
    content: _Content
    conversation_type: Int32 = 0
    line: Int32 = 0
    tos: tuple[str, ...] | str | None = None
    message_id: int | str | None = None
    local_message_id: int | str | None = None


class _Pull(Struct, rename="camel", gc=False):
    message_id: int | str | None = None
    pull_type: int = 0


class _Chat(Struct, rename="camel"):
    target: str
    type: Int32 = 0
    conversation_type: Int32 = 0
    line: Int32 = 0


class _History(Struct, rename="camel"):
    conversation: _Chat
    before_uid: int | str | None = None
    count: int = 20


class _Disconnect(Struct, rename="camel"):
    clear_session: int = 0


def _decoder(shape: type[T]) -> Callable[[str | Raw], T]:
    # Not strict: numbers that went through a client's local storage come back as strings.
    return Decoder(shape, strict=False).decode


_envelope = _decoder(_Envelope)
_send = _decoder(_Send)
_pull = _decoder(_Pull)
_history = _decoder(_History)
_disconnect = _decoder(_Disconnect)
_ids = _decoder(list[str | None])


def decode(text: str) -> Frame:
    if not text.startswith("{") and text in _HEARTBEATS:
        return Frame(_HEARTBEATS[text])
    request: Request
    try:
        envelope = _envelope(text)
        match envelope.signal:
            case "PUBLISH":
                request = _decode_publish(envelope)
            case "CONNECT":
                request = decode_connect(envelope.content)
            case "DISCONNECT":
                request = requests.Disconnect(_disconnect(envelope.content).clear_session == 1)
            case _:
                request = requests.Unusable(Status.NOT_IMPLEMENTED)
    except _NOT_JSON as error:
        raise MalformedFrame("the frame is not a JSON envelope") from error
    return Frame(request, envelope.message_id, envelope.sub_signal)


def _decode_publish(envelope: _Envelope) -> Request:
    reader = _READERS.get(envelope.sub_signal)
    if reader is None:
        return requests.Unusable(Status.NOT_IMPLEMENTED)
    try:
        return reader(envelope.content)
    except _NOT_JSON:
        return requests.Unusable(Status.UNREADABLE)


def _id(value: int | str | None) -> int:
    """An id or a sequence, where 0 stands for none."""
    if isinstance(value, str) and value.isascii() and value.isdigit():
        value = int(value)
    if isinstance(value, int) and 0 <= value <= MAX_INT64:
        return value
    if not value:
        return 0
    raise ValueError("not a 63-bit decimal number")


def _id_or_zero(value: int | str | None) -> int:
    try:
        return _id(value)
    except ValueError:
        return 0


def _read_send(body: Raw) -> Request:
    sent = _send(body)
    said = sent.content
    content = Content(
        said.type,
        text=said.searchable_content or "",
        push_text=said.push_content or "",
        detail="" if said.content is None else str(said.content),
        data=b64decode(said.binary_content) if said.binary_content else b"",
        media_type=said.media_type or 0,
        media_url=said.remote_media_url or "",
        persist_flag=TRANSPARENT_FLAG if said.type in TRANSPARENT_TYPES else 0,
        mention_type=said.mentioned_type or 0,
        mentions=said.mentioned_targets or (),
    )
    local_id = _id(sent.local_message_id)
    return requests.Send(
        Conversation(sent.target, sent.conversation_type, sent.line),
        content,
        sent.tos if isinstance(sent.tos, tuple) else (),
        local_id,
        0 if local_id else _id_or_zero(sent.message_id),
    )


def _read_pull(body: Raw) -> Request:
    pull = _pull(body)
    # The old client can hold the text "undefined" as its cursor.
    sequence = _id_or_zero(pull.message_id)
    if pull.pull_type == 1:
        return requests.Pull(sequence - 1, answers_notice=True)
    return requests.Pull(sequence, answers_notice=False)


def _read_history(body: Raw) -> Request:
    load = _history(body)
    chat = load.conversation
    conversation = Conversation(chat.target, chat.conversation_type or chat.type, chat.line)
    return requests.LoadHistory(conversation, _id(load.before_uid), load.count)


_READERS: dict[str, Callable[[Raw], Request]] = {
    "MS": _read_send,
    "MP": _read_pull,
    "LRM": _read_history,
    "UPUI": lambda body: requests.GetProfiles([user for user in _ids(body) if user]),
    "FP": lambda _: requests.GetFriends(),
    "FRP": lambda _: requests.GetFriendRequests(),
}
