"""The settings that bound what answers may cost."""

import math
from typing import Annotated, TypeAlias

from pydantic import BaseModel, Field

from agent.answering import Answering
from agent.capacity import Capacity
from agent.capacity.budget import Budget, DailyTokens
from agent.capacity.slots import Slots
from storage.cluster.membership import Cluster
from storage.database import Database

_Tokens: TypeAlias = Annotated[int, Field(ge=0)]
_MAX_ANSWERS = 5000


class CostSettings(BaseModel):
    rate_limits: bool = True
    max_answers: Annotated[int, Field(ge=1, le=_MAX_ANSWERS)] = 200
    queue_seconds: Annotated[float, Field(ge=0, le=60)] = 5
    daily_tokens: _Tokens = 10_000_000
    user_daily_tokens: _Tokens = 500_000
    guest_daily_tokens: _Tokens = 2_000_000
    guest_address_daily_tokens: _Tokens = 500_000


def open_answering(settings: CostSettings, database: Database, cluster: Cluster) -> Answering:
    def limit(name: str, lifted: float = math.inf) -> float:
        """Turning rate limits off lifts the defaults, and keeps what was set."""
        holds = settings.rate_limits or name in settings.model_fields_set
        return float(getattr(settings, name)) if holds else lifted

    size = int(limit("max_answers", _MAX_ANSWERS))
    tokens = DailyTokens(
        limit("daily_tokens"),
        limit("user_daily_tokens"),
        limit("guest_daily_tokens"),
        limit("guest_address_daily_tokens"),
    )
    slots = Slots(size, max(size // 2, 1), settings.queue_seconds)
    return Answering(Capacity(slots, Budget(database, cluster, tokens)))
