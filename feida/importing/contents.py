"""What an imported message says. Notices are rebuilt, since no client could have sent them."""

from typing import Any

import msgspec
from google.protobuf.message import DecodeError, EncodeError

from feida.importing.report import BadLine
from feida.importing.shapes import MessageLine
from messaging.content_rules import MAX_TEXT_LENGTH, check_message
from messaging.fields import check_name, check_new_id, check_text, cut_to_fit
from protocol import model, tcp_requests
from protocol import wire_pb2 as pb
from protocol.markup import defuse
from protocol.model import Content, Message
from protocol.requests import Send
from protocol.tcp_frames import Packet, Signal, Sub

_GROUP_NOTICES = range(model.GROUP_CREATED, 118)
_ANY_CHAT = pb.Conversation(type=0, target="", line=0)
_NOT_PROTOBUF = "`protobuf` is not a MessageContent in hexadecimal"
_decode_facts = msgspec.json.Decoder(dict[str, Any]).decode


def read_content(line: MessageLine) -> Content:
    content = Content(
        line.type,
        text=line.text,
        detail=str(line.detail),
        data=line.data,
        media_type=line.media_type,
        media_url=line.media_url,
        mention_type=line.mention_type,
        mentions=line.mentions,
    )
    if bool(line.protobuf) == (content != Content(model.TEXT)):
        raise BadLine("give the content either as `protobuf`, or as `text`, `type` and the like")
    return _from_protobuf(line.protobuf) if line.protobuf else content


def check_content(message: Message) -> Content:
    """Returns what to store."""
    content = message.content
    if content.type == model.RECALLED:
        # FshareIM leaves a recalled message's media address in it.
        operator = check_new_id(content.detail or message.sender)
        return model.recall_notice(message.id, operator)
    if content.type == model.TIP:
        return Content(model.TIP, detail=check_text(content.detail, MAX_TEXT_LENGTH))
    if content.type in _GROUP_NOTICES:
        return Content(content.type, data=msgspec.json.encode(_notice_facts(message)))
    check_message(Send(message.conversation, content, (), 0))
    return content


def _from_protobuf(digits: str) -> Content:
    """Read as a mobile app's send, which holds the same MessageContent."""
    try:
        said = pb.MessageContent.FromString(bytes.fromhex(digits.removeprefix("0x")))
        body = pb.Message(conversation=_ANY_CHAT, from_user="", content=said).SerializeToString()
    except (ValueError, DecodeError, EncodeError):
        raise BadLine(_NOT_PROTOBUF) from None
    request = tcp_requests.decode(Packet(Signal.PUBLISH, Sub.MS, 0, body)).request
    if not isinstance(request, Send):
        raise BadLine(_NOT_PROTOBUF)
    return request.content


def _notice_facts(message: Message) -> dict[str, object]:
    kind = message.content.type
    if message.conversation.type != model.GROUP:
        raise BadLine(f"type {kind} is a group notice, and the chat is private")
    try:
        given = _decode_facts(message.content.data or b"{}")
    except (ValueError, RecursionError):
        raise BadLine("a group notice's data must be a JSON object") from None
    # Clients put these values in a page as they are.
    facts: dict[str, object] = {"o": message.sender}
    facts |= {key: defuse(value) for key, value in given.items() if isinstance(value, str)}
    facts["g"] = message.conversation.target
    if kind in (model.GROUP_CREATED, model.GROUP_RENAMED):
        facts["n"] = check_name(cut_to_fit(str(facts.get("n", ""))), may_be_empty=True)
    if isinstance(member_ids := given.get("ms"), list):
        facts["ms"] = [check_new_id(str(user_id)) for user_id in member_ids]
    elif kind in (model.MEMBERS_ADDED, model.MEMBERS_REMOVED):
        raise BadLine(f"a notice of type {kind} needs the list `ms`")
    return facts
