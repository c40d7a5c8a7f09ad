"""The commands for learning: `feida train` and `feida weights`."""

from typing import Annotated

import typer
import uvloop

from feida.options import DEFAULT_BOT, AsJson, BotId, Data, settings_from

app = typer.Typer(help="List what a bot has learned, or roll it back.", no_args_is_help=True)


def train(
    bot: BotId = DEFAULT_BOT,
    votes_only: Annotated[bool, typer.Option("--votes-only", help="Leave out GraphSAGE.")] = False,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Learn from new votes now, then weigh the graph's edges with GraphSAGE."""
    from feida import learning_admin

    settings = settings_from(data=data)
    uvloop.run(learning_admin.train(settings, bot, votes_only=votes_only, as_json=as_json))


@app.command("list")
def list_sets(bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False) -> None:
    """List the sets of weights, with their figures."""
    from feida import learning_admin

    uvloop.run(learning_admin.show_sets(settings_from(data=data), bot, None, as_json=as_json))


@app.command()
def rollback(
    version: Annotated[int, typer.Argument(min=0, help="0 for no weights at all.")],
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Go back to an earlier set. The votes cast since it are not learned again."""
    from feida import learning_admin

    uvloop.run(learning_admin.show_sets(settings_from(data=data), bot, version, as_json=as_json))
