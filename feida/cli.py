"""The `feida` command. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import os
import sys
from io import TextIOWrapper
from typing import Annotated

import typer
import uvloop

from feida import backup_cli, bot_cli, import_cli, knowledge_cli, learning_cli, search_cli, user_cli
from feida.audited_commands import audit_commands
from feida.options import DEFAULT_BOT, AsJson, BotId, Data, settings_from
from protocol.errors import Refused
from storage.errors import OperatorError
from storage.telemetry import logs

# Imports make many objects that stay, and a burst of questions many that go by themselves.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000

app = typer.Typer(
    help="Feida: a chat server with a streaming support bot inside it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(knowledge_cli.ingest)
app.command()(search_cli.search)
app.command("eval")(search_cli.evaluate)
app.command()(search_cli.encoder)
app.command()(learning_cli.train)
knowledge_cli.app.command()(search_cli.status)
app.add_typer(knowledge_cli.app, name="knowledge")
app.add_typer(learning_cli.app, name="weights")
app.add_typer(bot_cli.app, name="bot")
app.add_typer(user_cli.app, name="user")
app.command("import")(import_cli.load)
app.command()(backup_cli.backup)
app.command()(backup_cli.restore)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"feida {version('feida')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def serve(
    data: Data = None,
    host: Annotated[str | None, typer.Option(show_default="127.0.0.1")] = None,
    port: Annotated[
        int | None, typer.Option(help="HTTP, web client and WebSocket.", show_default="8083")
    ] = None,
    tcp_port: Annotated[int | None, typer.Option(help="Mobile apps.", show_default="9001")] = None,
) -> None:
    """Run the server."""
    from feida import server

    settings = settings_from(data=data, host=host, port=port, tcp_port=tcp_port)
    with logs.sealed():
        uvloop.run(server.serve(settings))


@app.command()
def ask(
    question: str, bot: BotId = DEFAULT_BOT, data: Data = None, as_json: AsJson = False
) -> None:
    """Ask a bot one question."""
    from feida import terminal

    if not question.strip():
        raise OperatorError("The question is empty.")
    if not terminal.converse(settings_from(data=data), bot, [question], as_json=as_json):
        raise typer.Exit(1)


@app.command()
def chat(
    bot: BotId = DEFAULT_BOT,
    url: Annotated[
        str | None, typer.Option(help="Chat through this server, as a guest or with FEIDA_TOKEN.")
    ] = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Talk to a bot, one question a line. Ctrl-D or /quit ends it."""
    from feida.console import typed_lines

    if url is not None:
        from feida import remote_chat

        all_answered = remote_chat.converse(url, bot, typed_lines(), as_json=as_json)
    else:
        from feida import terminal

        all_answered = terminal.converse(
            settings_from(data=data), bot, typed_lines(), as_json=as_json
        )
    if not all_answered:
        raise typer.Exit(1)


@app.command()
def doctor(data: Data = None, as_json: AsJson = False) -> None:
    """Check the settings, database, Redis, model and encoder, and say how to fix each fault."""
    from feida.doctor.run import examine

    uvloop.run(examine(data, as_json=as_json))


audit_commands(app)


def main() -> None:
    os.umask(0o077)  # The data folder holds messages and keys.
    # Search multiplies small matrices, which threads only slow down.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Or Python would take every library apart before it exits.
    logs.start()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except UnicodeError:
        sys.exit("feida: What was typed or piped in is not UTF-8. Set the terminal to UTF-8.")
    except (OperatorError, Refused) as error:
        sys.exit(f"feida: {error}")
