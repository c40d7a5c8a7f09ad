"""Which models do which job."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from agent.models import Models

Thinking: TypeAlias = Literal["off", "adaptive"]
Effort: TypeAlias = Literal["low", "medium", "high"]


@dataclass(frozen=True)
class ModelRole:
    model: str
    thinking: Thinking
    effort: Effort | None


@dataclass(frozen=True)
class ProviderSettings:
    api_key: str = field(repr=False)
    base_url: str | None
    classify: ModelRole
    grade: ModelRole
    answer: ModelRole
    stall_seconds: float

    def open(self) -> Models:
        """Blocks, since an SDK takes seconds to import."""
        from agent.providers.claude import Claude

        return Claude(self)
