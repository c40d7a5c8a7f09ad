"""The commands for search: `feida search`, `eval`, `encoder` and `knowledge status`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer
import uvloop

from feida.options import DEFAULT_BOT, AsJson, BotId, Data, settings_from
from storage.errors import OperatorError


def search(
    query: str,
    bot: BotId = DEFAULT_BOT,
    count: Annotated[int, typer.Option("-k", "--k", min=1, max=100, help="How many.")] = 5,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Show the passages that best match a query."""
    from feida import terminal

    uvloop.run(terminal.search(settings_from(data=data), bot, query, count, as_json=as_json))


def status(bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False) -> None:
    """Say whether search uses keywords alone or meaning too, why, and on which nodes."""
    from feida import terminal

    uvloop.run(terminal.show_status(settings_from(data=data), bot, as_json=as_json))


def evaluate(
    sets: Annotated[
        list[Path],
        typer.Argument(
            metavar="SET...",
            help="A folder with docs.jsonl and queries.jsonl, or a file of queries for your bot.",
        ),
    ],
    feedback: Annotated[
        str | None,
        typer.Option(
            metavar="N|all",
            help="First confirm this many lines of the set's feedback.jsonl. With the next three "
            "options, use no more than this many.",
        ),
    ] = None,
    thumbs: Annotated[
        bool, typer.Option("--thumbs", help="Replay feedback.jsonl as traffic with thumbs only.")
    ] = False,
    curves: Annotated[
        bool, typer.Option("--curves", help="Learning curves, for thumbs and confirmed examples.")
    ] = False,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Add the walk, GraphSAGE and thumbs in turn.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Draw the learning curves.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Of the replay's users and wrong thumbs.")] = 0,
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Score search on labelled questions, beside the original's retriever, or score learning."""
    settings, lines = settings_from(data=data), _line_count(feedback)
    if thumbs or curves or ablation or plot:
        from feida import evaluate_learning

        with_confirmed = curves or not (thumbs or ablation)
        limit = sys.maxsize if lines is None else lines
        plan = evaluate_learning.Plan(limit, with_confirmed, ablation, seed, plot)
        uvloop.run(evaluate_learning.evaluate(settings, sets, plan, as_json=as_json))
    else:
        from feida.evaluate import evaluate

        uvloop.run(evaluate(settings, bot, sets, lines or 0, as_json=as_json))


def _line_count(text: str | None) -> int | None:
    if text is None or text.lower() == "all":
        return None if text is None else sys.maxsize
    if not text.isdecimal() or len(text) > 18:
        raise typer.BadParameter("Give a number of lines, or all.", param_hint="--feedback")
    return int(text)


def encoder(
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder, for FEIDA_ENCODER to name.")
    ] = None,
) -> None:
    """Fetch and convert the encoder now, so that the server needs no network."""
    from agent.knowledge.meaning.encoders import EncoderUnavailable, fetch, locate
    from agent.knowledge.meaning.link import why_off

    settings = settings_from()
    if reason := why_off(settings.encoder):
        raise OperatorError(f"There is no encoder to fetch: {reason}.")
    if to and to.exists():
        raise OperatorError(f"{to} exists. Name a new folder.")
    folder = locate(settings.encoder, settings.encoder_cache)
    try:
        uvloop.run(fetch(settings.encoder, folder))
        print(shutil.copytree(folder, to) if to else folder)
    except (EncoderUnavailable, OSError) as error:
        raise OperatorError(f"{error}".rstrip(".") + ".") from error
