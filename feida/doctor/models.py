"""Asks each provider for one short answer and one verdict."""

from agent.providers.choice import settings_of
from agent.providers.faults import Fault
from agent.providers.lineup import host_of, model_of
from agent.providers.settings import ProviderSettings
from agent.providers.trial import try_provider
from feida.doctor.database import Stored
from feida.doctor.findings import Finding, Findings, failed, ok, warning
from feida.model_settings import lineup_of
from feida.settings import Settings

_FIXES: dict[Fault, str] = {
    "key": "Check that {key} is whole, active, and made for this provider and region.",
    "denied": "Check that {key} may use this model, and from this country.",
    "model": "Check {model}.",
    "address": "Check the path in {address}. Most OpenAI-compatible ones end in /v1.",
    "unreachable": "Check the host and port in {address}, and this machine's network or proxy.",
    "certificate": "Check the server's certificate, or whether {address} should start with http://.",
    "quota": "Top up the account with the provider.",
    "busy": "The provider is busy, or limits this key. Try again, or raise the limit.",
    "timeout": "Try again, or name a faster model in {model}.",
    "verdict": "It writes but cannot judge a passage. Name a stronger model in {judge}.",
    "other": "Check {model} and {address} against the provider's words.",
}
_PLACES = ("key", "address", "model", "judge")
_IN_CONSOLE = ("the console's key", "the console's address", *["the console's model"] * 2)
_OF_BACKUP = [f"FEIDA_BACKUP_{n}" for n in ("API_KEY", "BASE_URL", "ANSWER_MODEL", "GRADE_MODEL")]


async def check_model(settings: Settings, stored: Stored) -> Findings:
    lineup = lineup_of(settings)
    if not (stored.is_read or lineup.is_pinned):
        fix = "Check again once the database is ok."
        yield warning("If a model was chosen in the console, it could not be read.", fix)
    is_chosen, provider = stored.choice and not lineup.is_pinned, lineup.first
    if is_chosen and stored.choice:
        provider = settings_of(stored.choice, lineup.stall_seconds)
    if provider is None:
        yield ok("None is set, so answers are quoted from the knowledge.")
        return
    own = [f"{provider.kind.upper()}_{name}" for name in ("API_KEY", "BASE_URL")]
    variables = (*own, "FEIDA_ANSWER_MODEL", "FEIDA_GRADE_MODEL")
    yield await _try(provider, *(_IN_CONSOLE if is_chosen else variables))


async def check_backup_model(settings: Settings) -> Findings:
    if provider := lineup_of(settings).backup:
        yield await _try(provider, *_OF_BACKUP)


async def _try(provider: ProviderSettings, *places: str) -> Finding:
    name = f"{model_of(provider) or 'The model'} at {host_of(provider)}"
    result = await try_provider(provider)
    if result.fault is None:
        return ok(f"{name} answers, with its first text in {result.first_text_ms} ms.")
    fix = _FIXES[result.fault].format_map(dict(zip(_PLACES, places, strict=True)))
    return failed(f"{name} failed ({result.fault}). {' '.join(result.detail.split())}".strip(), fix)
