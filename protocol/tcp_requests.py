"""The reading half of the mobile apps' codec: packets to typed requests."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Protobuf

from protocol import requests
from protocol import wire_pb2 as pb
from protocol.connect_body import decode_connect
from protocol.errors import MalformedFrame, Status
from protocol.model import Content, Conversation
from protocol.people import ReportType, RequestStatus
from protocol.requests import Frame, Request
from protocol.tcp_frames import Packet, Signal, Sub

Body = TypeVar("Body", bound=Protobuf)


def decode(packet: Packet) -> Frame:
    request: Request
    match packet.signal:
        case Signal.PUBLISH:
            request = _decode_publish(packet)
        case Signal.PING:
            request = requests.Ping()
        case Signal.CONNECT:
            request = decode_connect(packet.body)
        case Signal.DISCONNECT:
            request = requests.Disconnect(log_out=packet.body == b"\x01")
        case _:
            raise MalformedFrame(f"a client cannot send signal {packet.signal}")
    return Frame(request, packet.id, packet.sub)


def _decode_publish(packet: Packet) -> Request:
    reader = _READERS.get(packet.sub)
    if reader is None:
        return requests.Unusable(Status.NOT_IMPLEMENTED)
    try:
        return reader(packet.body)
    except (DecodeError, UnicodeDecodeError):
        return requests.Unusable(Status.UNREADABLE)


def _text(field: str | bytes) -> str:
    # proto2 hands over a string that is not UTF-8 as bytes.
    return field if isinstance(field, str) else field.decode()


def _texts(fields: Iterable[str | bytes]) -> list[str]:
    return [_text(field) for field in fields if field]


def _reader(shape: type[Body], read: Callable[[Body], Request]) -> Callable[[bytes], Request]:
    def parse_and_read(data: bytes) -> Request:
        body = shape.FromString(data)
        if not body.IsInitialized():
            raise DecodeError("a required field is missing")
        return read(body)

    return parse_and_read


def _read_conversation(chat: pb.Conversation) -> Conversation:
    return Conversation(_text(chat.target), chat.type, chat.line)


def _read_send(sent: pb.Message) -> Request:
    said = sent.content
    content = Content(
        said.type,
        text=_text(said.searchable_content),
        push_text=_text(said.push_content),
        detail=_text(said.content),
        data=said.data,
        media_type=said.mediaType,
        media_url=_text(said.remoteMediaUrl),
        persist_flag=said.persist_flag,
        expire_seconds=said.expire_duration,
        mention_type=said.mentioned_type,
        mentions=tuple(_texts(said.mentioned_target)),
    )
    return requests.Send(
        _read_conversation(sent.conversation),
        content,
        tuple(_texts([*sent.to, sent.to_user])),
        sent.local_message_id,
    )


def _read_new_group(body: pb.CreateGroupRequest) -> Request:
    info = body.group.group_info
    return requests.CreateGroup(
        _text(info.name),
        _member_ids(body.group.members),
        info.type,
        _text(info.portrait),
        _text(info.extra),
    )


def _read_read_report(body: pb.ReadReport) -> Request:
    chat = Conversation(_text(body.target), body.type)
    return requests.FileReport(ReportType.READ, chat, body.date, tuple(_texts(body.tos)))


def _member_ids(members: Iterable[pb.GroupMember]) -> list[str]:
    return _texts(member.memberId for member in members)


def _wanted_ids(body: pb.PullUserRequest) -> list[str]:
    return [_text(wanted.uid) for wanted in body.request]


_READERS: dict[int, Callable[[bytes], Request]] = {
    Sub.MS: _reader(pb.Message, _read_send),
    Sub.MP: _reader(pb.PullMessageRequest, lambda body: requests.Pull(body.id)),
    Sub.LRM: _reader(
        pb.LoadRemoteMessages,
        lambda body: requests.LoadHistory(
            _read_conversation(body.conversation), body.before_uid, body.count
        ),
    ),
    Sub.MR: _reader(pb.INT64Buf, lambda body: requests.Recall(body.id)),
    Sub.UPUI: _reader(pb.PullUserRequest, lambda body: requests.GetProfiles(_wanted_ids(body))),
    Sub.US: _reader(
        pb.SearchUserRequest, lambda body: requests.SearchUsers(_text(body.keyword), body.page)
    ),
    Sub.MMI: _reader(
        pb.ModifyMyInfoRequest,
        lambda body: requests.EditProfile({e.type: _text(e.value) for e in body.entry}),
    ),
    Sub.FP: lambda _: requests.GetFriends(),
    Sub.FAR: _reader(
        pb.AddFriendRequest,
        lambda body: requests.RequestFriend(_text(body.target_uid), _text(body.reason)),
    ),
    Sub.FRP: _reader(
        pb.Version, lambda body: requests.GetFriendRequests(body.version, with_outgoing=True)
    ),
    Sub.FRUS: _reader(pb.Version, lambda body: requests.MarkFriendRequestsRead(body.version)),
    # Android accepts with 0, and iOS with 1.
    Sub.FHR: _reader(
        pb.HandleFriendRequest,
        lambda body: requests.AnswerFriendRequest(
            _text(body.target_uid), body.status or RequestStatus.ACCEPTED
        ),
    ),
    Sub.FALS: _reader(
        pb.AddFriendRequest,
        lambda body: requests.SetAlias(_text(body.target_uid), _text(body.reason)),
    ),
    Sub.GC: _reader(pb.CreateGroupRequest, _read_new_group),
    Sub.GPGI: _reader(pb.PullUserRequest, lambda body: requests.GetGroups(_wanted_ids(body))),
    # iOS, which alone sends a head, merges the reply into its list.
    Sub.GPGM: _reader(
        pb.PullGroupMemberRequest,
        lambda body: requests.GetMembers(_text(body.target), with_former=body.head > 0),
    ),
    Sub.GAM: _reader(
        pb.AddGroupMemberRequest,
        lambda body: requests.AddMembers(_text(body.group_id), _member_ids(body.added_member)),
    ),
    Sub.GKM: _reader(
        pb.RemoveGroupMemberRequest,
        lambda body: requests.RemoveMembers(_text(body.group_id), _texts(body.removed_member)),
    ),
    Sub.GMI: _reader(
        pb.ModifyGroupInfoRequest,
        lambda body: requests.EditGroup(_text(body.group_id), body.type, _text(body.value)),
    ),
    Sub.GQ: _reader(pb.QuitGroupRequest, lambda body: requests.LeaveGroup(_text(body.group_id))),
    Sub.GD: _reader(
        pb.DismissGroupRequest, lambda body: requests.DissolveGroup(_text(body.group_id))
    ),
    Sub.MDR: _reader(
        pb.DeliveryReport,
        lambda body: requests.FileReport(
            ReportType.DELIVERED, Conversation(_text(body.target)), body.date
        ),
    ),
    Sub.MRR: _reader(pb.ReadReport, _read_read_report),
    Sub.MRP: _reader(pb.PullMessageReportRequest, lambda body: requests.GetReports(body.id)),
    Sub.UG: _reader(pb.Version, lambda body: requests.GetSettings(body.version)),
    Sub.UP: _reader(
        pb.ModifyUserSettingReq,
        lambda body: requests.PutSetting(body.scope, _text(body.key), _text(body.value)),
    ),
    Sub.GMURL: _reader(
        pb.GetMinioUploadUrlRequest, lambda body: requests.GetUploadUrl(body.type, _text(body.key))
    ),
}
