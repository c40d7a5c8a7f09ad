"""The reading half of the WebSocket codec: JSON text to typed requests."""

from base64 import b64decode
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec import Raw
from msgspec.json import Decoder

from protocol import json_shapes as shapes
from protocol import requests
from protocol.connect_body import decode_connect
from protocol.errors import MalformedFrame, Status
from protocol.model import MAX_INT64, Content, Conversation
from protocol.people import ReportType
from protocol.requests import Frame, Request

T = TypeVar("T")

_HEARTBEATS = {"PING": requests.Ping(), "心跳内容": requests.Ping(wants_reply=False)}
_NOT_JSON = (ValueError, RecursionError)


def _decoder(shape: type[T]) -> Callable[[str | Raw], T]:
    # Not strict: numbers that went through a client's local storage come back as strings.
    return Decoder(shape, strict=False).decode


def _reader(shape: type[T], read: Callable[[T], Request]) -> Callable[[Raw], Request]:
    parse = _decoder(shape)
    return lambda body: read(parse(body))


_envelope = _decoder(shapes.Envelope)
_disconnect = _decoder(shapes.Disconnect)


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


def _decode_publish(envelope: shapes.Envelope) -> Request:
    reader = _READERS.get(envelope.sub_signal)
    if reader is None:
        return requests.Unusable(Status.NOT_IMPLEMENTED)
    try:
        return reader(envelope.content)
    except _NOT_JSON:
        return requests.Unusable(Status.UNREADABLE)


def _id(value: shapes.Id) -> int:
    """An id or a sequence, where 0 stands for none."""
    if isinstance(value, str) and value.isascii() and value.isdigit():
        value = int(value)
    if isinstance(value, int) and 0 <= value <= MAX_INT64:
        return value
    if not value:
        return 0
    raise ValueError("not a 63-bit decimal number")


def _id_or_zero(value: shapes.Id) -> int:
    try:
        return _id(value)
    except ValueError:
        return 0


def _read_send(sent: shapes.Send) -> Request:
    said = sent.content
    content = Content(
        said.type,
        text=said.searchable_content or "",
        push_text=said.push_content or "",
        detail="" if said.content is None else str(said.content),
        data=b64decode(said.binary_content) if said.binary_content else b"",
        media_type=said.media_type or 0,
        media_url=said.remote_media_url or "",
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


def _read_pull(pull: shapes.Pull) -> Request:
    # The old client can hold the text "undefined" as its cursor.
    sequence = _id_or_zero(pull.message_id)
    if pull.pull_type == 1:
        return requests.Pull(sequence - 1, answers_notice=True)
    return requests.Pull(sequence, answers_notice=False)


def _read_history(load: shapes.History) -> Request:
    chat = load.conversation
    conversation = Conversation(chat.target, chat.conversation_type or chat.type, chat.line)
    return requests.LoadHistory(conversation, _id(load.before_uid), load.count)


def _read_left_message(body: shapes.LeftMessage) -> Request:
    return requests.LeaveMessage(body.target, body.text, body.contact, _id(body.local_message_id))


def _read_new_group(body: shapes.NewGroup) -> Request:
    info, members = body.group_info, _member_ids(body.group_members)
    return requests.CreateGroup(
        info.name or "", members, info.type or 0, info.portrait or "", info.extra or ""
    )


def _read_report(kind: ReportType, body: shapes.Report) -> Request:
    senders = body.tos if isinstance(body.tos, tuple) else ()
    return requests.FileReport(kind, Conversation(body.target, body.type), _id(body.date), senders)


def _member_ids(members: list[shapes.Member]) -> list[str]:
    return [member.member_id for member in members]


_READERS: dict[str, Callable[[Raw], Request]] = {
    "MS": _reader(shapes.Send, _read_send),
    "MP": _reader(shapes.Pull, _read_pull),
    "LRM": _reader(shapes.History, _read_history),
    "MR": _reader(shapes.Recall, lambda body: requests.Recall(_id(body.message_uid))),
    "SAS": _reader(shapes.StopAnswer, lambda body: requests.StopAnswer(_id(body.turn))),
    "AV": _reader(shapes.Vote, lambda body: requests.CastVote(_id(body.message_uid), body.vote)),
    "AVP": lambda _: requests.GetVotes(),
    "HOG": _reader(shapes.HandOff, lambda body: requests.GetHandOff(body.target)),
    "HOA": _reader(shapes.HandOff, lambda body: requests.AskForPerson(body.target, body.language)),
    "HOC": _reader(shapes.HandOff, lambda body: requests.CancelHandOff(body.target)),
    "HOM": _reader(shapes.LeftMessage, _read_left_message),
    "HOR": _reader(
        shapes.Rating, lambda body: requests.RateHandOff(body.target, body.rating, body.comment)
    ),
    "UPUI": _reader(list[str | None], lambda ids: requests.GetProfiles(list(filter(None, ids)))),
    "US": _reader(shapes.Search, lambda body: requests.SearchUsers(body.keyword, body.page)),
    "MMI": _reader(
        shapes.ProfileChange, lambda body: requests.EditProfile({body.type: body.value})
    ),
    "FP": lambda _: requests.GetFriends(),
    "FAR": _reader(
        shapes.AboutFriend,
        lambda body: requests.RequestFriend(body.target_user_id, body.reason or ""),
    ),
    # Its version is not read: the clients forget their list on reload.
    "FRP": lambda _: requests.GetFriendRequests(),
    "FHR": _reader(
        shapes.FriendAnswer, lambda body: requests.AnswerFriendRequest(body.target_uid, body.status)
    ),
    "FALS": _reader(
        shapes.AboutFriend, lambda body: requests.SetAlias(body.target_user_id, body.reason or "")
    ),
    "GC": _reader(shapes.NewGroup, _read_new_group),
    "GPGI": _reader(list[str | None], lambda ids: requests.GetGroups(list(filter(None, ids)))),
    "GPGM": _reader(shapes.AboutGroup, lambda body: requests.GetMembers(body.group_id)),
    "GAM": _reader(
        shapes.NewMembers,
        lambda body: requests.AddMembers(body.group_id, _member_ids(body.group_members)),
    ),
    "GKM": _reader(
        shapes.RemovedMembers, lambda body: requests.RemoveMembers(body.group_id, body.member_ids)
    ),
    "GMI": _reader(
        shapes.GroupChange, lambda body: requests.EditGroup(body.group_id, body.type, body.value)
    ),
    "GQ": _reader(shapes.AboutGroup, lambda body: requests.LeaveGroup(body.group_id)),
    "GD": _reader(shapes.AboutGroup, lambda body: requests.DissolveGroup(body.group_id)),
    "MDR": _reader(shapes.Report, partial(_read_report, ReportType.DELIVERED)),
    "MRR": _reader(shapes.Report, partial(_read_report, ReportType.READ)),
    "MRP": _reader(shapes.ReportPull, lambda body: requests.GetReports(_id_or_zero(body.id))),
    "UG": _reader(shapes.Version, lambda body: requests.GetSettings(_id_or_zero(body.version))),
    "UP": _reader(
        shapes.Setting, lambda body: requests.PutSetting(body.scope, body.key, body.value)
    ),
    "GMURL": _reader(shapes.Upload, lambda body: requests.GetUploadUrl(body.media_type, body.key)),
}
