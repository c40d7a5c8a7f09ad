"""What `feida train` and `feida weights` do."""

from collections.abc import Container, Sequence
from contextlib import suppress
from datetime import datetime

from agent.bots.store import BotStore
from agent.knowledge.learned.sets import Outrun, Summary, Trial
from agent.knowledge.library import Library
from agent.learning import offline
from agent.learning.online import Round
from agent.learning.rollback import listing, roll_back
from agent.learning.voters import Ballots, read_ballots
from agent.learning.votes import VoteLog
from feida.console import note, show, show_json, table
from feida.databases import note_if_new, open_for_command
from feida.progress import progress_bar
from feida.search_text import wait_for_search
from feida.settings import Settings
from feida.wiring import INSTALL_SEMANTIC, open_core
from storage.errors import OperatorError

NO_TORCH = f"GraphSAGE needs torch, which is not installed: {INSTALL_SEMANTIC}."
_HEADINGS = ("Set", "Kind", "Made", "Size", "Held-back votes", "Own questions", "State")


async def train(settings: Settings, bot_id: str, *, votes_only: bool, as_json: bool) -> None:
    if not (votes_only or offline.can_train()):
        raise OperatorError(f"{NO_TORCH} Learning from votes does not: give --votes-only.")
    note_if_new(settings)
    async with open_core(settings) as core:
        library = core.agent.libraries[core.agent.bot(bot_id).id]
        with progress_bar() as on_progress:
            await wait_for_search(library, on_progress)
            on_progress("Learning from votes", 0, 1)
            ballots = await read_ballots(VoteLog(core.database), bot_id)
            results = {"No new votes.": await _catch_up(library, ballots)}
            if not votes_only:
                on_progress("Training GraphSAGE", 0, 1)
                trained = await offline.train(core.knowledge, library, ballots)
                results["The graph has no edges to weigh."] = trained
    for reason in (reason for reason, summary in results.items() if summary is None):
        note(reason)
    made = list(filter(None, results.values()))
    if as_json:
        show_json(made)
    elif made:
        _show(made, [summary.version for summary in made])


async def _catch_up(library: Library, ballots: Ballots) -> Summary | None:
    """A running server may finish a round first, and then this starts from its set."""
    while True:
        with suppress(Outrun):
            return await Round(library, ballots).run(float("inf"))


async def show_sets(
    settings: Settings, bot_id: str, restored: int | None, *, as_json: bool
) -> None:
    """After going back to the version `restored`, if there is one."""
    note_if_new(settings)
    async with open_for_command(settings) as database:
        await BotStore(database).view(bot_id)
        if restored is not None:
            await roll_back(database, bot_id, restored)
        listed = await listing(database, bot_id)
    if as_json:
        show_json(listed)
    elif listed.sets:
        _show(listed.sets, listed.live)
    else:
        show(f"{bot_id} has learned nothing yet.\n")


def _show(sets: Sequence[Summary], live: Container[int]) -> None:
    rows = [
        (
            str(each.version),
            each.kind,
            f"{datetime.fromtimestamp(each.made_at / 1000).astimezone():%Y-%m-%d %H:%M}",
            f"{each.size:,}",
            _figures(each.held_back),
            _figures(each.own),
            _state(each, live),
        )
        for each in sets
    ]
    show(table([_HEADINGS, *rows]) + "\n")


def _figures(trial: Trial | None) -> str:
    if trial is None or not trial.cases:
        return "none"
    return f"{trial.cases}: {trial.live:g} → {trial.new:g}"


def _state(summary: Summary, live: Container[int]) -> str:
    if summary.refusal:
        return f"refused: {summary.refusal}"
    state = "live" if summary.version in live else "replaced"
    return state if summary.restores is None else f"{state}, a rollback to {summary.restores}"
