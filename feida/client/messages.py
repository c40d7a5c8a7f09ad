"""Messages as a program sees them, and their form on the wire."""

import secrets
from base64 import b64decode
from typing import Any

from msgspec import Struct, convert

from protocol.model import GROUP, MAX_INT64, PRIVATE, Citation


class Chat(Struct, frozen=True):
    """Another user, or a group."""

    id: str
    is_group: bool = False


class Message(Struct, frozen=True):
    id: int
    chat: Chat
    """Where a reply goes."""
    sender: str
    sent_at: int
    """Unix milliseconds, on the server's clock."""
    type: int
    text: str
    url: str
    mentions: tuple[str, ...]
    detail: str
    """The protocol's inner `content`: a file's size, a tip's words."""
    data: bytes
    """The protocol's `binaryContent`: a thumbnail, a group notice's JSON."""
    question_id: int | None
    """In a bot's answer, the message that it answers."""
    fragment_ids: tuple[int, ...] = ()
    """The messages just before that one, which it answers too."""
    citations: tuple[Citation, ...] = ()
    choices: tuple[str, ...] = ()
    """Questions that the asker may have meant. The text lists them too."""
    is_stopped: bool = False
    staff: str = ""
    """The display name of the person who wrote it in the bot's place, or whom a notice is about."""
    notice: str = ""
    """The kind of a hand-off notice."""


class Recall(Struct, frozen=True):
    message_id: int
    by: str


def new_local_id() -> str:
    """The server stores a local id once, which makes a request safe to repeat."""
    return str(1 + secrets.randbelow(MAX_INT64))


def as_chat(chat: Chat | str) -> Chat:
    return chat if isinstance(chat, Chat) else Chat(chat)


def write_chat(chat: Chat) -> dict[str, object]:
    return {"conversationType": GROUP if chat.is_group else PRIVATE, "target": chat.id, "line": 0}


def read_chat(wire: dict[str, Any]) -> Chat:
    return Chat(wire["target"], wire["conversationType"] == GROUP)


def read_messages(reply: dict[str, Any], reader: str) -> list[Message]:
    return [_read_message(wire, reader) for wire in reply["messageResponseList"]]


def _read_message(wire: dict[str, Any], reader: str) -> Message:
    chat, sender, content = read_chat(wire), wire["from"], wire["content"]
    return Message(
        id=int(wire["messageId"]),
        chat=chat if chat.is_group or sender == reader else Chat(sender),
        sender=sender,
        sent_at=wire["timestamp"],
        type=content["type"],
        text=content["searchableContent"],
        url=content["remoteMediaUrl"],
        mentions=tuple(content["mentionedTargets"]),
        detail=content["content"],
        data=b64decode(content["binaryContent"]),
        question_id=int(wire["turn"]) if "turn" in wire else None,
        fragment_ids=tuple(map(int, wire.get("fragments", ()))),
        citations=convert(wire.get("citations", ()), tuple[Citation, ...]),
        choices=tuple(wire.get("choices", ())),
        is_stopped=wire.get("stopped", False),
        staff=wire.get("staff", ""),
        notice=wire.get("notice", ""),
    )
