"""The writing half of the mobile apps' codec: typed replies and pushes to packets."""

import struct
from collections.abc import Sequence
from typing import assert_never

import msgspec
from google.protobuf.message import Message as Protobuf

from protocol import replies
from protocol import wire_pb2 as pb
from protocol.errors import Refused, Status
from protocol.hand_off import Standing
from protocol.model import Content, Conversation, Gap, Message
from protocol.people import FriendRequest, Group, Profile, Report, Setting
from protocol.requests import Frame
from protocol.tcp_frames import Signal, Sub, pack

_SENT = struct.Struct(">qq")
_OK = bytes([Status.OK])


def encode_reply(frame: Frame, reply: replies.Reply) -> bytes:
    body: bytes | Protobuf
    match reply:
        case replies.Sent():
            body = _SENT.pack(reply.message_id, reply.sent_at)
        case replies.Pulled():
            body = _page(reply.messages, reply.covered, reply.reader, reply.gaps)
        case replies.History():
            body = _page(reply.messages, 0, reply.reader)
        case replies.Connected():
            ack = pb.ConnectAckPayload(msg_head=reply.head, server_time=reply.server_time)
            if reply.settings_head:
                ack.setting_head = reply.settings_head
            return pack(
                Signal.CONNECT_ACK, Sub.CONNECTION_ACCEPTED, frame.id, ack.SerializeToString()
            )
        case replies.Pong():
            # After an empty body, Android stops scheduling pings.
            return pack(Signal.PING, Sub.NONE, frame.id, b"pong")
        case replies.Done():
            body = b""
        case replies.Profiles():
            body = pb.PullUserResult(
                result=[pb.UserResult(user=_user(p), code=int(not p.found)) for p in reply.profiles]
            )
        case replies.FoundUsers():
            body = pb.SearchUserResult(entry=map(_user, reply.profiles))
        case replies.Friends():
            body = pb.GetFriendsResult(
                entry=[
                    pb.Friend(uid=f.id, state=0, update_dt=f.updated_at, alias=f.alias)
                    for f in reply.friends
                ]
            )
        case replies.FriendRequests():
            body = pb.GetFriendRequestResult(entry=map(_friend_request, reply.requests))
        case replies.GroupCreated():
            body = reply.group_id.encode()
        case replies.Groups():
            body = pb.PullGroupInfoResult(info=map(_group, reply.groups))
        case replies.Members():
            body = pb.PullGroupMemberResult(
                member=[
                    pb.GroupMember(memberId=m.id, type=m.type, update_dt=m.updated_at)
                    for m in reply.members
                ]
            )
        case replies.Reports():
            body = pb.PullMessageReportResult(
                report=map(_report, reply.reports), current=reply.head, head=reply.head
            )
        case replies.Settings():
            body = pb.GetUserSettingResult(entry=map(_setting, reply.settings))
        case replies.UploadUrl():
            body = pb.GetMinioUploadUrlResult(url=reply.url, domain=reply.domain)
        case replies.Votes() | Standing():
            raise TypeError("votes and hand-off requests are on WebSocket only")
        case _:
            assert_never(reply)
    data = body if isinstance(body, bytes) else body.SerializeToString()
    return pack(Signal.PUB_ACK, int(frame.sub), frame.id, _OK + data)


def encode_refusal(frame: Frame, refusal: Refused) -> bytes:
    return pack(Signal.PUB_ACK, int(frame.sub), frame.id, bytes([refusal.status]))


def encode_login_refusal(frame: Frame) -> bytes:
    return pack(Signal.CONNECT_ACK, Sub.BAD_USER_NAME_OR_PASSWORD, frame.id, b"")


