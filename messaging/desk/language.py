"""The language of a conversation's notices."""

from typing import get_args

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.desk.rows import Chat
from messaging.records import content_of
from messaging.turns import TurnTaker
from protocol.hand_off import Language
from protocol.model import TEXT, Message
from storage.tables import messages

_MESSAGES_READ = 3
_MAX_TEXT_BYTES = 20_000
_SHORTEST_ENGLISH = 20


async def update_language(
    connection: AsyncConnection, bots: TurnTaker, chat: Chat, cause: Message
) -> None:
    """The words that begin a hand-off decide. To change it then takes more than a name."""
    is_own = cause.sender == chat.customer_id and cause.content.type == TEXT
    texts, begins = [cause.content.text] if is_own else [], cause.id == chat.hand_off_id
    if not (begins and texts):
        texts += await _last_texts(connection, chat, 0 if begins else chat.hand_off_id)

    def shown_by(text: str) -> set[Language]:
        """Both, if it shows neither."""
        return {bots.language_of(chat.bot_id, text, each) for each in get_args(Language)}

    if chat.language and not begins:
        texts = [text for text in texts if len(text) >= _SHORTEST_ENGLISH or not text.isascii()]
        if {chat.language} in map(shown_by, texts):
            return
    if len(shown := shown_by(" ".join(texts))) == 1:
        (chat.language,) = shown


async def _last_texts(connection: AsyncConnection, chat: Chat, since: int) -> list[str]:
    bodies = await connection.scalars(
        select(messages.c.body)
        .filter_by(conversation=chat.conversation, sender=chat.customer_id)
        .where(messages.c.id >= since, messages.c.size < _MAX_TEXT_BYTES)
        .order_by(messages.c.id.desc())
        .limit(_MESSAGES_READ)
    )
    return [content.text for content in map(content_of, bodies) if content.type == TEXT]
