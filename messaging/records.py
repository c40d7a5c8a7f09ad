"""How a message is laid out as a row of `messages`."""

from typing import Any, Final

from msgspec import Struct
from msgspec.json import Decoder, encode
from sqlalchemy import Row, select

from protocol.model import GROUP, Content, Conversation, Message
from storage.tables import messages

EVERYONE: Final = 0
"""The `audience` of a message that all in its conversation may see."""
STAFF_ONLY: Final = 1

VISIBLE_MESSAGES: Final = select(messages).where(messages.c.audience == EVERYONE)


class _Body(Struct, omit_defaults=True, gc=False):
    to: Conversation
    content: Content
    device: str = ""
    tos: tuple[str, ...] = ()


_decode_body = Decoder(_Body).decode


def conversation_key(user_id: str, conversation: Conversation) -> str:
    """The same for everyone in the chat: a group's id, or two user ids joined by a space."""
    target = conversation.target
    if conversation.type == GROUP:
        return target
    return f"{user_id} {target}" if user_id < target else f"{target} {user_id}"


def conversation_of(user_id: str, key: str) -> Conversation:
    """The chat as this user names it."""
    one, space, other = key.partition(" ")
    return Conversation(other if one == user_id else one) if space else Conversation(key, GROUP)


def encode_body(message: Message) -> bytes:
    return encode(_Body(message.conversation, message.content, message.device, message.tos))


def content_of(body: str) -> Content:
    return _decode_body(body).content


def to_row(message: Message, body: bytes, turn_id: int = 0, clock_id: int = 0) -> tuple[Any, ...]:
    is_for_some = message.tos and message.conversation.type == GROUP
    return (
        message.id,
        conversation_key(message.sender, message.conversation),
        message.sender,
        message.author or message.sender,
        STAFF_ONLY if message.is_note else EVERYONE,
        int(message.content.is_shown and not is_for_some),
        turn_id or None,
        message.local_id or None,
        clock_id or None,
        message.sent_at,
        len(body),
        body.decode(),
    )


def from_row(row: Row[*tuple[Any, ...]]) -> Message:
    body = _decode_body(row.body)
    is_answer = row.turn_id not in (None, row.id)
    return Message(
        row.sender,
        body.to,
        body.content,
        body.tos,
        body.device,
        local_id=row.local_id or 0,
        turn=row.turn_id if is_answer else 0,
        id=row.id,
        sent_at=row.sent_at,
    )
