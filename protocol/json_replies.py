"""The writing half of the WebSocket codec. Ids and sequences travel as decimal strings."""

from collections.abc import Sequence
from typing import assert_never

from msgspec import to_builtins
from msgspec.json import encode

from protocol import replies
from protocol.errors import Refused
from protocol.hand_off import Standing
from protocol.model import Gap, Message
from protocol.people import FriendRequest, Group, Member, MemberType, Profile, Report, Setting
from protocol.requests import Frame

# An empty `content` is the failure signal, but on these sub-signals it makes clients throw.
_FAILURES: dict[str | int, object] = {
    "LRM": {"count": 0, "messageResponseList": []},
    "FP": [],
    "US": [],
    "GPGI": [],
    "FAR": {"code": 400},
    "MR": {"code": 403},
    "MRP": {"current": "0", "head": "0", "messageCount": 0, "messageReportList": []},
}
_VERSION_KEYS = {
    replies.Topic.FRIENDS: "head",
    replies.Topic.FRIEND_REQUESTS: "version",
    replies.Topic.REPORTS: "messageHead",
    replies.Topic.SETTINGS: "head",
}


def encode_reply(frame: Frame, reply: replies.Reply) -> bytes:
    content: object
    match reply:
        case replies.Sent():
            content = {"messageId": str(reply.message_id), "timestamp": reply.sent_at}
            if reply.no_answer:
                content["noAnswer"] = True
        case replies.Pulled():
            content = _page(reply.messages, reply.covered, reply.reader, reply.gaps)
        case replies.History():
            listed = [_message(message, reply.reader) for message in reply.messages]
            content = {"count": len(listed), "messageResponseList": listed}
        case replies.Connected():
            heads = {
                "messageHead": str(reply.head),
                "friendHead": "0",
                "settingHead": reply.settings_head,
            }
            return _envelope("CONNECT_ACK", "CONNECTION_ACCEPTED", frame.id, heads)
        case replies.Pong():
            return b"PONG"
        case replies.Friends():
            content = [{"friendUid": friend.id, "alias": friend.alias} for friend in reply.friends]
        case replies.FriendRequests():
            content = [_friend_request(request) for request in reply.requests]
        case replies.Profiles():
            # Clients throw on an empty list of users.
            content = [_user(profile) for profile in reply.profiles] or None
        case replies.FoundUsers():
            content = [_user(profile) for profile in reply.profiles]
        case replies.Done():
            content = {"code": 200}
        case replies.GroupCreated():
            content = {"code": 200, "groupId": reply.group_id}
        case replies.Groups():
            content = [_group(group) for group in reply.groups]
        case replies.Members():
            content = [_member(m) for m in reply.members if m.type != MemberType.REMOVED]
        case replies.Reports():
            content = _reports(reply.reports, reply.head)
        case replies.Settings():
            content = [_setting(setting) for setting in reply.settings]
        case replies.UploadUrl() | Standing():
            content = reply
        case replies.Votes():
            content = reply.thumbs
        case _:
            assert_never(reply)
    return _envelope("PUB_ACK", frame.sub, frame.id, content)


def encode_refusal(frame: Frame, refusal: Refused) -> bytes:
    failure = _FAILURES.get(frame.sub)
    content = "" if failure is None else encode(failure).decode()
    envelope = {"signal": "PUB_ACK", "subSignal": frame.sub, "messageId": frame.id}
    # FshareIM's clients ignore the last two keys.
    return encode({**envelope, "content": content, "status": refusal.status, "error": str(refusal)})


def encode_push(push: replies.Push) -> bytes:
    match push:
        case replies.Notice():
            return _envelope("PUBLISH", "MN", 0, {"messageHead": str(push.last), "type": 0})
        case replies.StreamPiece():
            return _envelope("PUBLISH", "SAI", 0, push)
        case replies.Transparent():
            return _envelope("PUB_ACK", "MP", 0, _page([push.message], 0, push.reader))
        case replies.Recalled():
            recall = {"fromUser": push.operator, "messageUid": str(push.message_id)}
            return _envelope("PUBLISH", "RMN", 0, recall)
        case replies.Voted():
            vote = {"messageUid": str(push.answer_id), "vote": push.thumb}
            return _envelope("PUBLISH", "AVN", 0, vote)
        case Standing():
            return _envelope("PUBLISH", "HON", 0, push)
        case replies.Changed():
            change = {_VERSION_KEYS[push.topic]: str(push.version), "type": 0}
            return _envelope("PUBLISH", push.topic.value, 0, change)
        case _:
            assert_never(push)


