"""The settings for language models, and the providers that they name."""

from collections.abc import Callable
from typing import Annotated

from pydantic import BaseModel, Field, SecretStr

from agent.models import Models
from agent.providers.settings import Effort, ModelRole, ProviderSettings, Thinking

_FAST_MODEL = "claude-haiku-5-5"


class ModelSettings(BaseModel):
    anthropic_api_key: SecretStr | None = Field(None, validation_alias="anthropic_api_key")
    anthropic_base_url: str | None = Field(None, validation_alias="anthropic_base_url")
    classify_model: str = _FAST_MODEL
    classify_thinking: Thinking = "off"
    classify_effort: Effort | None = None
    grade_model: str = _FAST_MODEL
    grade_thinking: Thinking = "adaptive"
    grade_effort: Effort | None = None
    answer_model: str = "claude-sonnet-5-5"
    answer_thinking: Thinking = "off"
    answer_effort: Effort | None = None
    model_timeout: Annotated[float, Field(gt=0, le=600)] = 60


def describe_mode(settings: ModelSettings) -> str:
    if settings.anthropic_api_key:
        return f"model mode: {settings.answer_model} writes the answers from the knowledge"
    return "no-key mode: answers are quoted from the knowledge (ANTHROPIC_API_KEY turns Claude on)"


def model_opener(settings: ModelSettings) -> Callable[[], Models] | None:
    if settings.anthropic_api_key is None:
        return None
    return ProviderSettings(
        settings.anthropic_api_key.get_secret_value(),
        settings.anthropic_base_url,
        ModelRole(settings.classify_model, settings.classify_thinking, settings.classify_effort),
        ModelRole(settings.grade_model, settings.grade_thinking, settings.grade_effort),
        ModelRole(settings.answer_model, settings.answer_thinking, settings.answer_effort),
        settings.model_timeout,
    ).open
