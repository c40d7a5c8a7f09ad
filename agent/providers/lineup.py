"""The providers that answer: the first, and a backup."""

from collections.abc import Callable
from dataclasses import dataclass

from yarl import URL

from agent.models import Models
from agent.providers.dialects import default_model
from agent.providers.settings import FailoverSettings, ProviderSettings


@dataclass(frozen=True)
class Lineup:
    first: ProviderSettings | None
    backup: ProviderSettings | None
    """Unused without a first."""
    backup_after: float
    stall_seconds: float
    is_pinned: bool
    """The operator named the provider, so the console cannot choose another."""

    @property
    def opener(self) -> Callable[[], Models] | None:
        if self.first and self.backup:
            return FailoverSettings(self.first, self.backup, self.backup_after).open
        return self.first.open if self.first else None

    def describe(self) -> str:
        if self.first is None:
            how = "" if self.is_pinned else " (choose a model in the console)"
            return f"no-key mode: answers are quoted from the knowledge{how}"
        more = f", or {_describe(self.backup)} if it fails" if self.backup else ""
        return f"model mode: {_describe(self.first)} writes the answers from the knowledge{more}"


def model_of(provider: ProviderSettings) -> str:
    """Empty if the server has to be asked."""
    return provider.answer.model or default_model(provider.base_url)


def host_of(provider: ProviderSettings) -> str:
    """All that is shown of an address from the environment, which may hold a password."""
    return URL(provider.base_url).host or ""


def _describe(provider: ProviderSettings) -> str:
    return f"{model_of(provider) or 'the model'} at {host_of(provider)}"
