"""The settings for language models, and the providers that they name."""

from dataclasses import replace
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, Field, JsonValue, SecretStr, field_validator
from pydantic_core import from_json
from pydantic_settings import NoDecode

from agent.providers.lineup import Lineup
from agent.providers.settings import USUAL, Effort, Kind, ModelRole, ProviderSettings, Thinking

_Seconds: TypeAlias = Annotated[float, Field(gt=0, le=600)]
_Fields: TypeAlias = Annotated[dict[str, JsonValue], NoDecode]


class ModelSettings(BaseModel):
    provider: Kind | Literal["none"] | None = None
    anthropic_api_key: SecretStr | None = Field(None, validation_alias="anthropic_api_key")
    anthropic_base_url: str | None = Field(None, validation_alias="anthropic_base_url")
    openai_api_key: SecretStr | None = Field(None, validation_alias="openai_api_key")
    openai_base_url: str | None = Field(None, validation_alias="openai_base_url")
    classify_model: str = ""
    classify_thinking: Thinking | None = None
    classify_effort: Effort | None = None
    grade_model: str = ""
    grade_thinking: Thinking | None = None
    grade_effort: Effort | None = None
    answer_model: str = ""
    answer_thinking: Thinking | None = None
    answer_effort: Effort | None = None
    extra_body: _Fields = {}
    model_timeout: _Seconds = 60

    backup_provider: Kind | None = None
    backup_api_key: SecretStr | None = None
    backup_base_url: str | None = None
    backup_classify_model: str = ""
    backup_grade_model: str = ""
    backup_answer_model: str = ""
    backup_answer_thinking: Thinking | None = None
    backup_extra_body: _Fields = {}
    backup_after: _Seconds = 10

    @field_validator("extra_body", "backup_extra_body", mode="before")
    @classmethod
    def _from_json(cls, value: object) -> object:
        return from_json(value) if isinstance(value, str) else value


def lineup_of(settings: ModelSettings) -> Lineup:
    return Lineup(
        _first(settings),
        _backup(settings),
        settings.backup_after,
        settings.model_timeout,
        is_pinned=settings.provider is not None,
    )


def _first(settings: ModelSettings) -> ProviderSettings | None:
    kind = settings.provider
    if kind is None and settings.anthropic_api_key:
        kind = "anthropic"
    elif kind is None and (settings.openai_api_key or settings.openai_base_url):
        kind = "openai"
    if kind is None or kind == "none":
        return None
    return _with_roles(
        replace(_usual(settings, kind), extra_body=settings.extra_body),
        (settings.classify_model, settings.classify_thinking, settings.classify_effort),
        (settings.grade_model, settings.grade_thinking, settings.grade_effort),
        (settings.answer_model, settings.answer_thinking, settings.answer_effort),
    )


def _backup(settings: ModelSettings) -> ProviderSettings | None:
    """Only on request: a key that is set for another program must not be sent customers' words."""
    if not (settings.backup_provider or settings.backup_base_url):
        return None
    backup = _usual(settings, settings.backup_provider or "openai")
    if settings.backup_base_url:  # The usual key is not for this server's eyes.
        backup = replace(backup, base_url=settings.backup_base_url, api_key="")
    if settings.backup_api_key:
        backup = replace(backup, api_key=settings.backup_api_key.get_secret_value())
    return _with_roles(
        replace(backup, extra_body=settings.backup_extra_body),
        (settings.backup_classify_model, None, None),
        (settings.backup_grade_model, None, None),
        (settings.backup_answer_model, settings.backup_answer_thinking, None),
    )


def _usual(settings: ModelSettings, kind: Kind) -> ProviderSettings:
    """As its SDK's own variables set it."""
    url, key = {
        "anthropic": (settings.anthropic_base_url, settings.anthropic_api_key),
        "openai": (settings.openai_base_url, settings.openai_api_key),
    }[kind]
    return replace(
        USUAL[kind],
        base_url=url or USUAL[kind].base_url,
        api_key=key.get_secret_value() if key else "",
        stall_seconds=settings.model_timeout,
    )


def _with_roles(
    provider: ProviderSettings, *chosen: tuple[str, Thinking | None, Effort | None]
) -> ProviderSettings:
    """`chosen` is for classify, grade and answer. The last one's model fills any gaps."""
    answer_model = chosen[-1][0]
    classify, grade, answer = (
        ModelRole(model or usual.model or answer_model, thinking or usual.thinking, effort)
        for usual, (model, thinking, effort) in zip(
            (provider.classify, provider.grade, provider.answer), chosen, strict=True
        )
    )
    return replace(provider, classify=classify, grade=grade, answer=answer)
