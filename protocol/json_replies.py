"""The writing half of the WebSocket codec. Ids and sequences travel as decimal strings."""

from typing import assert_never

from msgspec.json import encode

from protocol import replies
from protocol.errors import Status
from protocol.model import Message, Profile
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


def encode_reply(frame: Frame, reply: replies.Reply) -> bytes:
    content: object
    match reply:
        case replies.Sent():
            content = {"messageId": str(reply.message_id), "timestamp": reply.sent_at}
        case replies.Pulled():
            content = _page(reply.messages, reply.covered, reply.reader)
        case replies.History():
            listed = [_message(message, reply.reader) for message in reply.messages]
            content = {"count": len(listed), "messageResponseList": listed}
        case replies.Connected():
            heads = {"messageHead": str(reply.head), "friendHead": "0", "settingHead": 0}
            return _envelope("CONNECT_ACK", "CONNECTION_ACCEPTED", frame.id, heads)
        case replies.Pong():
            return b"PONG"
        case replies.Friends():
            content = [{"friendUid": friend.id, "alias": ""} for friend in reply.friends]
        case replies.NoFriendRequests():
            content = []
        case replies.Profiles():
            # Clients throw on an empty list of users.
            content = [_user(profile) for profile in reply.profiles] or None
        case _:
            assert_never(reply)
    return _envelope("PUB_ACK", frame.sub, frame.id, content)


def encode_refusal(frame: Frame, status: Status) -> bytes:
    return _envelope("PUB_ACK", frame.sub, frame.id, _FAILURES.get(frame.sub))


def encode_push(push: replies.Push) -> bytes:
    match push:
        case replies.Notice():
            return _envelope("PUBLISH", "MN", 0, {"messageHead": str(push.last), "type": 0})
        case replies.StreamPiece():
            return _envelope("PUBLISH", "SAI", 0, push)
        case replies.Transparent():
            return _envelope("PUB_ACK", "MP", 0, _page([push.message], 0, push.reader))
        case _:
            assert_never(push)


def _envelope(signal: str, sub: str | int, frame_id: int, content: object) -> bytes:
    text = "" if content is None else encode(content).decode()
    return encode({"signal": signal, "subSignal": sub, "messageId": frame_id, "content": text})


def _page(messages: list[Message], covered: int, reader: str) -> dict[str, object]:
    sequence = str(covered)
    return {
        "current": sequence,
        "head": sequence,
        "messageCount": len(messages),
        "messageResponseList": [_message(message, reader) for message in messages],
        "gapList": (),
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
    return wire


def _user(profile: Profile) -> dict[str, object]:
    return {
        "uid": profile.id,
        "name": profile.id,
        "displayName": profile.display_name,
        "type": profile.type,
        "updateDt": profile.updated_at,
        "gender": 0,
        **dict.fromkeys(("portrait", "mobile", "email", "address", "social", "extra"), ""),
    }