def _envelope(signal: str, sub: str | int, frame_id: int, content: object) -> bytes:
    text = "" if content is None else encode(content).decode()
    return encode({"signal": signal, "subSignal": sub, "messageId": frame_id, "content": text})


def _page(
    messages: list[Message], covered: int, reader: str, gaps: Sequence[Gap] = ()
) -> dict[str, object]:
    sequence = str(covered)
    return {
        "current": sequence,
        "head": sequence,
        "messageCount": len(messages),
        "messageResponseList": [_message(message, reader) for message in messages],
        "gapList": gaps and [_gap(gap) for gap in gaps],
    }


def _gap(gap: Gap) -> dict[str, object]:
    chat = gap.conversation
    return {
        "conversation": {"conversationType": chat.type, "target": chat.target, "line": chat.line},
        "beforeUid": str(gap.before),
    }


def _message(message: Message, reader: str) -> dict[str, object]:
    content, conversation = message.content, message.conversation
    wire: dict[str, object] = {
        "messageId": str(message.id),
        "localMessageId": str(message.local_id) if message.sender == reader else "0",
        "from": message.sender,
        "conversationType": conversation.type,
        "target": conversation.target,
        "line": conversation.line,
        "timestamp": message.sent_at,
        "tos": message.tos,
        "content": {
            "type": content.type,
            "searchableContent": content.text,
            "pushContent": content.push_text,
            "content": content.detail,
            "binaryContent": content.data,
            "mediaType": content.media_type,
            "remoteMediaUrl": content.media_url,
            "mentionedType": content.mention_type,
            "mentionedTargets": content.mentions,
        },
    }
    if message.turn:
        wire["turn"] = str(message.turn)
    if notes := content.notes:
        wire |= to_builtins(notes)
        if notes.fragments:
            wire["fragments"] = list(map(str, notes.fragments))
    return wire


def _user(profile: Profile) -> dict[str, object]:
    return {
        "uid": profile.id,
        "name": profile.id,
        "displayName": profile.display_name,
        "type": profile.type,
        "updateDt": profile.updated_at,
        "portrait": profile.portrait,
        "gender": profile.gender,
        "mobile": profile.mobile,
        "email": profile.email,
        "address": profile.address,
        "company": profile.company,
        "social": profile.social,
        "extra": profile.extra,
    }


def _friend_request(request: FriendRequest) -> dict[str, object]:
    return {
        "from": request.from_id,
        "target": request.to_id,
        "reason": request.reason,
        "status": request.status,
        "timestamp": request.updated_at,
    }


def _group(group: Group) -> dict[str, object]:
    return {
        "target": group.id,
        "name": group.name,
        "portrait": group.portrait,
        "owner": group.owner,
        "type": group.type,
        "memberCount": group.member_count,
        "extra": group.extra,
        "updateDt": group.updated_at,
    }


def _member(member: Member) -> dict[str, object]:
    return {"memberId": member.id, "alias": "", "type": member.type, "updateDt": member.updated_at}


def _reports(reports: list[Report], head: int) -> dict[str, object]:
    listed = [
        {
            "reportType": report.type,
            "uid": report.reporter,
            "target": report.chat,
            "date": report.date,
        }
        for report in reports
    ]
    return {
        "current": str(head),
        "head": str(head),
        "messageCount": len(listed),
        "messageReportList": listed,
    }


def _setting(setting: Setting) -> dict[str, object]:
    return {
        "scope": setting.scope,
        "key": setting.key,
        "value": setting.value,
        "updateDt": setting.updated_at,
    }
