"""The provider of language models. A change is in force when its reply is sent."""

from msgspec import Struct

from agent.providers.choice import PRESETS, ModelChoice, ModelPreset, ProviderName
from agent.providers.lineup import host_of, model_of
from agent.providers.settings import ProviderSettings
from agent.providers.trial import ModelTestResult
from gateway.api import Call, Routes
from gateway.http_auth import Access

routes = Routes("Model")


class ChosenModel(Struct, rename="camel"):
    """The console's choice. Its key is never sent."""

    provider: ProviderName
    address: str
    model: str
    has_key: bool


class ModelAtHost(Struct):
    """`model` is empty if the server is asked for it."""

    model: str
    host: str


class ModelState(Struct, rename="camel"):
    """With no `choice` the environment is in charge, and if `pinned` it stays so."""

    in_force: ModelAtHost | None
    choice: ChosenModel | None
    environment: ModelAtHost | None
    backup: ModelAtHost | None
    pinned: bool
    bots_with_own_model: dict[str, str]
    presets: dict[ProviderName, ModelPreset]


class ModelTest(Struct, forbid_unknown_fields=True):
    """With no `choice`, the provider in force is tested."""

    choice: ModelChoice | None = None


@routes.get("/api/model", Access.ADMIN)
async def show_model(call: Call) -> ModelState:
    """Tells which provider answers, and who chose it."""
    agent = call.services.agent
    await agent.models.follow()
    choice, environment = agent.models.choice, agent.models.environment
    return ModelState(
        _shown(agent.models.lineup.first),
        _without_key(choice) if choice else None,
        _shown(environment.first),
        _shown(environment.backup),
        environment.is_pinned,
        {bot.id: bot.model for bot in agent.bots.values() if bot.model},
        PRESETS,
    )


@routes.put("/api/model", Access.OWNER, errors=(409,), calls_out=True)
async def choose_model(call: Call, body: ModelChoice) -> ModelState:
    """Chooses the provider, without testing it. A new address needs its key typed again."""
    await call.services.agent.models.choose(body)
    await call.services.rereading.everywhere()
    state = await show_model(call)
    call.audit(target=body.provider, detail=state.in_force.host if state.in_force else "")
    return state


@routes.delete("/api/model", Access.OWNER)
async def forget_model(call: Call) -> ModelState:
    """Forgets the choice and its key, which leaves the environment in charge."""
    await call.services.agent.models.choose(None)
    await call.services.rereading.everywhere()
    return await show_model(call)


@routes.post("/api/model/test", Access.OWNER, errors=(409,), calls_out=True)
async def test_model(call: Call, body: ModelTest) -> ModelTestResult:
    """Asks a provider for a short answer and a verdict. Nothing is saved."""
    result = await call.services.agent.models.test(body.choice)
    if body.choice:
        call.audit(target=body.choice.provider, detail=body.choice.address)
    return result


def _shown(provider: ProviderSettings | None) -> ModelAtHost | None:
    return ModelAtHost(model_of(provider), host_of(provider)) if provider else None


def _without_key(choice: ModelChoice) -> ChosenModel:
    return ChosenModel(choice.provider, choice.address, choice.model, bool(choice.api_key))
