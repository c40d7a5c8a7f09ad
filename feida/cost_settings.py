"""The settings that bound what answers may cost."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, Field

_Tokens: TypeAlias = Annotated[int, Field(ge=0)]
MAX_ANSWERS = 5000


class CostSettings(BaseModel):
    rate_limits: bool = True
    max_answers: Annotated[int, Field(ge=1, le=MAX_ANSWERS)] = 200
    queue_seconds: Annotated[float, Field(ge=0, le=60)] = 5
    daily_tokens: _Tokens = 10_000_000
    user_daily_tokens: _Tokens = 500_000
    guest_daily_tokens: _Tokens = 2_000_000
    guest_address_daily_tokens: _Tokens = 500_000
