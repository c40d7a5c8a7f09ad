"""Hand-off, as a customer's client sees it."""

from enum import StrEnum
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

MAX_CONTACT_LENGTH = 200
MAX_COMMENT_LENGTH = 2000

Language: TypeAlias = Literal["en", "zh"]
Stars: TypeAlias = Annotated[int, Meta(ge=1, le=5)]
Offer: TypeAlias = Literal["person", "message", "none"]
"""What asking for a person would bring now: the queue, the offer to leave a message, a refusal."""


class State(StrEnum):
    BOT = "bot"
    OFFERED = "offered"
    QUEUED = "queued"
    FOLLOW_UP = "follow_up"
    WITH_PERSON = "with_person"
    CLOSED = "closed"


class Standing(Struct, rename="camel"):
    """The reply to each hand-off request, and the push HON."""

    target: str
    state: State
    offer: Offer
    position: int = 0
    """In the queue, from 1."""
    staff: str = ""
    """The display name of the person who has the conversation."""
    can_rate: bool = False
    has_contact: bool = False