def encode_push(push: replies.Push) -> bytes:
    match push:
        case replies.Notice():
            # The apps pull from the entry that MN names, so it must name the first.
            notice = pb.NotifyMessage(type=0, head=push.first)
            return pack(Signal.PUBLISH, Sub.MN, 0, notice.SerializeToString())
        case replies.StreamPiece():
            return pack(Signal.PUBLISH, Sub.SAI, 0, msgspec.json.encode(push))
        case replies.Transparent():
            return pack(Signal.PUB_ACK, Sub.MP, 0, _OK + _page([push.message], 0, push.reader))
        case replies.Recalled():
            recall = pb.NotifyRecallMessage(id=push.message_id, from_user=push.operator)
            return pack(Signal.PUBLISH, Sub.RMN, 0, recall.SerializeToString())
        case replies.Changed(topic=replies.Topic.REPORTS):
            reports = pb.NotifyMessageReport(type=0, head=push.version)
            return pack(Signal.PUBLISH, Sub.MRN, 0, reports.SerializeToString())
        case replies.Changed():
            return pack(Signal.PUBLISH, Sub[push.topic.value], 0, push.version.to_bytes(8))
        case replies.Voted() | Standing():
            raise TypeError("votes and hand-off requests are on WebSocket only")
        case _:
            assert_never(push)


def _page(messages: list[Message], covered: int, reader: str, gaps: Sequence[Gap] = ()) -> bytes:
    page = pb.PullMessageResult(current=covered, head=covered)
    for message in messages:
        out = page.message.add(
            from_user=message.sender, message_id=message.id, server_timestamp=message.sent_at
        )
        _fill_conversation(out.conversation, message.conversation)
        _fill_content(out.content, message.content)
        if message.tos:
            out.to.extend(message.tos)
        if message.local_id and message.sender == reader:
            out.local_message_id = message.local_id
    for gap in gaps:
        _fill_conversation(page.gap.add(before_uid=gap.before).conversation, gap.conversation)
    return page.SerializeToString()


def _fill_conversation(out: pb.Conversation, chat: Conversation) -> None:
    out.type, out.target, out.line = chat.type, chat.target, chat.line


def _fill_content(out: pb.MessageContent, content: Content) -> None:
    out.type = content.type
    out.searchable_content = content.text
    out.mediaType = content.media_type
    out.mentioned_type = content.mention_type
    if content.push_text:
        out.push_content = content.push_text
    if content.detail:
        out.content = content.detail
    if content.data:
        out.data = content.data
    if content.media_url:
        out.remoteMediaUrl = content.media_url
    if content.persist_flag:
        out.persist_flag = content.persist_flag
    if content.expire_seconds:
        out.expire_duration = content.expire_seconds
    if content.mentions:
        out.mentioned_target.extend(content.mentions)


def _user(profile: Profile) -> pb.User:
    if not profile.found:
        return pb.User(uid=profile.id)
    return pb.User(
        uid=profile.id,
        name=profile.id,
        display_name=profile.display_name,
        type=profile.type,
        update_dt=profile.updated_at,
        portrait=profile.portrait,
        gender=profile.gender,
        mobile=profile.mobile,
        email=profile.email,
        address=profile.address,
        company=profile.company,
        social=profile.social,
        extra=profile.extra,
    )


def _friend_request(request: FriendRequest) -> pb.FriendRequest:
    return pb.FriendRequest(
        from_uid=request.from_id,
        to_uid=request.to_id,
        reason=request.reason,
        status=request.status,
        update_dt=request.updated_at,
        from_read_status=True,
        to_read_status=request.is_read,
    )


def _group(group: Group) -> pb.GroupInfo:
    return pb.GroupInfo(
        target_id=group.id,
        name=group.name,
        portrait=group.portrait,
        owner=group.owner,
        type=group.type,
        member_count=group.member_count,
        extra=group.extra,
        update_dt=group.updated_at,
        member_update_dt=group.updated_at,
    )


def _report(report: Report) -> pb.MessageReport:
    return pb.MessageReport(
        report_type=report.type, uid=report.reporter, date=report.date, target=report.chat
    )


def _setting(setting: Setting) -> pb.UserSettingEntry:
    return pb.UserSettingEntry(
        scope=setting.scope, key=setting.key, value=setting.value, update_dt=setting.updated_at
    )
