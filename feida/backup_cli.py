"""The `feida backup` and `feida restore` commands."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer
import uvloop

from feida.options import AsJson, Data, settings_from

if TYPE_CHECKING:
    from feida.backups.restoring import Report


def backup(
    archive: Annotated[
        str, typer.Argument(metavar="FILE", help="Such as feida.tar.zst, or - for standard output.")
    ],
    data: Data = None,
) -> None:
    """Save the database, media and API key in one file. The server can go on running."""
    from rich.filesize import decimal

    from feida.backups.saving import STANDARD_STREAM, back_up
    from feida.console import note

    saved = uvloop.run(back_up(settings_from(data=data), archive))
    note(
        f"Saved {saved.rows:,} rows and {saved.files:,} media files, at schema {saved.schema}, "
        f"in {decimal(saved.bytes)}."
    )
    if saved.missing_files:
        where = "The backup" if saved.file == STANDARD_STREAM else saved.file
        note(
            f"feida: {where} lacks {saved.missing_files:,} media files, which were not found. "
            "Run it with the server's --data and settings. If nodes keep files on their own "
            "disks, Redis and every node must be running."
        )
        raise typer.Exit(1)


def restore(
    archive: Annotated[
        str, typer.Argument(metavar="FILE", help="A backup, or - for standard input.")
    ],
    replace: Annotated[
        bool,
        typer.Option(
            "--replace",
            help="Put it in place of an installation, which is saved first. Its servers restart.",
        ),
    ] = False,
    keep_schema: Annotated[
        bool, typer.Option("--keep-schema", help="Do not migrate it: to go back to an older Feida.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the file, and change nothing.")
    ] = False,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Restore a backup, into SQLite or MySQL, whichever it came from."""
    from feida.backups import restoring
    from feida.console import show, show_json

    report = uvloop.run(
        restoring.restore(
            settings_from(data=data),
            archive,
            replace=replace,
            keep_schema=keep_schema,
            dry_run=dry_run,
        )
    )
    if as_json:
        show_json(report)
    else:
        show("".join(f"{line}\n" for line in _summary(report)))


def _summary(report: "Report") -> list[str]:
    moment = datetime.fromtimestamp(report.made_at / 1000, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
    backup = f"the backup of {moment}, at schema {report.backup_schema}"
    lack = f"It lacks {report.missing_files:,} media files, which were not found when it was made."
    if not report.schema:
        verdict = f". {lack}" if report.missing_files else ", and it is whole."
        return [f"This is {backup}{verdict} Nothing was changed."]
    lines = [f"Restored {backup}: {report.rows:,} rows and {report.files:,} media files."]
    if report.missing_files:
        lines.append(lack)
    lines.append(f"It is in {report.database}, at schema {report.schema}.")
    if report.left_out:
        lines.append(f"Left out, as no part of that schema: {', '.join(report.left_out)}.")
    if report.erased_again:
        lines.append(f"Customers erased since then, and now again: {report.erased_again:,}.")
    if report.way_back:
        lines.append(f"What it replaced is in {report.way_back}.")
        lines.append("Restore that file to go back, or delete it once you are sure.")
    return lines
