"""The types of values that routes of several subjects take."""

from typing import Annotated, TypeAlias

from msgspec import Meta

from storage.tables import ID_LENGTH

Id: TypeAlias = Annotated[str, Meta(max_length=ID_LENGTH)]
"""Of a bot or a user."""
MessageId: TypeAlias = Annotated[str, Meta(pattern=r"^(?:[0-9]{1,18}|[1-8][0-9]{18})$")]
"""A string, since JavaScript would round it. It always fits 64 bits."""
Offset: TypeAlias = Annotated[int, Meta(ge=0, le=2**31)]
