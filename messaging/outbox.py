"""Events for webhooks, written in the transaction that causes them, so that no crash loses one.

An event holds ids and nobody's words. The field names are also the stored format.
"""

import secrets
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.json import encode
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.clock import now_ms
from protocol.model import Thumb
from storage.bulk import Bulk
from storage.webhook_tables import webhook_deliveries

DUE_FROM_THE_START = 0
"""When a new event is due. A time would let nodes' clocks decide the order."""

Topic: TypeAlias = Literal["message", "hand_off", "rating", "waiting"]
HandOffChange: TypeAlias = Literal[
    "queued", "claimed", "transferred", "requeued", "message_left", "cancelled", "closed"
]


class _Event(Struct, frozen=True, gc=False):
    bot: str
    customer: str


class MessageStored(_Event, frozen=True, tag="message"):
    """In a customer's private chat with a bot, and not a private note."""

    message_id: int


class HandOffChanged(_Event, frozen=True, tag="hand_off"):
    hand_off_id: int
    change: HandOffChange
    staff: str = ""
    """Who has the conversation after the change, or who closed it."""


class HandOffRated(_Event, frozen=True, tag="rating"):
    hand_off_id: int
    rating: int


class AnswerRated(_Event, frozen=True, tag="thumb"):
    """In a customer's private chat with a bot."""

    message_id: int
    thumb: Thumb | None


class Trial(_Event, frozen=True, tag="test"):
    """What "send a test" sends."""


Event: TypeAlias = MessageStored | HandOffChanged | HandOffRated | AnswerRated | Trial


class Outbox:
    def __init__(self) -> None:
        self.listeners: Mapping[Topic, Sequence[str]] = {}
        """The ids of the webhooks that want each topic. It follows the table."""

    def wants(self, topic: Topic) -> bool:
        return topic in self.listeners

    async def record(self, connection: AsyncConnection, *events: Event) -> None:
        """Runs no statement unless a webhook listens."""
        if self.listeners:
            rows = [row for event in events for row in delivery_rows(event, self._hooks(event))]
            await Bulk(connection).insert(webhook_deliveries, rows)

    def _hooks(self, event: Event) -> list[str]:
        return [hook_id for topic in _topics(event) for hook_id in self.listeners.get(topic, ())]


def delivery_rows(event: Event, hook_ids: Sequence[str]) -> list[tuple[object, ...]]:
    shared = (f"evt_{secrets.token_hex(16)}", event.customer, encode(event).decode(), now_ms())
    return [
        (None, hook_id, *shared, "pending", 0, DUE_FROM_THE_START, 0, 0, "", 0)
        for hook_id in hook_ids
    ]


def _topics(event: Event) -> tuple[Topic, ...]:
    match event:
        case MessageStored():
            return ("message",)
        case HandOffChanged(change="queued" | "requeued" | "message_left"):
            return ("hand_off", "waiting")
        case HandOffChanged():
            return ("hand_off",)
        case _:
            return ("rating",)
