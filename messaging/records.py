"""How a message is laid out as a row of `messages`."""

from typing import Any, Final

from msgspec import Struct
from msgspec.json import Decoder, encode
from sqlalchemy import Row, select

from protocol.model import Content, Conversation, Message
from storage.tables import messages

EVERYONE: Final = 0
"""The `audience` of a message that all in its conversation may see."""

VISIBLE_MESSAGES: Final = select(messages).where(messages.c.audience == EVERYONE)


class _Body(Struct, omit_defaults=True, gc=False):
    to: Conversation
    content: Content
    device: str = ""
    tos: tuple[str, ...] = ()


_decode_body = Decoder(_Body).decode


def conversation_key(user_id: str, conversation: Conversation) -> str:
    """The same for both people in a private chat."""
    peer = conversation.target
    return f"{user_id} {peer}" if user_id < peer else f"{peer} {user_id}"


def encode_body(message: Message) -> bytes:
    return encode(_Body(message.conversation, message.content, message.device, message.tos))


def to_row(message: Message, body: bytes, turn_id: int, clock_id: int) -> tuple[Any, ...]:
    return (
        message.id,
        conversation_key(message.sender, message.conversation),
        message.sender,
        message.sender,
        EVERYONE,
        int(message.content.is_shown),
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
