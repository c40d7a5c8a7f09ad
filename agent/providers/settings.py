"""Which provider and which models do each job: plain values, and `open` to put them to work."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from agent.models import Models

Kind: TypeAlias = Literal["anthropic", "openai"]
Thinking: TypeAlias = Literal["off", "adaptive"]
Effort: TypeAlias = Literal["low", "medium", "high"]


@dataclass(frozen=True)
class ModelRole:
    model: str = ""
    """An OpenAI-compatible server is asked for its model when this is empty."""
    thinking: Thinking = "off"
    effort: Effort | None = None


@dataclass(frozen=True)
class ProviderSettings:
    kind: Kind
    base_url: str
    api_key: str = field(repr=False)
    """Empty for a server that needs none."""
    classify: ModelRole = ModelRole()
    grade: ModelRole = ModelRole()
    answer: ModelRole = ModelRole()
    extra_body: Mapping[str, object] = field(default_factory=dict)
    """Set in every request. None takes a field out."""
    stall_seconds: float = 60
    opening_seconds: float = 600
    """A shorter limit on silence, until the first text."""
    retries: int = 2

    def open(self) -> Models:
        """Blocks, since an SDK takes seconds to import."""
        if self.kind == "anthropic":
            from agent.providers.claude import Claude

            return Claude(self)
        from agent.providers.chat_completions import ChatCompletions

        return ChatCompletions(self)


_FAST_CLAUDE = "claude-haiku-5-5"
USUAL: dict[Kind, ProviderSettings] = {
    "anthropic": ProviderSettings(
        "anthropic",
        "https://api.anthropic.com",
        "",
        classify=ModelRole(_FAST_CLAUDE),
        grade=ModelRole(_FAST_CLAUDE, "adaptive"),
        answer=ModelRole("claude-sonnet-5-5"),
    ),
    "openai": ProviderSettings("openai", "https://api.openai.com/v1", ""),
}


@dataclass(frozen=True)
class FailoverSettings:
    first: ProviderSettings
    backup: ProviderSettings
    patience_seconds: float

    def open(self) -> Models:
        """Blocks, since an SDK takes seconds to import."""
        from agent.providers.failover import Failover

        # Asking the backup is quicker than asking again.
        first = replace(self.first, retries=0, opening_seconds=self.patience_seconds)
        return Failover(first.open(), self.backup.open())
