"""The `feida bot` commands. They work with or without a running server."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

import typer
import uvloop

from feida.options import AsJson, Data, settings_from

if TYPE_CHECKING:
    from feida.bot_admin import BotAdmin

app = typer.Typer(help="Add, list, change, publish and remove bots.", no_args_is_help=True)

_TEXTS, _CONDUCT, _WORDS = "What customers read", "How it answers", "Sensitive words"


def _option(panel: str, help: str, metavar: str | None = "TEXT") -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


_Id: TypeAlias = Annotated[str, typer.Argument(metavar="ID")]
_English: TypeAlias = Annotated[str | None, _option(_TEXTS, "The same, for English only.")]
_Chinese: TypeAlias = Annotated[str | None, _option(_TEXTS, "The same, for Chinese only.")]
_Texts: TypeAlias = list[str] | None
_Policy: TypeAlias = Literal["answer", "decline"] | None


@app.command("list")
def list_bots(data: Data = None, as_json: AsJson = False) -> None:
    """List the bots."""
    _run(data, as_json, lambda admin: admin.show_all())


@app.command()
def show(bot_id: _Id, data: Data = None, as_json: AsJson = False) -> None:
    """Show a bot's settings. With --json, its sensitive words too."""
    _run(data, as_json, lambda admin: admin.show(bot_id))


@app.command("set", help="Change a bot. What is not named stays as it is.")
@app.command("add", help="Add a bot. It is hidden from guests until it is published.")
def write(
    context: typer.Context,
    bot_id: _Id,
    name: Annotated[str | None, _option(_TEXTS, "Its name.")] = None,
    name_en: _English = None,
    name_zh: _Chinese = None,
    greeting: Annotated[str | None, _option(_TEXTS, "How it opens a chat.")] = None,
    greeting_en: _English = None,
    greeting_zh: _Chinese = None,
    suggestion: Annotated[_Texts, _option(_TEXTS, "A question to offer. Repeat it.")] = None,
    suggestion_en: Annotated[_Texts, _option(_TEXTS, "The same, for English only.")] = None,
    suggestion_zh: Annotated[_Texts, _option(_TEXTS, "The same, for Chinese only.")] = None,
    fallback: Annotated[str | None, _option(_TEXTS, "What it says when it does not know.")] = None,
    fallback_en: _English = None,
    fallback_zh: _Chinese = None,
    subject: Annotated[str | None, _option(_CONDUCT, "What counts as on topic.")] = None,
    persona: Annotated[str | None, _option(_CONDUCT, "How the model should speak.")] = None,
    language: Annotated[
        Literal["auto", "en", "zh"] | None, _option(_CONDUCT, "auto follows the customer.", None)
    ] = None,
    model: Annotated[str | None, _option(_CONDUCT, "Writes its answers.", "NAME")] = None,
    off_topic: Annotated[_Policy, _option(_CONDUCT, "For signed-in users.", None)] = None,
    guest_off_topic: Annotated[_Policy, _option(_CONDUCT, "For guests.", None)] = None,
    sequential: Annotated[
        bool | None, _option(_CONDUCT, "Always classify, then grade, then generate.", None)
    ] = None,
    published: Annotated[bool | None, _option(_CONDUCT, "Open to guests.", None)] = None,
    word: Annotated[_Texts, _option(_WORDS, "Add one. Repeat it.", "WORD")] = None,
    words_file: Annotated[list[Path] | None, _option(_WORDS, "Add a file's.", "FILE")] = None,
    remove_word: Annotated[_Texts, _option(_WORDS, "Take one out. Repeat it.", "WORD")] = None,
    reset: Annotated[
        _Texts, typer.Option(metavar="FIELD", help="Return it to its default first. Repeat it.")
    ] = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    from feida.bot_options import change_from

    fields = {
        "name": (name, name_en, name_zh),
        "greeting": (greeting, greeting_en, greeting_zh),
        "suggestions": (suggestion, suggestion_en, suggestion_zh),
        "fallback": (fallback, fallback_en, fallback_zh),
        "subject": subject,
        "persona": persona,
        "language": language,
        "model": model,
        "offTopic": off_topic,
        "guestOffTopic": guest_off_topic,
        "sequential": sequential,
        "published": published,
        "addSensitiveWords": word,
        "removeSensitiveWords": remove_word,
    }
    change = change_from(fields, reset or [], words_file or [])
    is_new = context.info_name == "add"
    _run(data, as_json, lambda admin: (admin.add if is_new else admin.change)(bot_id, change))


@app.command()
def publish(bot_id: _Id, data: Data = None, as_json: AsJson = False) -> None:
    """Let guests see and use a bot."""
    _run(data, as_json, lambda admin: admin.publish(bot_id, True))


@app.command()
def unpublish(bot_id: _Id, data: Data = None, as_json: AsJson = False) -> None:
    """Hide a bot from guests. Signed-in users keep it."""
    _run(data, as_json, lambda admin: admin.publish(bot_id, False))


@app.command()
def remove(
    bot_id: _Id,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Remove a bot and erase its knowledge. People keep their chats with it."""
    if not yes:
        _run(data, as_json, lambda admin: admin.warn_of_removal(bot_id))
        typer.confirm(f"Remove {bot_id}?", abort=True, err=True)
    _run(data, as_json, lambda admin: admin.remove(bot_id))


def _run(data: Path | None, as_json: bool, job: Callable[["BotAdmin"], Awaitable[None]]) -> None:
    from feida.bot_admin import administer

    uvloop.run(administer(settings_from(data=data), job, as_json=as_json))
