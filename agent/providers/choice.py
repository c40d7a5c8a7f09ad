"""The provider as an admin chooses it in the console."""

import re
from dataclasses import replace
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct
from yarl import URL

from agent.providers.dialects import default_model
from agent.providers.settings import USUAL, Kind, ModelRole, ProviderSettings
from protocol.errors import Refused, Status

ProviderName: TypeAlias = Literal["claude", "deepseek", "qwen", "openai", "anthropic", "none"]

_CLAUDE = USUAL["anthropic"]
_DEEPSEEK = "https://api.deepseek.com"
_QWEN = [f"https://dashscope{own}.aliyuncs.com/compatible-mode/v1" for own in ("", "-intl", "-us")]
_ADDRESS = re.compile(r"https?://([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d+)?(/[\w.~%:+=/-]*)?", re.I)
# Providers' manuals show the whole endpoint, and the SDKs add this part themselves.
_ENDPOINT: dict[Kind, re.Pattern[str]] = {
    "anthropic": re.compile(r"/v1(/messages)?$"),
    "openai": re.compile(r"/chat/completions$"),
}


class ModelPreset(Struct):
    """A provider that needs only a key. The first address and model are its defaults."""

    addresses: list[str]
    models: list[str]


PRESETS: dict[ProviderName, ModelPreset] = {
    "claude": ModelPreset(
        [_CLAUDE.base_url],
        [_CLAUDE.answer.model, _CLAUDE.classify.model, "claude-sonnet-5-6", "claude-opus-5-6"],
    ),
    "deepseek": ModelPreset([_DEEPSEEK], [default_model(_DEEPSEEK), "deepseek-v4-pro"]),
    "qwen": ModelPreset(_QWEN, [default_model(_QWEN[0]), "qwen-flash", "qwen3-max"]),
}


class ModelChoice(Struct, rename="camel", forbid_unknown_fields=True):
    """`openai` and `anthropic` stand for any server that speaks that API."""

    provider: ProviderName
    address: Annotated[str, Meta(max_length=500)] = ""
    model: Annotated[str, Meta(max_length=200)] = ""
    api_key: (
        Annotated[str, Meta(max_length=4000, description="Left out, the stored key is kept.")]
        | None
    ) = None

    def __repr__(self) -> str:
        return f"ModelChoice({self.provider}, {self.address}, {self.model})"


def completed(choice: ModelChoice, stored: ModelChoice | None) -> ModelChoice:
    """With its defaults and its key filled in. Raises Refused, which never quotes a value."""
    if choice.provider == "none":
        return ModelChoice("none")
    preset = PRESETS.get(choice.provider)
    address, model = choice.address.strip(), choice.model.strip()
    if preset:
        address, model = address or preset.addresses[0], model or preset.models[0]
    address = _checked_address(address, _kind_of(choice))
    if not model.isprintable() or " " in model:
        raise _invalid("A model's name has no spaces.")
    if choice.provider == "anthropic" and not model:
        raise _invalid("Name the model.")
    key = _key_for(address, stored) if choice.api_key is None else choice.api_key.strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise _invalid("A key is ASCII, with no spaces.")
    if preset and not key:
        raise _invalid("This provider needs a key.")
    return ModelChoice(choice.provider, address, model, key)


def settings_of(choice: ModelChoice, stall_seconds: float) -> ProviderSettings | None:
    """For a completed choice."""
    if choice.provider == "none":
        return None
    role = ModelRole(choice.model)
    usual = _CLAUDE
    if choice.provider != "claude":
        usual = replace(USUAL[_kind_of(choice)], classify=role, grade=role)
    return replace(
        usual,
        base_url=choice.address,
        api_key=choice.api_key or "",
        answer=role,
        stall_seconds=stall_seconds,
    )


def _kind_of(choice: ModelChoice) -> Kind:
    return "anthropic" if choice.provider in ("claude", "anthropic") else "openai"


def _checked_address(text: str, kind: Kind) -> str:
    try:
        url = URL(text if _ADDRESS.fullmatch(text) else "")
    except ValueError:
        url = URL()
    if not url.absolute:
        raise _invalid("Write the address as https://host/path, with no password, ? or #.")
    return str(url.origin()) + _ENDPOINT[kind].sub("", url.raw_path.rstrip("/"))


def _key_for(address: str, stored: ModelChoice | None) -> str:
    if not (stored and stored.api_key):
        return ""
    if stored.address != address:
        raise _invalid("The stored key is for another address. Type the key again.")
    return stored.api_key


def _invalid(reason: str) -> Refused:
    return Refused(Status.INVALID_PARAMETER, reason)
