"""What every call to the knowledge API starts with: who may call, the bot, and the query string."""

from typing import Annotated, TypeVar

import msgspec
from aiohttp import web
from msgspec import Meta, Struct

from agent.bots import ASSISTANT
from gateway.http_auth import require_admin
from gateway.services import SERVICES, Services
from protocol.errors import Refused, Status

_Q = TypeVar("_Q", bound="Query")


class Query(Struct, forbid_unknown_fields=True):
    """A misspelt name is refused, or the call would act on the wrong bot."""

    bot: str = ASSISTANT.id


class Paged(Query):
    offset: Annotated[int, Meta(ge=0, le=2**31)] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


async def accept(request: web.Request, shape: type[_Q]) -> tuple[Services, _Q]:
    await require_admin(request)
    try:
        query = msgspec.convert(dict(request.query), shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise Refused(Status.UNREADABLE, f"The query string is not valid: {error}.") from error
    services = request.app[SERVICES]
    services.agent.bot(query.bot)
    return services, query
