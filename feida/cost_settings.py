"""The settings that bound what answers may cost."""

from collections.abc import Callable

from pydantic import BaseModel

from agent.answering import Answering
from agent.models import Models
from storage.database import Database


class CostSettings(BaseModel):
    rate_limits: bool = True


def open_answering(
    settings: CostSettings, open_models: Callable[[], Models] | None, database: Database
) -> Answering:
    return Answering(open_models)
