"""The types of values that routes of several subjects take."""

import asyncio
from typing import Annotated, TypeAlias
from zoneinfo import ZoneInfo

from msgspec import Meta

from protocol.errors import Refused, Status
from storage.tables import ID_LENGTH

Id: TypeAlias = Annotated[str, Meta(max_length=ID_LENGTH)]
"""Of a bot or a user."""
MessageId: TypeAlias = Annotated[str, Meta(pattern=r"^(?:[0-9]{1,18}|[1-8][0-9]{18})$")]
"""A string, since JavaScript would round it. It always fits 64 bits."""
Offset: TypeAlias = Annotated[int, Meta(ge=0, le=2**31)]
TimeZone: TypeAlias = Annotated[str, Meta(max_length=64, description="Such as Asia/Shanghai.")]


async def zone_named(name: str) -> ZoneInfo:
    try:
        return await asyncio.to_thread(ZoneInfo, name)
    # The name is tried as a path, and then as a module of tzdata.
    except (LookupError, ValueError, OSError, ImportError, TypeError) as error:
        reason = "That is no time zone. Give a name such as Asia/Shanghai."
        raise Refused(Status.INVALID_PARAMETER, reason) from error
