"""`feida ingest` and the `feida knowledge` commands. They work with or without a running server."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

import typer
import uvloop

from feida import site_cli as web
from feida.options import DEFAULT_BOT, AsJson, BotId, Data, settings_from

if TYPE_CHECKING:
    from feida.knowledge_admin import KnowledgeAdmin

app = typer.Typer(help="List, edit, remove and export a bot's knowledge.", no_args_is_help=True)

_Id: TypeAlias = Annotated[str, typer.Argument(metavar="ID", help="As `list SOURCE` shows it.")]
_Ids: TypeAlias = Annotated[list[str], typer.Argument(metavar="ID...", help="As listed.")]
_Passage: TypeAlias = Annotated[
    int, typer.Option(min=0, show_default=False, help="Which, if the document has several.")
]
_Within: TypeAlias = Annotated[str, typer.Option(help="Which source, if several have the id.")]
_Similar: TypeAlias = Annotated[
    list[str] | None, typer.Option(help="Another way to ask it. Repeat for more.")
]


def ingest(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Files, folders or URLs.")
    ],
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
    one_page: web.OnePage = False,
    pages: web.Pages = web.DEFAULTS.pages,
    depth: web.Depth = web.DEFAULTS.depth,
    within: web.Within = web.DEFAULTS.within,
    page_megabytes: web.PageMegabytes = web.DEFAULTS.page_megabytes,
    page_seconds: web.PageSeconds = web.DEFAULTS.page_seconds,
    minutes: web.Minutes = web.DEFAULTS.minutes,
    delay: web.Delay = web.DEFAULTS.delay,
    ignore_robots: web.IgnoreRobots = False,
    sync_hours: web.SyncHours = web.DEFAULTS.sync_hours,
) -> None:
    """Add files, folders and websites to a bot's knowledge, or bring them up to date."""
    options = web.crawl_options(
        pages=pages,
        depth=0 if one_page else depth,
        within=within,
        page_megabytes=page_megabytes,
        page_seconds=page_seconds,
        minutes=minutes,
        delay=delay,
        obey_robots=not ignore_robots,
        sync_hours=sync_hours,
    )
    _run(bot, data, as_json, lambda admin: admin.ingest(sources, options))


@app.command()
def sites(bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False) -> None:
    """List the websites that are kept in sync."""
    _run(bot, data, as_json, lambda admin: admin.show_sites())


@app.command("list")
def list_knowledge(
    source: Annotated[str, typer.Argument(help="List this source's entries and passages.")] = "",
    offset: Annotated[int, typer.Option(min=0, help="Skip this many.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Show at most this many.")] = None,
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """List the sources, or what one of them holds."""
    if source:
        _run(bot, data, as_json, lambda admin: admin.show_items(source, offset, limit))
    else:
        _run(bot, data, as_json, lambda admin: admin.show_sources(offset, limit))


@app.command()
def remove(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Or whole folders or sites.")
    ],
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Forget sources, with their edits and learned matches. Your files are not touched."""
    _run(bot, data, as_json, lambda admin: admin.remove(sources))


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="Ends in .xlsx, .csv or .jsonl.")],
    source: Annotated[str, typer.Option(help="Only this source.")] = "",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file.")] = False,
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Write the knowledge, as edited, to a file that `feida ingest` reads back."""
    _run(bot, data, as_json, lambda admin: admin.export(file, source, overwrite=overwrite))


@app.command()
def add(
    question: str,
    answer: str,
    similar: _Similar = None,
    entry_id: Annotated[str, typer.Option("--id", help="Made up if not given.")] = "",
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Add an FAQ entry."""
    _run(bot, data, as_json, lambda admin: admin.add(question, answer, similar or [], entry_id))


@app.command()
def edit(
    item_id: _Id,
    title: Annotated[str | None, typer.Option("--question", "--title")] = None,
    text: Annotated[str | None, typer.Option("--answer", "--text")] = None,
    similar: _Similar = None,
    passage: _Passage = 0,
    source: _Within = "",
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Change an FAQ entry or a passage. --similar replaces all its other questions."""
    if title is None and text is None and similar is None:
        raise typer.BadParameter("give --question, --answer, --similar, --title or --text")
    _run(
        bot, data, as_json, lambda admin: admin.edit(item_id, passage, source, title, text, similar)
    )


@app.command()
def delete(
    item_id: _Id,
    passage: _Passage = 0,
    source: _Within = "",
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Delete an FAQ entry or a passage. It stays deleted when its file is ingested again."""
    _run(bot, data, as_json, lambda admin: admin.delete(item_id, passage, source))


@app.command()
def block(ids: _Ids, bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False) -> None:
    """Keep FAQ entries or whole documents out of every answer, even if they are ingested again."""
    _run(bot, data, as_json, lambda admin: admin.set_blocked(ids, is_blocked=True))


@app.command()
def unblock(
    ids: _Ids, bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False
) -> None:
    """Let blocked entries or documents answer again."""
    _run(bot, data, as_json, lambda admin: admin.set_blocked(ids, is_blocked=False))


@app.command()
def blocked(bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False) -> None:
    """List the ids that are blocked."""
    _run(bot, data, as_json, lambda admin: admin.show_blocks())


@app.command()
def edits(bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False) -> None:
    """List the edits in force, each beside its file's version."""
    _run(bot, data, as_json, lambda admin: admin.show_edits(only_conflicts=False))


@app.command()
def conflicts(bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False) -> None:
    """List the edits whose file has changed under them."""
    _run(bot, data, as_json, lambda admin: admin.show_edits(only_conflicts=True))


@app.command()
def resolve(
    edit_ids: Annotated[list[str], typer.Argument(metavar="EDIT...", help="As listed.")],
    keep: Annotated[Literal["mine", "file"], typer.Option(help="Whose version stands.")],
    bot: BotId = DEFAULT_BOT,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """End conflicts. --keep file also undoes any other edit."""
    _run(bot, data, as_json, lambda admin: admin.resolve(edit_ids, keep))


def _run(
    bot: str, data: Path | None, as_json: bool, job: Callable[["KnowledgeAdmin"], Awaitable[None]]
) -> None:
    from feida.knowledge_admin import administer

    if not uvloop.run(administer(settings_from(data=data), bot, job, as_json=as_json)):
        raise typer.Exit(1)
