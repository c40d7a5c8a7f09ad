"""A support conversation, as a row of `desk_chats`."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from msgspec import Struct
from msgspec.structs import astuple

from messaging.records import conversation_key
from protocol.hand_off import Language, State
from protocol.model import Conversation


def chat_key(bot_id: str, customer_id: str) -> str:
    return conversation_key(customer_id, Conversation(bot_id))


class Chat(Struct, gc=False):
    """The fields are the table's columns, in order. A time or an id of 0 stands for none."""

    conversation: str
    bot_id: str
    customer_id: str
    state: State = State.BOT
    staff_id: str = ""
    """Who has it now."""
    hand_off_id: int = 0
    """The latest."""
    moved_at: int = 0
    place: int = 0
    """Orders the queue and the follow-ups, lowest first."""
    closed_id: int = 0
    """Orders the closed ones. Kept until the next hand-off."""
    last_id: int = 0
    """The last message that is no notice or note, if there is one."""
    active_at: int = 0
    awaiting_since: int = 0
    """When the customer began to wait for a person's reply."""
    unanswered: int = 0
    """How many messages they have written to the team since its last reply."""
    unread: int = 0
    misses: int = 0
    """The bot's fallbacks in a row."""
    expects: Literal["", "message", "rating", "words"] = ""
    """What the last notice asked the customer for."""
    language: Language | Literal[""] = ""
    """That of its notices. Empty until the customer has shown one."""

    @classmethod
    def of(cls, row: Sequence[Any]) -> "Chat":
        chat = cls(*row)
        chat.state = State(cast(str, chat.state))
        return chat

    def row(self) -> tuple[object, ...]:
        values = astuple(self)
        return (*values[:3], self.state.value, *values[4:])

    def await_reply(self, now: int) -> None:
        """The customer has written to the team."""
        self.awaiting_since = self.awaiting_since or now
        self.unanswered += 1
        self.unread += 1
