"""How far the first-run walk has come. Its steps do their work through the other routes."""

from typing import Literal, TypeAlias

from msgspec import Struct, structs

from agent.bots import GUIDE
from agent.phrases import Language
from gateway.api import Call, Routes
from gateway.http_auth import Access
from storage.team_settings import TeamSetting

routes = Routes("Setup")

_Step: TypeAlias = Literal["language", "model", "knowledge", "staff", "widget", "ready"]


class SetupProgress(Struct, rename="camel", forbid_unknown_fields=True):
    """`step` is where the walk resumes, and `closed` that it no longer opens by itself."""

    step: _Step | None = None
    closed: bool | None = None
    language: Language | None = None


class SetupState(SetupProgress, kw_only=True):
    """While it is `due`, the console opens on the walk."""

    due: bool
    has_model: bool
    has_knowledge: bool


class TeamLanguage(Struct):
    language: Language | None


_PROGRESS = TeamSetting("setup", SetupProgress)


@routes.get("/api/setup", Access.ADMIN)
async def show_setup(call: Call) -> SetupState:
    """Tells how far the first-run walk has come."""
    agent, progress = call.services.agent, await _PROGRESS.read(call.services.database)
    has_model = agent.mode == "model"
    has_knowledge = bool(agent.bots.keys() - await agent.registry.empty_ids() - {GUIDE.id})
    # A server that was set up before anyone began the walk has no need of it.
    is_needed = progress.step is not None or not (has_model and has_knowledge)
    return SetupState(
        **structs.asdict(progress),
        due=is_needed and not progress.closed,
        has_model=has_model,
        has_knowledge=has_knowledge,
    )


@routes.patch("/api/setup", Access.ADMIN, audited=False)
async def change_setup(call: Call, body: SetupProgress) -> SetupState:
    """Records the fields that are given."""
    database = call.services.database
    given = {name: value for name, value in structs.asdict(body).items() if value is not None}
    await _PROGRESS.change(database, lambda progress: structs.replace(progress, **given))
    return await show_setup(call)


@routes.get("/api/setup/language", Access.STAFF)
async def show_team_language(call: Call) -> TeamLanguage:
    """Gives the language of the desk and console for those who have chosen none."""
    return TeamLanguage((await _PROGRESS.read(call.services.database)).language)
