"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

if TYPE_CHECKING:
    from feida.settings import Settings

DEFAULT_BOT = "assistant"

Data: TypeAlias = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The data folder.", show_default="./data")
]
BotId: TypeAlias = Annotated[str, typer.Option(metavar="ID", help="Which bot.")]
AsJson: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]


def settings_from(**flags: Any) -> "Settings":
    from feida.settings import load_settings

    return load_settings(**flags)
