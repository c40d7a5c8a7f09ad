"""The mobile apps' codec: packets to typed requests, and typed replies to packets."""

import struct
from collections.abc import Callable
from typing import assert_never

import msgspec
from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Protobuf

from protocol import replies, requests
from protocol import wire_pb2 as pb
from protocol.connect_body import decode_connect
from protocol.errors import MalformedFrame, Status
from protocol.model import Content, Conversation, Message, Profile
from protocol.requests import Frame, Request
from protocol.tcp_frames import Packet, Signal, Sub, pack

_SENT = struct.Struct(">qq")
_OK = bytes([Status.OK])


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


def _require_whole(body: Protobuf) -> None:
    if not body.IsInitialized():
        raise DecodeError("a required field is missing")


def _read_conversation(chat: pb.Conversation) -> Conversation:
    return Conversation(_text(chat.target), chat.type, chat.line)


def _read_send(body: bytes) -> Request:
    sent = pb.Message.FromString(body)
    _require_whole(sent)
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
        mentions=tuple(map(_text, said.mentioned_target)),
    )
    return requests.Send(
        _read_conversation(sent.conversation),
        content,
        tuple(map(_text, sent.to)),
        sent.local_message_id,
    )


def _read_pull(body: bytes) -> Request:
    pull = pb.PullMessageRequest.FromString(body)
    _require_whole(pull)
    return requests.Pull(pull.id)


def _read_history(body: bytes) -> Request:
    load = pb.LoadRemoteMessages.FromString(body)
    _require_whole(load)
    return requests.LoadHistory(_read_conversation(load.conversation), load.before_uid, load.count)


def _read_profiles(body: bytes) -> Request:
    wanted = pb.PullUserRequest.FromString(body).request
    return requests.GetProfiles([_text(user.uid) for user in wanted])


_READERS: dict[int, Callable[[bytes], Request]] = {
    Sub.MS: _read_send,
    Sub.MP: _read_pull,
    Sub.LRM: _read_history,
    Sub.UPUI: _read_profiles,
    Sub.FP: lambda _: requests.GetFriends(),
    Sub.FRP: lambda _: requests.GetFriendRequests(),
}


def encode_reply(frame: Frame, reply: replies.Reply) -> bytes:
    match reply:
        case replies.Sent():
            body = _SENT.pack(reply.message_id, reply.sent_at)
        case replies.Pulled():
            body = _page(reply.messages, reply.covered, reply.reader)
        case replies.History():
            body = _page(reply.messages, 0, reply.reader)
        case replies.Connected():
            ack = pb.ConnectAckPayload(msg_head=reply.head, server_time=reply.server_time)
            return pack(
                Signal.CONNECT_ACK, Sub.CONNECTION_ACCEPTED, frame.id, ack.SerializeToString()
            )
        case replies.Pong():
            # After an empty body, Android stops scheduling pings.
            return pack(Signal.PING, Sub.NONE, frame.id, b"pong")
        case replies.Friends():
            friends = [pb.Friend(uid=f.id, state=0, update_dt=f.updated_at) for f in reply.friends]
            body = pb.GetFriendsResult(entry=friends).SerializeToString()
        case replies.NoFriendRequests():
            body = pb.GetFriendRequestResult().SerializeToString()
        case replies.Profiles():
            body = pb.PullUserResult(result=map(_user, reply.profiles)).SerializeToString()
        case _:
            assert_never(reply)
    return pack(Signal.PUB_ACK, int(frame.sub), frame.id, _OK + body)


def encode_refusal(frame: Frame, status: Status) -> bytes:
    return pack(Signal.PUB_ACK, int(frame.sub), frame.id, bytes([status]))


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
        case _:
            assert_never(push)


def _page(messages: list[Message], covered: int, reader: str) -> bytes:
    page = pb.PullMessageResult(current=covered, head=covered)
    for message in messages:
        out = page.message.add(
            from_user=message.sender, message_id=message.id, server_timestamp=message.sent_at
        )
        chat, named = out.conversation, message.conversation
        chat.type, chat.target, chat.line = named.type, named.target, named.line
        _fill_content(out.content, message.content)
        if message.tos:
            out.to.extend(message.tos)
        if message.local_id and message.sender == reader:
            out.local_message_id = message.local_id
    return page.SerializeToString()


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


def _user(profile: Profile) -> pb.UserResult:
    if not profile.found:
        return pb.UserResult(user=pb.User(uid=profile.id), code=1)
    user = pb.User(
        uid=profile.id,
        name=profile.id,
        display_name=profile.display_name,
        type=profile.type,
        update_dt=profile.updated_at,
    )
    return pb.UserResult(user=user, code=0)
